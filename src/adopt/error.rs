//! Why a project could not be set up.

use std::io;
use std::path::PathBuf;

use crate::model::Problem;

/// A project that could not be set up. Nothing was written.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] Reason);

#[derive(Debug, thiserror::Error)]
pub(super) enum Reason {
    #[error("{} exists, and nothing is overwritten; remove it to start afresh", .0.display())]
    Exists(PathBuf),
    #[error(
        "no program with a sanitizer was seen to run, so there is nothing to gate on; give a command \
         that runs tests built with -fsanitize=address,undefined or the like"
    )]
    NothingChecked,
    #[error("the run was not read whole ({0})")]
    Incomplete(Problem),
    #[error("cannot write {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
    #[error(transparent)]
    Run(#[from] crate::run::Error),
}
