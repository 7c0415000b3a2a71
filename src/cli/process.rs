//! Runs a user's command under the sanitizers' options, and collects all that it reports.

use std::ffi::OsString;
use std::process::ExitStatus;

use crate::{Report, Triage};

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
    /// Runs the command to its end. `triage` should have been told `just_ran`.
    pub(super) fn run(&self, _triage: &Triage<'_>) -> anyhow::Result<(Report, ExitStatus)> {
        todo!()
    }
}
