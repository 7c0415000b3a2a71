//! What the checks share, and what they have found so far.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use crate::evidence::Environment;
use crate::evidence::options::Variables;
use crate::judge::Inspection;
use crate::knowledge::Rules;
use crate::model::{Finding, Problem};

pub(super) struct Examiner<'a> {
    rules: &'a Rules,
    pub(super) environment: &'a Environment,
    pub(super) options: Variables,
    pub(super) findings: Vec<Finding>,
    pub(super) problems: BTreeSet<Problem>,
}

impl<'a> Examiner<'a> {
    pub(super) fn new(rules: &'a Rules, environment: &'a Environment) -> Self {
        let (findings, problems) = Default::default();
        Self { rules, environment, options: Variables::of(environment), findings, problems }
    }

    pub(super) fn find(&mut self, inspection: Inspection) {
        self.findings.push(inspection.finding(self.rules));
    }

    /// A warning, which leaves the exit status alone.
    pub(super) fn note(&mut self, about: impl Display, message: impl ToString) {
        self.problems.insert(Problem::note(about.to_string(), message));
    }

    pub(super) fn fail(&mut self, path: &Path, message: impl ToString) {
        self.problems.insert(Problem::error(path.display().to_string(), message));
    }
}
