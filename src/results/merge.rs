//! Folds findings that are one thing to fix, whether from one log or from many results.
//!
//! Everything here works from a finding's saved fields and ignores the order of its input, so
//! that merging saved results gives what triaging all their logs together would.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::groups;
use super::identity::{self, digest};
use crate::model::{Checked, Command, Finding, Input, Record, Report, TestRecord};
use crate::names::{base_name, is_absolute, same_tail};

/// Findings that share a key are compared in pairs only up to this many; past it, by their path.
const MAX_COMPARED: usize = 64;

impl Report {
    /// One result from many, the same in any order or grouping.
    pub fn merge(reports: impl IntoIterator<Item = Report>) -> Report {
        let mut merged = Report::default();
        let mut tests: BTreeMap<String, TestRecord> = BTreeMap::new();
        for mut report in reports {
            if merged.findings.is_empty() {
                merged.findings = report.findings;
            } else {
                merged.findings.append(&mut report.findings);
            }
            merged.inputs.append(&mut report.inputs);
            merged.replayed.append(&mut report.replayed);
            merged.problems.append(&mut report.problems);
            merged.suppressions_used.append(&mut report.suppressions_used);
            merged.passed_tests.append(&mut report.passed_tests);
            merged.checked = merged.checked.into_iter().chain(report.checked).reduce(Checked::with);
            merged.command =
                merged.command.into_iter().chain(report.command).reduce(Command::worse);
            for test in report.tests {
                let (outcome, verdict) = (test.outcome, test.verdict);
                tests.entry(test.name.clone()).or_insert(test).add(outcome, verdict);
            }
        }
        merged.findings = fold(merged.findings);
        merged.tests = tests.into_values().collect();
        merged.inputs.sort();
        merged.replayed.sort();
        merged.problems.sort();
        merged.problems.dedup();
        merged
    }

    /// Names the CI job that made this result, wherever no job is named yet.
    pub fn set_job(&mut self, job: &str) {
        let sightings = self.findings.iter_mut().flat_map(|finding| &mut finding.seen);
        let jobs = sightings
            .map(|seen| &mut seen.job)
            .chain(self.inputs.iter_mut().map(|Input { job, .. }| job));
        for unnamed in jobs {
            unnamed.get_or_insert_with(|| job.to_owned());
        }
    }
}

fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut keyed: Vec<_> =
        findings.into_iter().map(|f| (identity::key(&f), Box::new(f))).collect();
    // The best report of each comes first, and the others are folded into it.
    keyed.sort_by(|(key_a, a), (key_b, b)| {
        key_a.cmp(key_b).then_with(|| quality(a).cmp(&quality(b)))
    });
    let mut folded = Vec::with_capacity(keyed.len());
    let mut rest = keyed.into_iter().peekable();
    while let Some((key, first)) = rest.next() {
        let mut apart = vec![first];
        let mut by_file = BTreeMap::new();
        while let Some((_, next)) = rest.next_if(|(other, _)| *other == key) {
            let is_same =
                |other: &Finding| !conflict(other, &next) && !differ_in_cause(other, &next);
            let near = apart.iter().take(MAX_COMPARED).position(|other| is_same(other));
            let cause = next.known_cause().map(str::to_owned);
            let exact = (next.location.file.clone(), function(&next), cause);
            match near.or_else(|| by_file.get(&exact).copied()) {
                Some(index) => absorb(&mut apart[index], *next),
                None => {
                    by_file.insert(exact, apart.len());
                    apart.push(next);
                }
            }
        }
        let (alone, is_split) =
            (apart.len() == 1, apart.iter().any(|it| differ_in_cause(it, &apart[0])));
        for mut finding in apart {
            let cause = finding.known_cause().filter(|_| is_split).unwrap_or_default();
            let own = if alone {
                String::new()
            } else {
                format!("{:?}{:?}{cause}", finding.location.file, function(&finding))
            };
            finding.id = digest(&[&key, &own], 5);
            tidy(&mut finding);
            folded.push(finding);
        }
    }
    folded.sort_by(|a, b| rank(a).cmp(&rank(b)));
    let mut folded: Vec<_> = folded.into_iter().map(|finding| *finding).collect();
    identity::make_ids_unique(&mut folded);
    identity::assign_fingerprints(&mut folded);
    groups::assign(&mut folded);
    folded
}

/// Orders the reports of one finding, the most useful first. Jobs are left out, since a merge
/// names them only afterwards.
fn quality(finding: &Finding) -> impl Ord + '_ {
    let location = &finding.location;
    let damaged =
        (finding.garbled, finding.cut, location.function.is_none(), finding.stacks.is_empty());
    let whole_path = Reverse(location.file.as_deref().map(is_absolute));
    let nameless = finding.vendor.as_ref().is_some_and(|vendor| vendor.module.is_none());
    // One without a cause joins any other, so it must not be the one that others join.
    let causeless = finding.known_cause().is_none();
    (
        causeless,
        finding.confidence,
        damaged,
        nameless,
        whole_path,
        location,
        &finding.excerpt,
        &finding.fix,
    )
}

/// Worst first, then the surest, then in the order of the code.
fn rank(finding: &Finding) -> impl Ord + '_ {
    let location = &finding.location;
    let place =
        (location.file.is_none(), location.path.as_ref().or(location.file.as_ref()), location.line);
    // A failed link stops the job, and a leak only troubles its end.
    let urgency = (finding.symbols.is_empty(), finding.leaked.is_some());
    (finding.verdict, urgency, finding.confidence, place, &finding.id)
}

fn function(finding: &Finding) -> Option<String> {
    finding.location.function.as_deref().map(base_name)
}

fn differ_in_cause(a: &Finding, b: &Finding) -> bool {
    a.known_cause().zip(b.known_cause()).is_some_and(|(a, b)| a != b)
}

/// Whether two findings at the same line of a file of the same name are in different files.
fn conflict(a: &Finding, b: &Finding) -> bool {
    let (Some(file_a), Some(file_b)) = (&a.location.file, &b.location.file) else { return false };
    if file_a == file_b || same_tail(file_a, file_b) {
        return false;
    }
    // One log has one tree, but two jobs may have built the same tree in different folders.
    let in_one_log =
        a.seen.iter().any(|x| b.seen.iter().any(|y| (&x.job, &x.input) == (&y.job, &y.input)));
    let same_source = a.location.source.is_some() && a.location.source == b.location.source;
    let same_in_tree = match (&a.location.path, &b.location.path) {
        (Some(path_a), Some(path_b)) if !same_source => same_tail(path_a, path_b),
        _ => file_a.rsplit('/').nth(1) == file_b.rsplit('/').nth(1),
    };
    in_one_log || !same_in_tree || function(a).zip(function(b)).is_some_and(|(a, b)| a != b)
}

fn absorb(finding: &mut Finding, other: Finding) {
    finding.count_in(&other);
    finding.records = finding.records.take().zip(other.records).map(|(mut all, more)| {
        all.extend(more);
        all
    });
    let theirs = other.diagnosis.map(|it| it.ties).filter(|ties| ties.cause.is_some());
    if let Some((ours, theirs)) = finding.diagnosis.as_mut().zip(theirs) {
        ours.ties.links.extend(theirs.links);
        ours.ties.follows.extend(theirs.follows);
    }
}

/// Leaves one sighting for each input, each record once, and no mark of an earlier baseline.
fn tidy(finding: &mut Finding) {
    (finding.baseline, finding.baseline_reason) = (None, None);
    if let Some(records) = &mut finding.records {
        Record::coalesce(records, Ord::max);
    }
    finding.coalesce_sightings();
}
