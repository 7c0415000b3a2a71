//! From events to findings.

mod read;

use std::io::Read;
use std::path::PathBuf;

use crate::model::event::Event;
use crate::{Problem, Report, Rules};

/// Reads logs and judges what they report. It can be shared between threads.
#[derive(Debug)]
pub struct Triage<'r> {
    _rules: &'r Rules,
}

/// A saved result that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("")]
#[non_exhaustive]
pub struct ReportError {}

impl<'r> Triage<'r> {
    /// A triage under `rules`.
    pub fn new(rules: &'r Rules) -> Self {
        Self { _rules: rules }
    }

    /// Says that the code under `root` is the project's.
    pub fn project_root(self, _root: impl Into<PathBuf>) -> Self {
        self
    }

    /// Adds a folder in which to look for the binaries that bare frames name.
    pub fn binaries(self, _folder: impl Into<PathBuf>) -> Self {
        self
    }

    /// Trusts the binaries at the paths in the log even without a build id: they have just run.
    pub(crate) fn just_ran(self) -> Self {
        self
    }

    /// The findings of one plain UTF-8 log. A read error becomes a problem of the report.
    pub(crate) fn read_text(&self, _name: &str, _text: &mut dyn Read) -> Report {
        todo!()
    }

    /// Hands over the events of one plain UTF-8 log as they are read.
    pub(crate) fn parse_text(
        &self,
        _name: &str,
        _text: &mut dyn Read,
        _each: &mut dyn FnMut(Event),
    ) -> Vec<Problem> {
        todo!()
    }
}

impl Report {
    /// One result from many, the same in any order or grouping.
    pub fn merge(_reports: impl IntoIterator<Item = Report>) -> Report {
        todo!()
    }

    /// Reads a saved result.
    pub fn from_json(_json: &[u8]) -> Result<Report, ReportError> {
        todo!()
    }

    /// Marks each finding as new or known, and lists those of `baseline` that are gone.
    pub fn compare(&mut self, _baseline: &Report) {
        todo!()
    }
}
