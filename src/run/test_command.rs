//! Which test ran which program, by which a report's file finds its test.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use serde::Deserialize;

use crate::input::outcome;
use crate::model::Outcome;
use crate::names::file_name;

/// A test that ran, and what it ran.
pub(super) struct TestCommand {
    pub(super) name: String,
    pub(super) outcome: Outcome,
    /// Its name, and the words of its command without their folders.
    pub(super) words: Vec<String>,
    pub(super) folder: Option<PathBuf>,
}

impl TestCommand {
    pub(super) fn named(name: &str, outcome: Outcome) -> Self {
        let words = vec![file_name(name).to_owned()];
        Self { name: name.to_owned(), outcome, words, folder: None }
    }

    fn add_words(&mut self, command: &str) {
        let words = command.split([' ', '"', '\'', ';', '=']).filter(|word| !word.is_empty());
        self.words.extend(words.map(|word| file_name(word).to_owned()));
    }
}

/// The tests in the logs of ctest and Meson.
pub(super) fn tests_in(logs: &[PathBuf]) -> Vec<TestCommand> {
    let mut tests = Vec::new();
    for file in logs.iter().filter_map(|log| File::open(log).ok()) {
        for line in BufReader::new(file).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            match meson_test(&line) {
                Some(test) => tests.push(test),
                None => read_ctest_line(line.trim_end(), &mut tests),
            }
        }
    }
    tests
}

fn meson_test(line: &str) -> Option<TestCommand> {
    #[derive(Deserialize)]
    struct Record {
        name: String,
        result: String,
        command: Vec<String>,
    }
    let record: Record = serde_json::from_str(line).ok()?;
    let mut test = TestCommand::named(&record.name, outcome(&record.result));
    test.add_words(&record.command.join(" "));
    Some(test)
}

fn read_ctest_line(line: &str, tests: &mut Vec<TestCommand>) {
    let is_number = |text: &str| text.split('/').all(|part| part.parse::<u32>().is_ok());
    if let Some((_, name)) = line.split_once(" Test: ").filter(|(number, _)| is_number(number)) {
        tests.push(TestCommand::named(name, Outcome::Failed));
    } else if let Some(test) = tests.last_mut() {
        match line.split_once(": ") {
            // Both come before the test's own output, which may have such lines too.
            Some(("Command", command)) if test.folder.is_none() => test.add_words(command),
            Some(("Directory", folder)) if test.folder.is_none() => {
                test.folder = Some(folder.into())
            }
            _ if line == "Test Passed." => test.outcome = Outcome::Passed,
            _ => {}
        }
    }
}
