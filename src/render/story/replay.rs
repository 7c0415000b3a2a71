//! What became of the inputs of a replay.

use crate::model::{Ending, Report};
use crate::render::words::{count, list, number};

/// A line of the account of tests or of inputs.
pub(in crate::render) struct Entry {
    /// Such as `2 on your bug`.
    pub(in crate::render) label: String,
    /// Some of the tests' names; empty for the line that only counts all failures.
    pub(in crate::render) names: String,
    /// True for a share of the failures that the line above counts.
    pub(in crate::render) nested: bool,
}

/// Each ending that no finding stands for, and what is said of one input and of several.
const OTHERS: [(Ending, [&str; 2]); 3] = [
    (Ending::Killed, ["kills the program without a report", "kill the program without a report"]),
    (Ending::Hung, ["hangs", "hang"]),
    (Ending::Survived, ["no longer crashes", "no longer crash"]),
];

fn paths(report: &Report, ending: Ending) -> Vec<&str> {
    report
        .replayed
        .iter()
        .filter(|input| input.ending == ending)
        .map(|input| &*input.path)
        .collect()
}

fn label(how_many: usize, [one, several]: [&str; 2]) -> String {
    format!("{} {}", number(how_many as u64), if how_many == 1 { one } else { several })
}

/// How many inputs ran, and those of them that gave no report.
pub(super) fn account(report: &Report, most_names: usize) -> Vec<Entry> {
    let total = (!report.replayed.is_empty()).then(|| Entry {
        label: format!("{} replayed", count(report.replayed.len(), "input")),
        names: String::new(),
        nested: false,
    });
    let reported =
        Some(paths(report, Ending::Reported).len()).filter(|&it| it > 0).map(|how_many| Entry {
            label: label(how_many, ["gives a report", "give a report"]),
            names: "see the findings".to_owned(),
            nested: true,
        });
    let others = OTHERS.into_iter().map(|(ending, words)| (paths(report, ending), words));
    let others = others.filter(|(paths, _)| !paths.is_empty());
    let others = others.map(|(paths, words)| Entry {
        label: label(paths.len(), words),
        names: list(paths, most_names),
        nested: true,
    });
    total.into_iter().chain(reported).chain(others).collect()
}

/// The inputs that fail the job although they gave no report, as a sentence.
pub(in crate::render) fn failure(report: &Report) -> Option<String> {
    let failing = OTHERS.into_iter().filter(|(ending, _)| ending.fails());
    let parts = failing
        .map(|(ending, words)| (paths(report, ending), words))
        .filter(|(paths, _)| !paths.is_empty());
    let parts = Vec::from_iter(
        parts.map(|(paths, words)| format!("{}: {}", label(paths.len(), words), list(paths, 8))),
    );
    (!parts.is_empty()).then(|| format!("Of the replayed inputs, {}.", parts.join("; ")))
}
