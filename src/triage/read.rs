//! The ways in: readers, files and folders, whatever holds their logs.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::Triage;
use crate::input::{self, Found, LogFile, Tally};
use crate::model::event::Event;
use crate::model::{Problem, Report};

impl Triage<'_> {
    /// The findings in `log`, which may be plain text, XML or JSON lines, compressed or in an
    /// archive. They call it `name`.
    ///
    /// What cannot be read is named in [`Report::problems`], and the rest is still reported.
    pub fn read(&self, name: &str, mut log: impl Read) -> Report {
        let mut tally = Tally::default();
        let problems = input::unpack(name, &mut log, &mut |name, text| {
            tally.add(self.read_text(name, text.into_log()?));
            Ok(())
        });
        tally.add_problems(problems);
        tally.finish(input::copies_among)
    }

    /// The findings in some files and folders, each file read as by [`Triage::read`].
    ///
    /// Several files are read on all cores, with the same result as on one. A file that is named
    /// twice, or a run that its runner saved in several forms, counts once.
    pub fn read_paths(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Report {
        let mut found = Found::default();
        paths.into_iter().for_each(|path| found.add(path.as_ref()));
        self.read_found(found, true, |file| Some(File::open(&file.path)))
    }

    /// Hands the events in `log` to `each` as they are read, and returns what could not be read.
    /// It takes the same forms as [`Triage::read`].
    pub fn events(
        &self,
        name: &str,
        mut log: impl Read,
        mut each: impl FnMut(Event),
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        let unread = input::unpack(name, &mut log, &mut |name, text| {
            problems.extend(self.parse_text(name, text.into_log()?, &mut each));
            Ok(())
        });
        [problems, unread].concat()
    }

    /// The findings in the files that `open` opens, until it gives nothing.
    pub(crate) fn read_found<R: Read>(
        &self,
        found: Found,
        in_parallel: bool,
        open: impl Fn(&LogFile) -> Option<io::Result<R>> + Sync,
    ) -> Report {
        let queue = Mutex::new(found.files.iter());
        let tally = Mutex::new(Tally::default());
        let tallied = || tally.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            while let Some((file, source)) = next().and_then(|file| Some((file, open(file)?))) {
                let problems = file.unpack(source, &mut |name, text| {
                    let report = self.read_text(name, text.into_log()?);
                    tallied().add(report);
                    Ok(())
                });
                tallied().add_problems(problems);
            }
        };
        let files = found.files.len();
        let threads = if in_parallel && files > 1 { input::thread_limit().min(files) } else { 1 };
        thread::scope(|scope| {
            for _ in 1..threads {
                // If the system refuses a thread, the others do its share.
                drop(thread::Builder::new().spawn_scoped(scope, work));
            }
            work();
        });

        let mut tally = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.add_problems(found.problems.clone());
        let mut report = tally.finish(input::copies_among);
        report.problems.extend(found.without_logs(report.inputs.iter().map(|input| &*input.name)));
        report
    }
}
