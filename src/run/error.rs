//! Why a command could not be run.

use std::io;

/// A command that could not be run. One that runs and fails is no error.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] Reason);

#[derive(Debug, thiserror::Error)]
pub(super) enum Reason {
    #[error("no command was given")]
    NoCommand,
    #[error("cannot run {0}")]
    Start(String, #[source] io::Error),
    #[error("there are no input files in {0}")]
    NoInputs(String),
    #[error("cannot catch signals")]
    Signals(#[source] io::Error),
    #[error("cannot make a temporary folder")]
    Folder(#[source] io::Error),
    #[error("{variable} cannot hold {value}: it has both kinds of quote")]
    Unquotable { variable: &'static str, value: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}
