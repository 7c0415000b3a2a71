//! Which tests failed on what.

use std::collections::BTreeMap;

use super::replay::{self, Entry};
use crate::model::{Outcome, Report, TestRecord, Verdict};
use crate::render::words::{count, list, number};

/// How many inputs a line names. Each that hangs, or no longer crashes, is a file to act on.
const MOST_INPUTS: usize = 100;

/// Which tests failed on what, and which printed a report without failing.
pub(in crate::render) fn entries(report: &Report, most_names: usize) -> Vec<Entry> {
    let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for test in &report.tests {
        if let Some(group) = group(test) {
            groups.entry(group).or_default().push(&test.name);
        }
    }
    let failed = report.tests.iter().filter(|test| test.outcome == Outcome::Failed).count();
    let total = (failed > 0).then(|| Entry {
        label: format!("{} failed", count(failed, "test")),
        names: String::new(),
        nested: false,
    });
    let entries = groups.into_iter().map(|(group, names)| Entry {
        label: group.label(names.len()),
        names: list(names, most_names),
        nested: group < Group::Passed,
    });
    total
        .into_iter()
        .chain(entries)
        .chain(replay::account(report, most_names.max(MOST_INPUTS)))
        .collect()
}

/// In the order of the account: the failures, then the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Reported(Verdict),
    Unreported,
    Passed,
    Unfinished,
}

fn group(test: &TestRecord) -> Option<Group> {
    match test.outcome {
        Outcome::Failed => Some(test.verdict.map_or(Group::Unreported, Group::Reported)),
        Outcome::Passed => test.verdict.and(Some(Group::Passed)),
        Outcome::Unknown => test.verdict.and(Some(Group::Unfinished)),
    }
}

impl Group {
    fn label(self, tests: usize) -> String {
        let share = |how| format!("{} {how}", number(tests as u64));
        let they = if tests == 1 { "it" } else { "they" };
        let tests = count(tests, "test");
        match self {
            Self::Reported(Verdict::UserBug) => share("on your bug"),
            Self::Reported(Verdict::ToolchainMismatch) => share("on a toolchain mismatch"),
            Self::Reported(Verdict::NeedsReview) => share("on a report that needs review"),
            Self::Reported(Verdict::VendorBug) => share("on a vendor bug"),
            Self::Reported(Verdict::VendorLeak) => share("only on a vendor leak"),
            Self::Unreported => share("with no sanitizer report"),
            Self::Passed => format!("{tests} passed although {they} printed a report"),
            Self::Unfinished => format!("{tests} printed a report, with no result in the log"),
        }
    }
}
