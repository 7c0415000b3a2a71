//! What a result comes to: the tally of findings, and the tests' account.

use std::collections::BTreeMap;

use crate::knowledge::RUNTIMES;
use crate::model::{Checked, Command, Novelty, Outcome, Report, TestRecord, Verdict};
use crate::names::file_name;
use crate::render::View;
use crate::render::words::{count, head, list, number, spaced};

/// How many of the reasons against an excuse are told.
const MOST_REASONS: usize = 8;

/// A few sentences: how many findings there are, how many fail, and whether some may be missing.
pub(in crate::render) fn tally(view: &View<'_>) -> String {
    Vec::from_iter(paragraphs(view)).join(" ")
}

/// The same, with what was checked and how the command ended apart from the findings.
pub(in crate::render) fn paragraphs(view: &View<'_>) -> impl Iterator<Item = String> {
    let findings = Some(findings(view)).filter(|text| !text.is_empty());
    let command = view.report.command.as_ref().and_then(failure);
    [findings, coverage(view.report), command].into_iter().flatten()
}

fn findings(view: &View<'_>) -> String {
    let report = view.report;
    let mut sentences = Vec::new();
    if !report.findings.is_empty() {
        sentences.push(format!("{}.", verdicts(report)));
    } else if !is_unchecked(report) {
        sentences.push(format!("No sanitizer findings{}.", inputs(report)));
    }
    sentences.extend(against_baseline(report));
    if !report.findings.is_empty() {
        let failing = report.findings.iter().filter(|finding| view.gate.fails(finding)).count();
        sentences.push(match (failing, report.findings.len()) {
            (0, _) => "Nothing fails the gate.".to_owned(),
            (1, 1) => "It fails the gate.".to_owned(),
            (2, 2) => "Both fail the gate.".to_owned(),
            (many, all) if many == all => "All fail the gate.".to_owned(),
            (1, _) => "1 fails the gate.".to_owned(),
            (many, _) => format!("{} fail the gate.", number(many as u64)),
        });
    }
    if !report.is_complete() {
        sentences.push("Not all of the input was read, so findings may be missing.".to_owned());
    }
    sentences.join(" ")
}

/// Whether the result is of a run in which no sanitizer was at work.
pub(in crate::render) fn is_unchecked(report: &Report) -> bool {
    report.checked.as_ref().is_some_and(|checked| checked.sanitizers.is_empty())
}

/// `Checked by ASan and UBSan: 40 of 40 programs.`
fn coverage(report: &Report) -> Option<String> {
    let Checked { sanitizers, programs, .. } = report.checked.as_ref()?;
    if sanitizers.is_empty() {
        // A build's errors and Valgrind's reports need no sanitizer in a program.
        return report.findings.is_empty().then(|| match &programs[..] {
            [] => "Nothing was checked: no instrumented program was seen to run.".to_owned(),
            _ => {
                let names = list(programs.iter().map(|it| head(file_name(&it.path), 60)), 4);
                format!("Nothing was checked: {names} ran, not instrumented by any sanitizer.")
            }
        });
    }
    let names = RUNTIMES.sanitizers.iter().filter(|it| sanitizers.contains(&it.flag));
    let names = list(names.map(|sanitizer| &sanitizer.name), usize::MAX);
    let whole = programs.iter().filter(|program| program.sanitizers == *sanitizers).count();
    Some(format!(
        "Checked by {names}: {} of {}.",
        number(whole as u64),
        count(programs.len(), "program")
    ))
}

/// How a command that did not succeed ended, and what that means for the job.
pub(in crate::render) fn failure(command: &Command) -> Option<String> {
    let end = match (command.status, command.signal) {
        (Some(0), _) => return None,
        (Some(status), _) => format!("status {status}"),
        (None, signal) => format!("signal {}", signal.unwrap_or_default()),
    };
    let reasons =
        command.unexcused.iter().take(MOST_REASONS).map(|it| format!(" {}", head(it, 200)));
    let more = command.unexcused.len().saturating_sub(MOST_REASONS);
    let more = (more > 0).then(|| format!(" The JSON result has {}.", count(more, "more reason")));
    Some(match (command.excused, command.unexcused.is_empty()) {
        (true, _) => format!("The command failed ({end}), but only on the findings."),
        (false, true) => format!("The command failed ({end})."),
        (false, false) => format!(
            "The command failed ({end}), and is not excused:{}",
            String::from_iter(reasons.chain(more))
        ),
    })
}

/// ` in build.log (1,204 lines)`, so that a clean result shows what it rests on.
fn inputs(report: &Report) -> String {
    let names = match &report.inputs[..] {
        [] => return String::new(),
        [only] => only.name.clone(),
        many => count(many.len(), "input"),
    };
    match report.inputs.iter().map(|input| input.lines).fold(0, u64::saturating_add) {
        0 => format!(" in {names}"),
        lines => format!(" in {names} ({})", count(lines, "line")),
    }
}

/// How many findings have each verdict, worst first.
pub(in crate::render) fn by_verdict(report: &Report) -> BTreeMap<Verdict, u64> {
    let mut counts = BTreeMap::new();
    for finding in &report.findings {
        *counts.entry(finding.verdict).or_default() += 1;
    }
    counts
}

fn verdicts(report: &Report) -> String {
    let counts = by_verdict(report);
    let phrase = |(&verdict, &findings): (&Verdict, &u64)| match (verdict, findings) {
        (Verdict::NeedsReview, _) if counts.len() == 1 => count(findings, "finding") + " to review",
        (Verdict::NeedsReview, _) => format!("{} to review", number(findings)),
        (Verdict::ToolchainMismatch, 2..) => format!("{} toolchain mismatches", number(findings)),
        _ => count(findings, &spaced(verdict)),
    };
    let phrases = counts.iter().map(phrase).collect::<Vec<_>>().join(", ");
    match counts.len() {
        1 => phrases,
        _ => format!("{}: {phrases}", count(report.findings.len(), "finding")),
    }
}

fn against_baseline(report: &Report) -> Option<String> {
    let [new, known] = [Novelty::New, Novelty::Known].map(|novelty| {
        report.findings.iter().filter(|finding| finding.baseline == Some(novelty)).count()
    });
    let counts = [new, known, report.gone.len()];
    let [new, known, gone] = counts.map(|findings| number(findings as u64));
    let unchecked = Some(report.unchecked.len() as u64).filter(|&findings| findings > 0);
    let more = unchecked.map(|it| format!(", {} not checked", number(it))).unwrap_or_default();
    (counts != [0; 3] || unchecked.is_some())
        .then(|| format!("Against the baseline: {new} new, {known} known, {gone} gone{more}."))
}

/// A line of the tests' account.
pub(in crate::render) struct Entry {
    /// Such as `2 on your bug`.
    pub(in crate::render) label: String,
    /// Some of the tests' names; empty for the line that only counts all failures.
    pub(in crate::render) names: String,
    /// True for a share of the failures that the line above counts.
    pub(in crate::render) nested: bool,
}

/// Which tests failed on what, and which printed a report without failing.
pub(in crate::render) fn account(report: &Report, most_names: usize) -> Vec<Entry> {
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
    total.into_iter().chain(entries).collect()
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
