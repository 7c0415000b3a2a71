//! Which findings fail a job.

use std::process::ExitCode;

use strum::VariantArray;

use crate::model::{Command, Finding, Problem, Report, Verdict};

/// The verdicts that fail a job. By default they are all but [`Verdict::VendorLeak`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    failing: [bool; Verdict::VARIANTS.len()],
}

impl Gate {
    /// A gate that just these verdicts fail.
    pub fn failing_on(verdicts: impl IntoIterator<Item = Verdict>) -> Self {
        let mut failing = [false; Verdict::VARIANTS.len()];
        verdicts.into_iter().for_each(|verdict| failing[verdict as usize] = true);
        Self { failing }
    }

    /// Whether `finding` fails it. One that the baseline knows never does, and one that says
    /// that a required sanitizer was absent always does.
    pub fn fails(self, finding: &Finding) -> bool {
        self.failing[finding.verdict as usize] && finding.is_new() || finding.is_unmet_requirement()
    }

    /// How a job with this result ends. One whose input was read only in part never passes,
    /// and nor does one whose command failed without an excuse, or hung on a replayed input.
    pub fn status(self, report: &Report) -> Status {
        let failed = report.findings.iter().any(|finding| self.fails(finding))
            || report.command.as_ref().is_some_and(Command::fails)
            || report.replayed.iter().any(|input| input.ending.fails());
        Status::of_reading(&report.problems).max(Status::failing_if(failed))
    }
}

impl Default for Gate {
    fn default() -> Self {
        let all = Verdict::VARIANTS.iter().copied();
        Self::failing_on(all.filter(|&verdict| verdict != Verdict::VendorLeak))
    }
}

/// How a job ends, as the command's exit status. The order is best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Nothing fails the gate: 0.
    Pass = 0,
    /// Something does: 1.
    Fail = 1,
    /// sanlog could not do its job: 2.
    Trouble = 2,
}

impl Status {
    pub(crate) fn failing_if(failed: bool) -> Self {
        if failed { Self::Fail } else { Self::Pass }
    }

    /// Trouble if some input was read only in part.
    pub(crate) fn of_reading(problems: &[Problem]) -> Self {
        if problems.iter().any(|problem| problem.incomplete) { Self::Trouble } else { Self::Pass }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
