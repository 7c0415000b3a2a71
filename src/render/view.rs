//! A result, and what is needed to present it.

use crate::knowledge::Rules;
use crate::model::{Finding, Report};
use crate::results::Gate;
use crate::suppress::Silence;

/// A result as a [`Format`](super::Format) presents it.
#[derive(Clone, Debug)]
pub struct View<'a> {
    pub(super) report: &'a Report,
    pub(super) rules: &'a Rules,
    pub(super) gate: Gate,
    pub(super) silence: Silence,
    pub(super) screen: Screen,
    /// A lone job's name tells nothing about a finding.
    pub(super) names_jobs: bool,
}

impl<'a> View<'a> {
    /// `report` under the default gate, for a file. `rules` give the help that SARIF carries.
    pub fn new(report: &'a Report, rules: &'a Rules) -> Self {
        let (gate, silence, screen) = Default::default();
        Self { report, rules, gate, silence, screen, names_jobs: report.has_several_jobs() }
    }

    /// Marks the findings that fail `gate`.
    #[must_use]
    pub fn gate(self, gate: Gate) -> Self {
        Self { gate, ..self }
    }

    /// Advises this command for vendors' leaks.
    #[must_use]
    pub fn silence(self, silence: Silence) -> Self {
        Self { silence, ..self }
    }

    /// Fits text to `screen`. No other format depends on it.
    #[must_use]
    pub fn screen(self, screen: Screen) -> Self {
        Self { screen, ..self }
    }

    /// The findings, worst first, but with those that the baseline knows after the others.
    pub(super) fn by_urgency(&self) -> Vec<&'a Finding> {
        let mut findings: Vec<_> = self.report.findings.iter().collect();
        findings.sort_by_key(|finding| !finding.is_new());
        findings
    }
}

/// Where text is shown. The default suits a file, a pipe or a CI log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screen {
    /// Its columns.
    pub width: usize,
    /// Whether it takes ANSI colours.
    pub colour: bool,
}

impl Default for Screen {
    fn default() -> Self {
        Self { width: 120, colour: false }
    }
}
