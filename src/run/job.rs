//! One run of a command.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitStatus;

use super::child::{self, Child};
use super::display::Display;
use super::echo::Stream;
use super::error::{Error, Reason};
use super::options::{Options, Override};
use super::report_files::{LogPathRedirect, ReportFile};
use super::runner::Runners;
use super::signals::Signals;
use super::test_command::{TestCommand, tests_in};
use crate::evidence::Environment;
use crate::input::{TestLog, read_fn};
use crate::model::{Problem, Report, Tool};
use crate::results::{Gate, RunCopy, Status, Tally};
use crate::triage::Triage;

/// The name of the command's output among the inputs.
const OUTPUT: &str = "<output>";

/// A build or test command. Like a [`std::process::Command`], it runs in the working folder and
/// the environment of this process.
#[derive(Clone, Debug)]
pub struct Job {
    command: Vec<OsString>,
    accurate: bool,
    shown_on: Option<Stream>,
    forwards_signals: bool,
    overrides: Vec<Override>,
}

/// What a [`Job`] reported, and how it ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ran {
    /// The findings in its output, in its runners' logs and in the sanitizers' own files.
    pub report: Report,
    /// How the command ended.
    pub exit: ExitStatus,
}

impl Ran {
    /// How the job ends under `gate`. A command that failed never passes.
    pub fn status(&self, gate: Gate) -> Status {
        gate.status(&self.report).max(Status::failing_if(!self.exit.success()))
    }
}

impl Job {
    /// A job for a program and its arguments.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let command = command.into_iter().map(Into::into).collect();
        let (accurate, shown_on, forwards_signals, overrides) = Default::default();
        Self { command, accurate, shown_on, forwards_signals, overrides }
    }

    /// Whether to record whole allocation stacks, also through code without frame pointers.
    /// That is slower.
    #[must_use]
    pub fn accurate(self, accurate: bool) -> Self {
        Self { accurate, ..self }
    }

    /// Shows the command's output on `stream` as it comes.
    #[must_use]
    pub fn shown_on(self, stream: Stream) -> Self {
        Self { shown_on: Some(stream), ..self }
    }

    /// Catches Ctrl-C and SIGTERM while the command runs and passes them on, so that what it has
    /// reported by then is still returned. This installs signal handlers for the whole process.
    #[must_use]
    pub fn forwarding_signals(self) -> Self {
        Self { forwards_signals: true, ..self }
    }

    /// Sets an option in the variable of `tool`, whatever the user has set.
    pub(crate) fn set(&mut self, tool: Tool, name: &'static str, value: impl Into<OsString>) {
        self.overrides.push(Override { tool, name, value: value.into() });
    }

    pub(crate) fn command(&self) -> &[OsString] {
        &self.command
    }

    /// Runs the command to its end. If it fails, a problem of the report says so.
    ///
    /// # Errors
    ///
    /// If the command cannot be started.
    pub fn run(&self, triage: &Triage<'_>) -> Result<Ran, Error> {
        let mut ran = self.run_on_trial(triage)?;
        if !ran.exit.success() {
            let message = format!("the command failed ({})", ran.exit);
            ran.report.problems.push(Problem::note(self.command[0].to_string_lossy(), message));
        }
        Ok(ran)
    }

    /// As [`Self::run`], for a caller to whom a failure is no news.
    pub(crate) fn run_on_trial(&self, triage: &Triage<'_>) -> Result<Ran, Error> {
        let environment = Environment::of_process();
        Ok(self.collect(&triage.for_run(environment.clone()), &environment)?)
    }

    fn collect(&self, triage: &Triage<'_>, environment: &Environment) -> Result<Ran, Reason> {
        let signals =
            if self.forwards_signals { child::catch_signals()? } else { Signals::default() };
        let words = words(&self.command);
        let options = Options::of_user(environment, &words);
        let redirect = LogPathRedirect::new().map_err(Reason::Folder)?;
        let mut runners = Runners::expected_from(&words, redirect.start());
        let may_redirect = options.log_paths().is_empty() && !runners.name_the_tests(&words);
        redirect.switch(may_redirect);

        let variables =
            options.variables(self.accurate, &self.overrides, &redirect.options_file())?;
        let mut child = Child::spawn(&self.command, variables, &signals)?;
        let display = Display::new(self.shown_on);
        let mut output = display.showing(read_fn(|into| {
            let count = child.read(into)?;
            if let Some(in_ctest) = runners.watch(&into[..count]) {
                redirect.switch(may_redirect && !in_ctest);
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
            files.iter().for_each(|file| tally.add(read_file(triage, file, &tests, &display)));
        }
        tally.add(printed);
        tally.add(logged);
        tally.add_problems(Vec::from_iter(display.finish()));
        Ok(Ran { report: tally.finish(|_| |input: &str| copy_of(input, &copies)), exit })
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

/// A runner prints some of what it logs, so its output and its logs are copies of one run.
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
    display: &Display,
) -> Report {
    let mut text: Box<dyn Read> = match File::open(&file.path) {
        Ok(text) if file.is_temporary => {
            display.end_line();
            Box::new(display.showing(text))
        }
        Ok(text) => Box::new(text),
        Err(error) => return Problem::error(&file.name, error).into(),
    };
    match file.test_among(tests) {
        Some((name, outcome)) => {
            triage.read_text(&file.name, &mut TestLog::new(name, outcome).around(&mut text))
        }
        None => triage.read_text(&file.name, &mut text),
    }
}
