//! The tests in the runners' logs: what each ran, and what it said of how it ended.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::lineage::{Lineage, Test};
use super::transcript::Transcript;
use crate::input::outcome;
use crate::knowledge::RunnerKind;
use crate::model::Outcome;
use crate::names::file_name;

/// A test that ran, and what it ran.
pub(super) struct TestCommand {
    pub(super) name: String,
    pub(super) outcome: Outcome,
    /// Its name, and the words of its command without their folders.
    pub(super) words: Vec<String>,
    /// Its command as ctest quotes it.
    command: String,
    pub(super) folder: Option<PathBuf>,
    pub(super) transcript: Transcript,
    pub(super) timed_out: bool,
    /// When Meson started it, or ctest's number for it.
    order: f64,
}

impl TestCommand {
    pub(super) fn named(name: &str, outcome: Outcome) -> Self {
        let words = vec![file_name(name).to_owned()];
        let (command, folder, transcript, timed_out, order) = Default::default();
        Self {
            name: name.to_owned(),
            outcome,
            words,
            command,
            folder,
            transcript,
            timed_out,
            order,
        }
    }

    pub(super) fn program(&self) -> Option<PathBuf> {
        let program = self.command.strip_prefix('"')?.split('"').next()?;
        Some(self.folder.clone().unwrap_or_default().join(program))
    }

    fn set_command(&mut self, command: String) {
        let words = command.split([' ', '"', '\'', ';', '=']).filter(|word| !word.is_empty());
        self.words.extend(words.map(|word| file_name(word).to_owned()));
        self.command = command;
    }
}

/// The tests in the logs of ctest and Meson. Their output is read only for `transcripts`.
pub(super) fn tests_in<'p>(
    logs: impl Iterator<Item = &'p Path>,
    transcripts: bool,
) -> Vec<TestCommand> {
    let mut tests = Vec::new();
    for log in logs {
        let mut own = Vec::new();
        for line in lines(log) {
            match meson_test(&line, transcripts) {
                Some(test) => own.push(test),
                None => read_ctest_line(line.trim_end(), &mut own, transcripts),
            }
        }
        // A log has its tests in the order in which they ended.
        own.sort_by(|a, b| a.order.total_cmp(&b.order));
        tests.append(&mut own);
    }
    tests
}

/// For each test that was seen to start, its position in `tests`. Those that no log names are added.
pub(super) fn identify(lineage: &Lineage, tests: &mut Vec<TestCommand>) -> Vec<Option<usize>> {
    let mut by_command: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (position, test) in tests.iter().enumerate() {
        by_command.entry(test.command.clone()).or_default().push_back(position);
    }
    let mut identify = |test: &Test| {
        let runner = &lineage.runners[test.runner];
        let added = match runner.kind {
            // The kernel puts a script's interpreter and its flag before the command.
            RunnerKind::Ctest | RunnerKind::Meson => {
                let mut commands = (0..3).filter_map(|skip| test.words.get(skip..)).map(quoted);
                return commands.find_map(|command| by_command.get_mut(&command)?.pop_front());
            }
            RunnerKind::Pytest => {
                TestCommand::named(&pytest_name(&test.words[0]), Outcome::Unknown)
            }
            RunnerKind::Automake => {
                let mut added =
                    TestCommand::named(runner.argument("--test-name")?, Outcome::Unknown);
                // The driver's own last line reads `FAIL pool.test (exit status: 134)`.
                let lines = runner.log.iter().flat_map(|log| lines(log));
                lines
                    .filter(|it| !it.contains(" (exit status: "))
                    .for_each(|it| added.transcript.read(&it));
                added
            }
        };
        tests.push(added);
        Some(tests.len() - 1)
    };
    let mut started = Vec::from_iter(lineage.tests.iter().enumerate());
    started.sort_by_key(|(_, test)| (test.runner, test.pid));
    let mut identities = vec![None; started.len()];
    started.into_iter().for_each(|(position, test)| identities[position] = identify(test));
    identities
}

/// `TestIo.test_reads[big]` for `tests/test_io.py::TestIo::test_reads[big]`, as pytest's headings have it.
fn pytest_name(id: &str) -> String {
    let (path, parameters) = id.split_at(id.find('[').unwrap_or(id.len()));
    path.split_once("::").map_or(path, |(_, name)| name).replace("::", ".") + parameters
}

fn lines(log: &Path) -> impl Iterator<Item = String> + use<> {
    let lines = File::open(log).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    lines.map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into_owned())
}

fn quoted(words: &[String]) -> String {
    format!("\"{}\"", words.join("\" \""))
}

fn meson_test(line: &str, transcripts: bool) -> Option<TestCommand> {
    #[derive(Deserialize)]
    struct Record {
        name: String,
        result: String,
        command: Vec<String>,
        #[serde(default)]
        starttime: f64,
        stdout: Option<String>,
        stderr: Option<String>,
    }
    let record: Record = serde_json::from_str(line).ok()?;
    let mut test = TestCommand::named(&record.name, outcome(&record.result));
    test.set_command(quoted(&record.command));
    (test.timed_out, test.order) = (record.result == "TIMEOUT", record.starttime);
    let output = [record.stdout, record.stderr].into_iter().flatten().filter(|_| transcripts);
    output.for_each(|text| text.lines().for_each(|line| test.transcript.read(line)));
    Some(test)
}

fn read_ctest_line(line: &str, tests: &mut Vec<TestCommand>, transcripts: bool) {
    let is_number = |text: &str| text.split('/').all(|part| part.parse::<u32>().is_ok());
    if let Some((number, name)) = line.split_once(" Test: ").filter(|(number, _)| is_number(number))
    {
        let order = number.split('/').next().and_then(|it| it.parse().ok()).unwrap_or_default();
        tests.push(TestCommand { order, ..TestCommand::named(name, Outcome::Failed) });
    } else if let Some(test) = tests.last_mut() {
        match line.split_once(": ") {
            // Both come before the test's own output, which may have such lines too.
            Some(("Command", command)) if test.folder.is_none() => test.set_command(command.into()),
            Some(("Directory", folder)) if test.folder.is_none() => {
                test.folder = Some(folder.into())
            }
            _ if line == "Test Passed." => test.outcome = Outcome::Passed,
            _ if transcripts => test.transcript.read(line),
            _ => {}
        }
    }
}
