//! Where a result came from, for the commands that its output advises.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::model::Report;
use crate::run::Job;
use crate::shell::{quoted, shell_paths};
use crate::suppress::Silence;

pub(super) struct Origin {
    pub(super) silence: Silence,
    /// The arguments with which `sanlog show` reads the same logs, if it can.
    pub(super) arguments: Option<String>,
}

impl Origin {
    /// `flags` are those that bear on verdicts.
    pub(super) fn reading(report: &Report, paths: &[PathBuf], flags: Vec<OsString>) -> Self {
        let words = shell_paths(paths.iter().map(PathBuf::as_path));
        let arguments =
            words.map(|words| Vec::from_iter([words].into_iter().chain(quoted(&flags))).join(" "));
        Self { silence: Silence::by_reading(report, paths).with_flags(flags), arguments }
    }

    pub(super) fn running(job: &Job, flags: Vec<OsString>) -> Self {
        Self { silence: Silence::by_running(job).with_flags(flags), arguments: None }
    }

    /// No other command can get the same reports.
    pub(super) fn unrepeatable() -> Self {
        Self { silence: Silence::none(), arguments: None }
    }
}
