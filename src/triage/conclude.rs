//! Has the distinct reports of one log judged, and draws up its account of tests.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::collect::{Collection, Distinct, Reports, Test, is_only_summary};
use super::{rerun, strays};
use crate::evidence::Machine;
use crate::judge::{Echoes, Judge};
use crate::knowledge::Rules;
use crate::model::event::Body;
use crate::model::{Finding, Input, Outcome, Report, Sighting, Symbol, TestRecord, Tool, Verdict};
use crate::results::{Fold, Ledger};
use crate::scan::Scanned;

/// The result of the log called `input`, whose findings go into `findings`.
pub(super) fn conclude(
    input: &str,
    (collection, scanned): (Collection, Scanned),
    (rules, machine): (&Rules, &Machine),
    findings: Fold,
) -> Ledger {
    let Scanned { lines, clues, tests: notes, failures, mut problems } = scanned;
    let Collection { mut reports, outcomes, suppressions_used, .. } = collection;
    drop_repeated_summaries(&mut reports);
    drop_quoted_headers(&mut reports);
    strays::disown(&mut reports, &notes.unclosed);
    let mut account = Account { findings, ..Account::default() };
    if !reports.is_empty() {
        let mut evidence = machine.inquiry(&rules.entries.conventions);
        let mut judge = Judge::new(rules, &mut evidence, reports.keys(), &clues, &failures.calls);
        let mut echoes = Echoes::new(rules);
        for (signature, Distinct { sample, line, count, tests, leaked }) in reports {
            let mut tests = Vec::from_iter(tests.into_keys());
            tests.sort_unstable();
            let rerun = tests
                .iter()
                .find_map(|test| rerun::command(test, signature.program(), &notes, input));
            let sample = sample.into_inner();
            let partial = matches!(&sample, Body::Leaks(leaks) if leaks.is_partial());
            for (mut finding, own_line) in judge.findings(&signature, sample, &leaked) {
                let line = line.max(own_line.unwrap_or(0));
                finding.seen =
                    vec![Sighting { job: None, input: input.to_owned(), line, count, partial }];
                (finding.count, finding.tests) = (count, tests.iter().map(test_name).collect());
                finding.rerun.clone_from(&rerun);
                if let Some(finding) = echoes.sift(finding, || tests.clone()) {
                    account.add(finding, &tests);
                }
            }
        }
        echoes.finish().for_each(|(finding, tests)| account.add(finding, &tests));
        problems.extend(evidence.problems());
    }
    problems.sort();
    problems.dedup();

    // The first failure that no finding can have caused.
    let build = failures.build.filter(|_| !account.explains_build);
    let unexplained = build.or(failures.job.filter(|_| !account.explains_job));
    let input = Input { job: None, name: input.to_owned(), lines, empty: lines == 0, unexplained };
    let outcomes = outcomes.finish();
    let tests = with_outcomes(account.tests, &outcomes);
    let passed = outcomes.into_iter().filter(|&(_, outcome)| outcome == Outcome::Passed);
    let rest = Report {
        passed_tests: passed.map(|(name, _)| name).collect(),
        tests,
        inputs: vec![input],
        problems,
        suppressions_used,
        ..Report::default()
    };
    Ledger::new(rest, account.findings.finish())
}

/// The findings so far, and what they account for.
#[derive(Default)]
struct Account {
    findings: Fold,
    tests: HashMap<Arc<str>, TestRecord>,
    explains_build: bool,
    explains_job: bool,
}

impl Account {
    /// Adds `finding`, whose report these `tests` printed.
    fn add(&mut self, finding: Finding, tests: &[Test]) {
        // A program that AddressSanitizer stops cannot say that its case failed.
        let fatal = matches!(finding.tool, Tool::Asan | Tool::Glibc | Tool::Msan | Tool::Hwasan);
        let outcome = if fatal { Outcome::Failed } else { Outcome::Unknown };
        for name in tests.iter().filter_map(|(test, case)| test.as_ref().or(case.as_ref())) {
            let record =
                self.tests.entry(Arc::clone(name)).or_insert_with(|| record(name, outcome));
            record.add(outcome, Some(finding.verdict));
        }
        self.explains_job = true;
        self.explains_build |= matches!(finding.tool, Tool::Compiler | Tool::Linker)
            || finding.verdict == Verdict::ToolchainMismatch;
        self.findings.add(finding);
    }
}

/// What a report's SUMMARY line says.
#[derive(PartialEq, Eq, Hash)]
enum Summary {
    Fault(Tool, Arc<Symbol>),
    LeakedBytes(u64),
}

/// Drops the SUMMARY lines that a script or a runner has printed again after their report.
fn drop_repeated_summaries(reports: &mut Reports) {
    let is_only_summary = |report: &Distinct| report.sample.as_whole().is_some_and(is_only_summary);
    let summary = |report: &Distinct| match &*report.sample.get() {
        Body::Fault(fault) => Some(Summary::Fault(fault.tool, fault.site.clone()?)),
        Body::Leaks(leaks) => {
            let bytes = leaks.records.iter().map(|leak| leak.bytes);
            Some(Summary::LeakedBytes(bytes.fold(0, u64::saturating_add)))
        }
        _ => None,
    };
    if reports.values().any(is_only_summary) {
        let whole = reports.values().filter(|report| !is_only_summary(report));
        let whole: HashSet<_> = whole.filter_map(summary).collect();
        reports.retain(|_, report| {
            !is_only_summary(report) || summary(report).is_none_or(|said| !whole.contains(&said))
        });
    }
}

/// Drops a report's first lines where they stand again, as in the shortened strings of pytest.
fn drop_quoted_headers(reports: &mut Reports) {
    let process = |sample: &Body, with_stack: bool| match sample {
        Body::Fault(fault) if fault.stacks.is_empty() != with_stack => {
            Some((fault.pid?, fault.memory.address?))
        }
        _ => None,
    };
    let header = |report: &Distinct| process(report.sample.as_whole()?, false);
    if reports.values().any(|report| header(report).is_some()) {
        let whole = reports.values().filter_map(|report| process(&report.sample.get(), true));
        let whole: HashSet<_> = whole.collect();
        reports.retain(|_, report| header(report).is_none_or(|it| !whole.contains(&it)));
    }
}

fn test_name((test, case): &Test) -> String {
    match (test, case) {
        (Some(test), Some(case)) if !test.contains(&**case) => format!("{test} > {case}"),
        _ => test.as_ref().or(case.as_ref()).map(ToString::to_string).unwrap_or_default(),
    }
}

fn record(name: &str, outcome: Outcome) -> TestRecord {
    TestRecord { name: name.to_owned(), outcome, verdict: None }
}

/// The tests that printed a report or failed. `outcomes` are the results that runners gave.
fn with_outcomes(
    mut records: HashMap<Arc<str>, TestRecord>,
    outcomes: &[(String, Outcome)],
) -> Vec<TestRecord> {
    for &(ref name, outcome) in outcomes.iter().filter(|(_, outcome)| *outcome != Outcome::Unknown)
    {
        match records.get_mut(&**name) {
            Some(test) => test.outcome = outcome,
            None if outcome == Outcome::Failed => {
                drop(records.insert(name[..].into(), record(name, outcome)))
            }
            None => {}
        }
    }
    let mut records = Vec::from_iter(records.into_values());
    records.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    records
}
