//! Tells a fuzzer's inputs from logs, and from its other files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::find::LogFile;
use super::format::is_data;
use crate::knowledge::FUZZERS;
use crate::model::Problem;

/// No more files are opened again to see what they are.
const SAMPLE: usize = 64;

impl LogFile {
    fn file_name(&self) -> &[u8] {
        name_of(&self.path)
    }

    fn is_among_crashes(&self) -> bool {
        self.path.parent().is_some_and(|folder| FUZZERS.folders.matches(name_of(folder)))
    }

    /// Whether it only lies beside the inputs that fail: AFL++'s note, queue and statistics.
    pub(crate) fn is_fuzzers_own(&self, named: &[&Path]) -> bool {
        let mut above = self
            .path
            .ancestors()
            .skip(1)
            .take_while(|it| named.iter().any(|named| it.starts_with(named)));
        let is_note = self.is_among_crashes() && self.file_name() == FUZZERS.note.as_bytes();
        let is_elsewhere =
            !self.is_among_crashes() && above.any(|it| it.join(&FUZZERS.instance).is_file());
        self.in_folder && (is_note || is_elsewhere)
    }

    fn is_no_log(&self) -> bool {
        let is_named_as_log = self.path.extension().is_some_and(|it| it == "log" || it == "txt");
        let mut head = Vec::new();
        let mut read = || File::open(&self.path)?.take(512).read_to_end(&mut head);
        FUZZERS.inputs.matches(self.file_name())
            || self.size.is_some()
                && !is_named_as_log
                && (self.is_among_crashes() || read().is_ok() && is_data(&head))
    }
}

fn name_of(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

/// What to tell someone whose `files` gave no finding, if they look like a fuzzer's inputs.
pub(crate) fn not_logs(files: &[LogFile]) -> Option<Problem> {
    let sample = Vec::from_iter(
        files.iter().filter(|it| it.file_name() != FUZZERS.note.as_bytes()).take(SAMPLE),
    );
    let inputs = Vec::from_iter(sample.iter().filter(|file| file.is_no_log()));
    let first = inputs.first().filter(|_| inputs.len() * 2 > sample.len())?;
    let place = first
        .path
        .parent()
        .filter(|_| first.in_folder)
        .unwrap_or(&first.path)
        .display()
        .to_string();
    let quoted = shlex::try_quote(&place).unwrap_or_default();
    let message = format!(
        "these are not logs. To run a fuzzer's inputs and group their crashes: sanlog replay {quoted} -- PROGRAM @@"
    );
    Some(Problem::note(&*place, message))
}
