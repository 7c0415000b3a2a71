//! Test runners that keep each test's output themselves, also when the test passes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::transcript::Console;
use crate::input::is_binary;
use crate::knowledge::RUNNER_LOGS;
use crate::model::Problem;
use crate::names::file_name;

/// How far below a folder the logs of single tests are looked for.
const TEST_DEPTH: usize = 16;
/// A longer line names no path.
const LONGEST_LINE: usize = 4200;

/// The runs of ctest, Meson, automake and Bazel within one command.
pub(super) struct Runners {
    start: SystemTime,
    /// Whether the command plainly starts ctest or Meson.
    expected: bool,
    /// Folders in which it may, from the command's words.
    guesses: Vec<PathBuf>,
    /// Folders in which ctest said that it ran.
    ctest_folders: BTreeSet<PathBuf>,
    meson_logs: BTreeSet<PathBuf>,
    ran_automake: bool,
    line: Vec<u8>,
    /// The cases that a framework says have passed, outside any runner's test.
    pub(super) passed_cases: BTreeSet<String>,
    /// Why the command failed, if that will be asked.
    pub(super) console: Option<Console>,
}

impl Runners {
    pub(super) fn expected_from(words: &[String], start: SystemTime) -> Self {
        let paths =
            words.iter().map(|word| word.rsplit_once('=').map_or(&**word, |(_, path)| path));
        let folders = paths.map(|path| path.strip_prefix("-C").unwrap_or(path)).chain(["."]);
        let guesses: Vec<_> = folders.map(PathBuf::from).filter(|path| path.is_dir()).collect();

        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        let runs = |program: &str| {
            words.iter().any(|word| file_name(word).trim_end_matches(".exe") == program)
        };
        let is_configured = |folder: &PathBuf| {
            RUNNER_LOGS.configured_by.iter().any(|file| folder.join(file).exists())
        };
        let builds = RUNNER_LOGS.build_tools.iter().any(|tool| runs(tool))
            && (guesses.iter().any(is_configured) || has("--preset"));
        let expected =
            runs("ctest") || has("--workflow") || has("test") && (builds || runs("meson"));
        let (ctest_folders, meson_logs, ran_automake, line, passed_cases, console) =
            Default::default();
        Self {
            start,
            expected,
            guesses,
            ctest_folders,
            meson_logs,
            ran_automake,
            line,
            passed_cases,
            console,
        }
    }

    /// Whether reports that stay on standard error will come with their test's name.
    pub(super) fn name_the_tests(&self, words: &[String]) -> bool {
        self.expected || words.iter().any(|word| has_test_framework(Path::new(word)))
    }

    /// Looks for runners in the next piece of output. True when ctest has just begun, and false
    /// when it has just ended.
    pub(super) fn watch(&mut self, output: &[u8]) -> Option<bool> {
        let mut change = None;
        for piece in output.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(piece.iter().take(LONGEST_LINE - self.line.len()));
            if piece.ends_with(b"\n") {
                change = self.read_line().or(change);
                self.line.clear();
            }
        }
        change
    }

    fn read_line(&mut self) -> Option<bool> {
        let line = String::from_utf8_lossy(&self.line);
        self.console.iter_mut().for_each(|console| console.read(&line));
        let case = RUNNER_LOGS.case_passed.iter().find_map(|lead| line.strip_prefix(lead));
        self.passed_cases.extend(case.and_then(|it| it.split_whitespace().next()).map(Into::into));
        let path_after =
            |lead: &String| line.split_once(lead).map(|(_, path)| Path::new(path.trim_end()));
        if let Some(folder) =
            RUNNER_LOGS.ctest_begins.iter().find_map(path_after).filter(|folder| folder.is_dir())
        {
            self.ctest_folders.insert(folder.to_owned());
            return Some(true);
        }
        self.meson_logs
            .extend(path_after(&RUNNER_LOGS.meson_log).map(|log| log.with_extension("json")));
        self.ran_automake |= line.contains(&RUNNER_LOGS.automake_ends);
        line.contains(&RUNNER_LOGS.ctest_ends).then_some(false)
    }

    /// The logs that the runners wrote during the command, and a note for each that is missing.
    pub(super) fn logs(&self) -> (Vec<PathBuf>, Vec<Problem>) {
        let mut logs: Vec<_> =
            self.meson_logs.iter().filter(|log| self.is_fresh(log)).cloned().collect();
        let mut problems = Vec::new();
        for folder in &self.ctest_folders {
            let fresh = self.logs_in(folder);
            if fresh.is_empty() {
                let message = "ctest wrote no LastTest.log, so tests that passed were not checked";
                problems.push(Problem::note(folder.display().to_string(), message));
            }
            logs.extend(fresh);
        }
        // A runner that is quiet, redirected or killed names no folder.
        for depth in 0..=if self.expected { 3 } else { 1 } {
            if logs.is_empty() {
                let folders = self.guesses.iter().flat_map(|guess| folders_in(guess, depth));
                logs.extend(folders.flat_map(|folder| self.logs_in(&folder)));
            }
        }
        logs.extend(self.single_test_logs());
        (logs.iter().map(|log| shorten(log)).collect(), problems)
    }

    /// automake and Bazel keep a log for each test.
    fn single_test_logs(&self) -> Vec<PathBuf> {
        let automake = self.guesses.iter().filter(|_| self.ran_automake);
        let automake = automake.flat_map(|guess| folders_in(guess, TEST_DEPTH)).flat_map(entries);
        let results = automake.filter(|file| file.extension().is_some_and(|end| end == "trs"));
        let bazel = folders_in(Path::new("bazel-testlogs"), TEST_DEPTH).into_iter();
        let logs = results.map(|file| file.with_extension("log"));
        let logs = logs.chain(bazel.map(|folder| folder.join("test.log")));
        logs.filter(|log| self.is_fresh(log)).collect()
    }

    /// The fresh logs of a build folder.
    fn logs_in(&self, build: &Path) -> Vec<PathBuf> {
        let files = RUNNER_LOGS.log_folders.iter().flat_map(|folder| entries(build.join(folder)));
        let is_log =
            |file: &Path| RUNNER_LOGS.log_files.matches(file_name(&file.to_string_lossy()));
        files.filter(|file| is_log(file) && self.is_fresh(file)).collect()
    }

    fn is_fresh(&self, log: &Path) -> bool {
        written_since(log, self.start)
    }
}

/// What a folder holds, if it can be listed.
fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// `root` and the folders up to `depth` below it, without following links.
fn folders_in(root: &Path, depth: usize) -> Vec<PathBuf> {
    let mut folders = vec![root.to_owned()];
    if depth > 0 {
        let below = entries(root.to_owned()).filter(|path| path.is_dir() && !path.is_symlink());
        folders.extend(below.flat_map(|folder| folders_in(&folder, depth - 1)));
    }
    folders
}

/// Whether `path` is a regular file that has changed since `start`.
pub(super) fn written_since(path: &Path, start: SystemTime) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.modified().is_ok_and(|at| at >= start))
}

/// `path` from the working directory, if it lies below.
pub(super) fn shorten(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).or(path.strip_prefix(".")).unwrap_or(path).to_owned()
}

fn has_test_framework(program: &Path) -> bool {
    let holds_mark = || {
        let mut file = File::open(program).ok()?;
        let mut magic = [0; 4];
        file.read_exact(&mut magic).ok()?;
        is_binary(&magic).then_some(())?;
        aho_corasick::AhoCorasick::new(&RUNNER_LOGS.frameworks)
            .ok()?
            .stream_find_iter(file)
            .next()?
            .ok()
    };
    program.is_file() && holds_mark().is_some()
}
