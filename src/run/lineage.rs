//! Which runner and which test each process belongs to, by its ancestors.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::launch::Launch;
use super::procfs::{self, Stat};
use crate::evidence::Environment;
use crate::knowledge::{RUNNER_LOGS, RunnerKind};
use crate::names::file_name;

/// How many ancestors are looked at that forked without starting a program, as subshells do.
const MAX_FORKS: usize = 64;

pub(super) struct Lineage {
    pub(super) runners: Vec<Runner>,
    pub(super) tests: Vec<Test>,
    pub(super) keeps_launches: bool,
    /// Logs that a later run of their runner may overwrite, each with its age and its copy.
    copies: Vec<(PathBuf, Option<SystemTime>, PathBuf)>,
    folder: PathBuf,
    /// The pipe that takes the command's output.
    output: Option<PathBuf>,
    /// Whether reports that stay in that output come with their test's name.
    output_names_tests: bool,
    /// For each id, when that process was born, and its latest start.
    latest: HashMap<u32, (u64, usize, Place)>,
    pytest_ids: HashMap<String, usize>,
}

/// Where a process stands. The outermost runner and test count.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// The start of the process that started it, or that it replaced.
    pub(super) parent: Option<usize>,
    pub(super) runner: Option<usize>,
    pub(super) test: Option<usize>,
}

pub(super) struct Runner {
    pub(super) kind: RunnerKind,
    /// Its position among the starts.
    pub(super) start: usize,
    pub(super) words: Vec<String>,
    /// The file in which it keeps its tests' output.
    pub(super) log: Option<PathBuf>,
    pid: u32,
    stderr: Option<PathBuf>,
    meson_version: Option<[u32; 3]>,
}

pub(super) struct Test {
    pub(super) runner: usize,
    /// The id of its first process, by which tests of one command are in their runner's order.
    pub(super) pid: u32,
    /// Its command, or the id of a pytest case.
    pub(super) words: Vec<String>,
    /// How its runner started it, where that is [wanted](Lineage::keeps_launches).
    pub(super) launch: Option<Launch>,
    /// Its standard error, if what is printed there goes to its runner's log.
    kept: Option<PathBuf>,
}

impl Lineage {
    /// Copies of logs go to `folder`.
    pub(super) fn new(folder: &Path, output: Option<PathBuf>, output_names_tests: bool) -> Self {
        let (runners, tests, copies, latest, pytest_ids) = Default::default();
        Self {
            runners,
            tests,
            keeps_launches: false,
            copies,
            folder: folder.into(),
            output,
            output_names_tests,
            latest,
            pytest_ids,
        }
    }

    /// Places the process `pid`, whose start is number `start`.
    pub(super) fn place(
        &mut self,
        start: usize,
        pid: u32,
        environment: &Environment,
        stderr: Option<&Path>,
    ) -> Place {
        let stat = procfs::stat(pid);
        let mut place = stat.and_then(|stat| self.inherited(pid, stat)).unwrap_or_default();
        if place.test.is_none() {
            let words = procfs::words(pid);
            place.test =
                place.runner.and_then(|it| self.test(it, pid, &words, environment, stderr));
            if let Some((kind, log)) = runner(&words, environment).filter(|_| place.test.is_none())
            {
                if log.is_none() {
                    self.copy_finished_logs();
                }
                let stderr = stderr.map(Path::to_owned);
                place.runner = Some(self.runners.len());
                self.runners.push(Runner {
                    kind,
                    start,
                    words,
                    log,
                    pid,
                    stderr,
                    meson_version: None,
                });
            }
        }
        self.latest.insert(pid, (stat.map_or(0, |stat| stat.born), start, place));
        place
    }

    pub(super) fn start_of(&self, pid: u32) -> Option<usize> {
        self.inherited(pid, procfs::stat(pid)?)?.parent
    }

    /// Whether a report on `stderr` will be read from there, with the name of its test.
    pub(super) fn keeps(&self, place: Place, stderr: Option<&Path>) -> bool {
        let kept = place.test.and_then(|test| self.tests[test].kept.as_deref());
        stderr.is_some() && stderr == kept || self.output_names_tests && self.is_output(stderr)
    }

    pub(super) fn is_output(&self, stderr: Option<&Path>) -> bool {
        stderr.is_some() && stderr == self.output.as_deref()
    }

    /// The release of Meson whose test this is.
    pub(super) fn meson_version(&self, place: Place) -> Option<[u32; 3]> {
        self.runners[self.tests[place.test?].runner].meson_version
    }

    /// The logs that were overwritten since, each with its copy.
    pub(super) fn overwritten_logs(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let overwritten = self.copies.iter().filter(|(log, age, _)| age_of(log) != *age);
        overwritten.map(|(log, _, copy)| (&**log, &**copy))
    }

    fn inherited(&self, mut pid: u32, mut stat: Stat) -> Option<Place> {
        for _ in 0..MAX_FORKS {
            let known = self.latest.get(&pid).filter(|&&(born, ..)| born == stat.born);
            if let Some(&(_, start, place)) = known {
                return Some(Place { parent: Some(start), ..place });
            }
            pid = Some(stat.parent).filter(|&parent| parent != std::process::id())?;
            stat = procfs::stat(pid)?;
        }
        None
    }

    /// The test that begins with a child of a runner, if one does.
    fn test(
        &mut self,
        at: usize,
        pid: u32,
        words: &[String],
        environment: &Environment,
        stderr: Option<&Path>,
    ) -> Option<usize> {
        let (runner, next) = (&mut self.runners[at], self.tests.len());
        if runner.kind == RunnerKind::Pytest {
            // It reads `tests/test_io.py::test_reads (call)`.
            let id = environment.text("PYTEST_CURRENT_TEST")?.rsplit_once(" (")?.0.to_owned();
            let test = *self.pytest_ids.entry(id.clone()).or_insert(next);
            self.tests.extend((test == next).then(|| Test {
                runner: at,
                pid,
                words: vec![id],
                launch: None,
                kept: None,
            }));
            return Some(test);
        }
        // A runner's helpers print where it does.
        let stderr = stderr.filter(|&stderr| Some(stderr) != runner.stderr.as_deref())?;
        if runner.log.is_none() {
            runner.log = open_log(runner.pid);
            runner.meson_version = runner.log.as_deref().and_then(meson_version);
        }
        let log = runner.log.as_deref()?;
        let is_log = stderr.is_relative() || log.canonicalize().is_ok_and(|log| log == stderr);
        self.tests.push(Test {
            runner: at,
            pid,
            words: words.to_vec(),
            launch: self.keeps_launches.then(|| procfs::launch(pid)).flatten(),
            kept: is_log.then(|| stderr.into()),
        });
        Some(next)
    }

    fn copy_finished_logs(&mut self) {
        let runners = self.runners.iter().filter(|it| it.kind != RunnerKind::Automake);
        for log in
            runners.filter(|it| procfs::stat(it.pid).is_none()).filter_map(|it| it.log.as_ref())
        {
            let (age, copy) = (age_of(log), self.folder.join(format!("log-{}", self.copies.len())));
            let is_copied = self.copies.iter().any(|(known, then, _)| (known, then) == (log, &age));
            if !is_copied && fs::copy(log, &copy).is_ok() {
                self.copies.push((log.clone(), age, copy));
            }
        }
    }
}

impl Runner {
    /// The value of an argument, such as the `--test-name` of automake's driver.
    pub(super) fn argument(&self, name: &str) -> Option<&str> {
        argument(&self.words, name)
    }
}

fn argument<'w>(words: &'w [String], name: &str) -> Option<&'w str> {
    words.iter().skip_while(|word| *word != name).nth(1).map(String::as_str)
}

/// The runner that a command starts, and its log if the command names that.
fn runner(words: &[String], environment: &Environment) -> Option<(RunnerKind, Option<PathBuf>)> {
    if let Some(log) = argument(words, "--test-name").and(argument(words, "--log-file")) {
        return Some((RunnerKind::Automake, Some(environment.resolve(log))));
    }
    // As `ctest`, `python3 /usr/bin/meson` or `python3 -m pytest`.
    let is_script = words.first().is_some_and(|first| file_name(first).starts_with("python"));
    let names = words.iter().skip(is_script.into()).find(|word| !word.starts_with('-'));
    let name = file_name(names?);
    let kind = RUNNER_LOGS.runners.iter().find(|runner| runner.names.matches(name))?.kind;
    (kind != RunnerKind::Meson || words.iter().any(|word| word == "test")).then_some((kind, None))
}

/// The log that a runner has open, by the name that it will have.
fn open_log(pid: u32) -> Option<PathBuf> {
    let is_log = |file: &PathBuf| RUNNER_LOGS.log_files.matches(file_name(&file.to_string_lossy()));
    let log = procfs::open_files(pid).find(is_log)?;
    // ctest adds `.tmp`, and newer releases a few more letters, until it ends.
    let is_draft = log.extension().is_some_and(|end| end.as_encoded_bytes().starts_with(b"tmp"));
    Some(if is_draft { log.with_extension("") } else { log })
}

/// The release that set up the build folder of the log `BUILD/meson-logs/testlog.json`.
fn meson_version(log: &Path) -> Option<[u32; 3]> {
    let info = fs::read(log.ancestors().nth(2)?.join("meson-info/meson-info.json")).ok()?;
    let info: serde_json::Value = serde_json::from_slice(&info).ok()?;
    let part = |name| info["meson_version"][name].as_u64()?.try_into().ok();
    Some([part("major")?, part("minor")?, part("patch")?])
}

fn age_of(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|file| file.modified()).ok()
}
