//! A command to run, and what is asked of it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use super::Memory;
use super::echo::Stream;
use super::options::Override;
use crate::knowledge::Rules;
use crate::model::{Report, Tool};
use crate::results::{Gate, Status};

/// A build or test command. Like a [`std::process::Command`], it runs in the working folder and
/// the environment of this process.
#[derive(Clone, Debug)]
pub struct Job {
    pub(super) command: Vec<OsString>,
    pub(super) accurate: bool,
    pub(super) shown_on: Option<Stream>,
    pub(super) forwards_signals: bool,
    pub(super) overrides: Vec<Override>,
    pub(super) required: Vec<Tool>,
    pub(super) exempt: Vec<String>,
    pub(super) excusing: bool,
    pub(super) proving: bool,
    pub(super) prove_timeout: Option<Duration>,
}

/// What a [`Job`] reported, and how it ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ran {
    /// The findings in its output, in its runners' logs and in the sanitizers' own files.
    pub report: Report,
    /// How the command ended.
    pub exit: ExitStatus,
    /// What its reruns have proven.
    pub(crate) memory: Memory,
}

impl Ran {
    /// The text of a rule file with what its reruns have [proven](Job::proving), added to an
    /// `earlier` such text, which may be empty. `None` if that has anything else in it.
    pub fn remember(&self, earlier: &str, rules: &Rules) -> Option<String> {
        self.memory.added_to(earlier, rules).ok()
    }

    /// How the job ends under `gate`. A command that failed passes only with an excuse.
    pub fn status(&self, gate: Gate) -> Status {
        gate.status(&self.report)
    }
}

impl Job {
    /// A job for a program and its arguments.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let command = command.into_iter().map(Into::into).collect();
        let (accurate, shown_on, forwards_signals, overrides, required, exempt, excusing) =
            Default::default();
        let (proving, prove_timeout) = Default::default();
        Self {
            proving,
            prove_timeout,
            command,
            accurate,
            shown_on,
            forwards_signals,
            overrides,
            required,
            exempt,
            excusing,
        }
    }

    /// Whether to record whole allocation stacks, also through code without frame pointers.
    /// That is slower.
    #[must_use]
    pub fn accurate(self, accurate: bool) -> Self {
        Self { accurate, ..self }
    }

    /// Whether to settle the leaks that are undecided or rest on a guess. The tests that hold them
    /// then run again, one at a time, while sanlog traces which blocks reach the project's code.
    /// Without a runner that sanlog knows, the whole command runs again.
    #[must_use]
    pub fn proving(self, proving: bool) -> Self {
        Self { proving, ..self }
    }

    /// Limits each of those reruns. By default one may take 20 times as long as the whole command
    /// did, but at least 20 seconds and at most 10 minutes.
    #[must_use]
    pub fn prove_timeout(self, limit: Duration) -> Self {
        Self { prove_timeout: Some(limit), ..self }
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

    /// Requires each of these sanitizers to check every program of the project that runs. One
    /// that is absent or switched off gives a finding that fails any gate.
    #[must_use]
    pub fn require(mut self, sanitizers: impl IntoIterator<Item = Tool>) -> Self {
        self.required.extend(sanitizers);
        self
    }

    /// Requires nothing of the programs whose file name or path matches one of these patterns.
    #[must_use]
    pub fn exempt(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.exempt.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Whether to excuse a command that fails only where a sanitizer stops a program, so that its
    /// findings alone decide. Leaks then leave each program its own exit status.
    #[must_use]
    pub fn excusing(self, excusing: bool) -> Self {
        Self { excusing, ..self }
    }

    /// Gives LeakSanitizer the suppression file at the absolute `path`, unless `LSAN_OPTIONS`
    /// names another.
    #[must_use]
    pub fn suppressions(mut self, path: impl Into<PathBuf>) -> Self {
        let value = path.into().into();
        self.overrides.push(Override {
            tool: Tool::Lsan,
            name: "suppressions",
            value,
            wins: false,
        });
        self
    }

    pub(crate) fn unshown(self) -> Self {
        Self { shown_on: None, ..self }
    }

    /// Sets an option in the variable of `tool`, whatever the user has set.
    pub(crate) fn set(&mut self, tool: Tool, name: &'static str, value: impl Into<OsString>) {
        self.overrides.push(Override { tool, name, value: value.into(), wins: true });
    }

    pub(crate) fn command(&self) -> &[OsString] {
        &self.command
    }
}
