//! Runs a user's command under the sanitizers' options, and collects all that it reports.
//!
//! Reports come from three places: the command's output, the logs of a test runner, and a file
//! for each process. Files keep parallel reports apart and catch those whose standard error is
//! thrown away, but they know no test's name. So reports go to files only while no runner is
//! there to do better.

mod child;
mod options;
mod report_files;
mod runner;
mod screen;
mod test_command;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitStatus;

use anyhow::Context;

use self::child::Child;
use self::options::Options;
use self::report_files::{LogPathRedirect, ReportFile};
use self::runner::Runners;
use self::screen::Screen;
use self::test_command::{TestCommand, tests_in};
use super::reading::Stream;
use crate::input::{RunCopy, Tally, TestLog, read_fn};
use crate::model::{Problem, Report};
use crate::triage::Triage;

/// The name of the command's output among the inputs.
const OUTPUT: &str = "<output>";

/// One run of a command.
pub(super) struct Job<'a> {
    /// The program and its arguments.
    pub(super) command: &'a [OsString],
    /// Whether allocation stacks use the slow, accurate unwinder.
    pub(super) accurate: bool,
    /// Options that win over the user's own, each a variable such as `LSAN_OPTIONS`, a name and
    /// an unquoted value.
    pub(super) overrides: Vec<(&'static str, &'static str, OsString)>,
    /// Whether the command's output is shown as it comes.
    pub(super) live: bool,
}

impl Job<'_> {
    /// The same as [`Job::run_beside`], for a caller whose result takes standard output.
    pub(super) fn run(&self, triage: &Triage<'_>) -> anyhow::Result<(Report, ExitStatus)> {
        self.run_beside(triage, Stream::Stderr)
    }

    /// Runs the command to its end, showing its output on `stream` if it is `live`. `triage`
    /// should have been told `just_ran`.
    pub(super) fn run_beside(
        &self,
        triage: &Triage<'_>,
        stream: Stream,
    ) -> anyhow::Result<(Report, ExitStatus)> {
        let signals = child::catch_signals()?;
        let words = words(self.command);
        let options = Options::of_user(&words);
        let redirect = LogPathRedirect::new().context("cannot make a temporary folder")?;
        let mut runners = Runners::expected_from(&words, redirect.start());
        let may_divert = options.log_paths().is_empty() && !runners.name_the_tests(&words);
        redirect.switch(may_divert);

        let environment = options.environment(self, &redirect.options_file())?;
        let mut child = Child::spawn(self.command, environment, &signals)?;
        let screen = Screen::new(self.live.then_some(stream));
        let mut output = screen.showing(read_fn(|into| {
            let count = child.read(into)?;
            if let Some(in_ctest) = runners.watch(&into[..count]) {
                redirect.switch(may_divert && !in_ctest);
            }
            Ok(count)
        }));
        let mut tally = Tally::default();
        let printed = triage.read(OUTPUT, &mut output);
        // Whatever stopped the triage, the command must not be left blocked on its output.
        io::copy(&mut output, &mut io::sink())?;
        drop(output);
        let (exit, problems) = child.wait()?;
        tally.add_problems(problems);

        let (logs, problems) = runners.logs();
        tally.add_problems(problems);
        let logged = triage.read_paths(&logs);
        let copies: HashSet<_> = logged.inputs.iter().map(|input| input.name.clone()).collect();

        let files = redirect.files(&options.log_paths(), || tests_in(&logs))?;
        if !files.is_empty() {
            let mut tests = tests_in(&logs);
            tests.extend(
                printed
                    .tests
                    .iter()
                    .chain(&logged.tests)
                    .map(|test| TestCommand::named(&test.name, test.outcome)),
            );
            files.iter().for_each(|file| tally.add(read_file(triage, file, &tests, &screen)));
        }
        tally.add(printed);
        tally.add(logged);
        tally.add_problems(Vec::from_iter(screen.finish()));
        Ok((tally.finish(|_| |input: &str| copy_of(input, &copies)), exit))
    }
}

/// The words of a command, with those of a script such as `sh -c 'make && ctest'`.
fn words(command: &[OsString]) -> Vec<String> {
    let is_separator = |character: char| character.is_whitespace() || ";&|()".contains(character);
    let mut words = Vec::new();
    for argument in command.iter().map(|argument| argument.to_string_lossy()) {
        if Path::new(&*argument).exists() {
            words.push(argument.into_owned());
        } else {
            words.extend(
                argument.split(is_separator).filter(|word| !word.is_empty()).map(Into::into),
            );
        }
    }
    words
}

/// A runner prints some of what it logs.
fn copy_of(input: &str, runner_logs: &HashSet<String>) -> Option<RunCopy> {
    match input {
        OUTPUT => Some(RunCopy::new("tests", "printed")),
        _ => runner_logs.contains(input).then(|| RunCopy::new("tests", "logged")),
    }
}

/// The findings of one process. A temporary file is shown too, since it is about to go.
fn read_file(
    triage: &Triage<'_>,
    file: &ReportFile,
    tests: &[TestCommand],
    screen: &Screen,
) -> Report {
    let mut text: Box<dyn Read> = match File::open(&file.path) {
        Ok(text) if file.is_temporary => {
            screen.end_line();
            Box::new(screen.showing(text))
        }
        Ok(text) => Box::new(text),
        Err(error) => {
            return Report {
                problems: vec![Problem::error(&file.name, error)],
                ..Report::default()
            };
        }
    };
    match file.test_among(tests) {
        Some((name, outcome)) => {
            triage.read_text(&file.name, &mut TestLog::new(name, outcome).around(&mut text))
        }
        None => triage.read_text(&file.name, &mut text),
    }
}
