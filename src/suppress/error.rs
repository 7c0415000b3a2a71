//! Why a suppression file could not be read, made or proven.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use super::c_source;
use super::history::Unproven;
use super::testbed::IncludeError;
use crate::files::WriteError;
use crate::run;

/// A suppression file that could not be read, made or proven. Nothing was written then.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(pub(super) Reason);

pub(super) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(super) fn of(reason: impl Into<Reason>) -> Self {
        Self(reason.into())
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Reason {
    #[error("cannot read {}", .0.display())]
    Unreadable(PathBuf, #[source] io::Error),
    #[error("cannot use {}", .0.display())]
    ForeignSource(PathBuf, #[source] c_source::Error),
    #[error("{0}. Rules added to this file would never be used, so it is left as it is")]
    Broken(String),
    #[error(
        "an input was read only in part, so no rule can be tried on all findings; nothing was \
         written"
    )]
    Incomplete,
    #[error(
        "finding {0} comes from a result that an earlier sanlog saved without the stacks that \
         rules are tried on; give the log itself, or triage it again with --format json"
    )]
    NoRecords(String),
    #[error("the command died early ({0})")]
    Died(ExitStatus),
    #[error("the command died early or failed with the rules ({0}), unlike without them ({1})")]
    FailedWithRules(ExitStatus, ExitStatus),
    #[error("the command does not show the same findings on every run: {0}")]
    Unsteady(String),
    #[error(
        "{0} reported nothing, and the command stopped on something else: {1}; see \
         `sanlog run -- COMMAND`"
    )]
    StoppedFirst(&'static str, String),
    #[error("{0} reported nothing ({1})")]
    Silent(&'static str, ExitStatus),
    #[error(
        "the command never ran under LeakSanitizer ({0}); build it with -fsanitize=address or \
         -fsanitize=leak, and let it exit normally"
    )]
    NeverChecked(ExitStatus),
    #[error(transparent)]
    Source(#[from] c_source::Error),
    #[error(transparent)]
    Include(#[from] IncludeError),
    #[error(transparent)]
    Unproven(#[from] Unproven),
    #[error(transparent)]
    Run(#[from] run::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Io(#[from] io::Error),
}
