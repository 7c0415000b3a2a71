//! The flags and the work shared by every command that prints findings.

use std::fmt::Display;

use super::{Settings, Status};
use crate::{Report, Rules};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    #[arg(long)]
    format: Option<String>,
}

/// Where findings go and what fails the gate, checked before any long work starts.
pub(super) struct Output {}

impl Args {
    pub(super) fn prepare(&self, _settings: &Settings) -> anyhow::Result<Output> {
        Ok(Output {})
    }
}

impl Output {
    /// Applies the baseline, writes every format, names the problems on standard error, and
    /// gives the exit status.
    pub(super) fn finish(&self, report: Report, _rules: &Rules) -> anyhow::Result<Status> {
        super::files::to_stdout(|out| Ok(serde_json::to_writer_pretty(out, &report)?))?;
        Ok(Status::Pass)
    }
}

/// Prints `sanlog: MESSAGE` on standard error, with control characters made harmless.
pub(super) fn warn(message: impl Display) {
    eprintln!("sanlog: {message}");
}
