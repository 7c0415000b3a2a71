//! The files that sanitizers write under `log_path`, one for each process.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempDir;

use super::runner::written_since;
use super::test_command::TestCommand;
use crate::evidence::options::assignment;
use crate::model::Outcome;

const PREFIX: &str = "report";

/// Sends reports to files in a temporary folder.
///
/// `log_path` is set in a file that the runtimes include if it exists. So it can be switched off
/// while the command runs, and a process that cannot see the folder (in a container, on another
/// node, after the run) keeps to its standard error rather than lose its report.
pub(super) struct LogPathRedirect {
    folder: TempDir,
    start: SystemTime,
}

impl LogPathRedirect {
    pub(super) fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("sanlog-").tempdir()?;
        // The clock that stamps files runs a little behind `SystemTime::now`.
        let start = folder.path().metadata()?.modified()?;
        let redirect = Self { folder, start };
        if let Some(mut options) = assignment("log_path", redirect.prefix().as_os_str()) {
            options.push("\nlog_exe_name=1\n");
            fs::write(redirect.spare_file(), options.as_encoded_bytes())?;
        }
        Ok(redirect)
    }

    /// Files older than this are from an earlier run.
    pub(super) fn start(&self) -> SystemTime {
        self.start
    }

    pub(super) fn options_file(&self) -> PathBuf {
        self.folder.path().join("options")
    }

    /// Decides for the processes that start from now on.
    pub(super) fn switch(&self, on: bool) {
        let (live, spare) = (self.options_file(), self.spare_file());
        // It fails when there is nothing to change. Either way no report is lost.
        let _ = if on { fs::rename(spare, live) } else { fs::rename(live, spare) };
    }

    /// The files of this run: ours, and those under the user's own `log_paths`. A relative one is
    /// looked for here and wherever one of the `tests` ran.
    pub(super) fn files(
        &self,
        log_paths: &[PathBuf],
        tests: impl FnOnce() -> Vec<TestCommand>,
    ) -> io::Result<Vec<ReportFile>> {
        let mut folders = BTreeSet::from([PathBuf::new()]);
        if log_paths.iter().any(|path| path.is_relative()) {
            folders.extend(tests().into_iter().filter_map(|test| test.folder));
        }
        let mut files = self.files_under(&self.prefix(), true)?;
        let mut known = BTreeSet::new();
        for prefix in log_paths.iter().flat_map(|path| folders.iter().map(move |it| it.join(path)))
        {
            // The folder is made with the first report, so it may well be missing.
            let found = self.files_under(&prefix, false).unwrap_or_default();
            files.extend(
                found.into_iter().filter(|file| known.insert(file.path.canonicalize().ok())),
            );
        }
        Ok(files)
    }

    /// The files `PREFIX.PID` and `PREFIX.PROGRAM.PID`, with any `log_suffix`, oldest process first.
    fn files_under(&self, prefix: &Path, is_temporary: bool) -> io::Result<Vec<ReportFile>> {
        // The dot goes on first, since a prefix may end in a slash.
        let mut dotted = prefix.as_os_str().to_owned();
        dotted.push(".0");
        let dotted = PathBuf::from(dotted);
        let folder = dotted.parent().unwrap_or(Path::new(""));
        let start = dotted.file_name().unwrap_or_default().to_string_lossy();
        let start = start.strip_suffix('0').unwrap_or_default();

        let mut files = Vec::new();
        for entry in Path::new(".").join(folder).read_dir()? {
            let file = entry?.file_name();
            let path = folder.join(&file);
            let file = file.to_string_lossy();
            let Some(parts) = file.strip_prefix(start) else { continue };
            let parts: Vec<_> = parts.split('.').collect();
            let Some(at) = parts.iter().rposition(|part| part.parse::<u32>().is_ok()) else {
                continue;
            };
            let (program, pid) = (parts[..at].join("."), parts[at]);
            if is_temporary || written_since(&path, self.start) {
                let name = match is_temporary {
                    true => format!("<{program}, process {pid}>"),
                    false => path.display().to_string(),
                };
                files.push((
                    pid.parse::<u32>().ok(),
                    ReportFile { path, name, program, is_temporary },
                ));
            }
        }
        files.sort_by_key(|(pid, _)| *pid);
        Ok(files.into_iter().map(|(_, file)| file).collect())
    }

    fn prefix(&self) -> PathBuf {
        self.folder.path().join(PREFIX)
    }

    fn spare_file(&self) -> PathBuf {
        self.folder.path().join("options-off")
    }
}

/// The reports of one process.
pub(super) struct ReportFile {
    pub(super) path: PathBuf,
    pub(super) name: String,
    /// The file name of its executable; empty without `log_exe_name`.
    program: String,
    pub(super) is_temporary: bool,
}

impl ReportFile {
    /// The test that wrote it, if only one ran its program.
    pub(super) fn test_among<'t>(&self, tests: &'t [TestCommand]) -> Option<(&'t str, Outcome)> {
        let mut head = Vec::new();
        File::open(&self.path).ok()?.take(64 * 1024).read_to_end(&mut head).ok()?;
        let head = String::from_utf8_lossy(&head);
        // Without its name, a program shows in frames such as `_start (/build/pool_test+0x1120)`.
        let is_program = |word: &String| match &*self.program {
            "" => head.contains(&format!("/{word}+0x")),
            program => program == word,
        };
        let mut candidates = tests.iter().filter(|test| test.words.iter().any(is_program));
        let first = candidates.next()?;
        candidates.all(|other| other.name == first.name).then_some((&first.name, first.outcome))
    }
}
