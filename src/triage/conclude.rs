//! Turns the distinct events of one log into its findings and its account of tests.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::collect::{Collection, Distinct, Test};
use super::project::Project;
use super::reader::{Reader, Resolved};
use super::source::Sources;
use super::stack::Reading;
use super::{Triage, toolchain};
use crate::knowledge::{Rule, Values};
use crate::model::event::Body;
use crate::model::{Finding, Location, Outcome, Report, Sighting, Symbol, TestRecord, Tool};
use crate::names::{is_absolute, normal_path};

/// Judges the reports of one log.
pub(super) struct Judge<'r> {
    pub(super) reader: Reader<'r>,
    pub(super) allocations: HashMap<Vec<*const Symbol>, Rc<Reading<'r>>>,
    sources: Sources<'r>,
}

impl Judge<'_> {
    pub(super) fn location(&mut self, frame: Option<&Arc<Symbol>>) -> Location {
        let Some(frame) = frame else { return Location::default() };
        let mut location = Location {
            function: frame.function.clone(),
            file: frame.file.clone(),
            line: frame.line,
            ..Location::default()
        };
        let Some(file) = frame.file.as_deref().map(normal_path) else {
            let offset = frame.offset.map(|offset| format!("+{offset}")).unwrap_or_default();
            location.module = frame.module_name().map(|module| format!("{module}{offset}"));
            return location;
        };
        let relative =
            self.reader.project.relative(&file).or((!is_absolute(&file)).then_some(&file));
        let relative = relative.map(|path| path.trim_start_matches("../"));
        (location.path, location.source) = match self.sources.find(&file, relative) {
            Some(source) => {
                (Some(source.path.clone()), frame.line.and_then(|line| source.line(line)))
            }
            None => (relative.map(str::to_owned), None),
        };
        location
    }
}

/// A finding, with the tests that printed its report.
type Judged = (Finding, Rc<BTreeSet<Test>>);

impl Judge<'_> {
    fn findings(
        &mut self,
        distinct: Distinct,
        input: &str,
        clues: &Values,
    ) -> impl Iterator<Item = Judged> {
        let rules = self.reader.rules;
        let findings = match &distinct.body {
            Body::Fault(fault) => vec![(0, self.fault(fault))],
            Body::Leaks(leaks) => self.leaks(leaks, &distinct.leaked),
            Body::Link(link) => vec![(0, toolchain::link(link, rules))],
            Body::Message(message) => {
                Vec::from_iter(toolchain::message(message, clues, rules).map(|f| (0, f)))
            }
            Body::Suppressions(_) | Body::Test(_) => Vec::new(),
        };
        let Distinct { line: first_line, count, tests, .. } = distinct;
        let tests = Rc::new(tests);
        findings.into_iter().map(move |(line, finding)| {
            let seen = vec![Sighting {
                job: None,
                input: input.to_owned(),
                line: line.max(first_line),
                count,
            }];
            (
                Finding { count, seen, tests: tests.iter().map(test_name).collect(), ..finding },
                Rc::clone(&tests),
            )
        })
    }
}

impl Triage<'_> {
    pub(super) fn conclude(&self, name: &str, collection: Collection, clues: &Values) -> Report {
        let Collection { reports, outcomes, suppressions_used, .. } = collection;
        let mut report = Report { suppressions_used, ..Report::default() };
        let reports = without_repeated_summaries(reports);
        let mut judged = Vec::with_capacity(reports.len());
        if !reports.is_empty() {
            let mut judge = self.judge(&reports, &mut report);
            for distinct in reports {
                judged.extend(judge.findings(distinct, name, clues));
            }
        }
        self.drop_echoes(&mut judged);
        report.tests = account(&judged, outcomes);
        report.findings = judged.into_iter().map(|(finding, _)| finding).collect();
        report
    }

    /// Drops the findings whose rule says that they only follow from another that is there.
    fn drop_echoes(&self, judged: &mut Vec<Judged>) {
        let causes =
            judged.iter().filter_map(|(finding, _)| Some(finding.cause?.to_string().into()));
        let present: HashSet<Cow<'_, str>> =
            judged.iter().map(|(f, _)| (&*f.kind).into()).chain(causes).collect();
        let is_echo = |rule: &&Rule| rule.echo_of.iter().any(|name| present.contains(&**name));
        let echoes: Vec<_> = self.rules.entries.rules.iter().filter(is_echo).collect();
        drop(present);
        judged.retain(|(finding, _)| echoes.iter().all(|rule| rule.id != finding.rule));
    }

    /// Resolves the bare frames of `reports`, and works out the project from all their frames.
    fn judge(&self, reports: &[Distinct], report: &mut Report) -> Judge<'_> {
        let mut seen = HashSet::default();
        let symbols = reports.iter().flat_map(|distinct| symbols(&distinct.body));
        let symbols: Vec<_> = symbols.filter(|&symbol| seen.insert(Arc::as_ptr(symbol))).collect();

        let mut resolved = Resolved::default();
        let mut modules = HashSet::default();
        for &symbol in
            symbols.iter().filter(|symbol| symbol.file.is_none() && symbol.offset.is_some())
        {
            match self.symbolizer.resolve(symbol) {
                Some(full) => drop(
                    resolved.insert(Arc::as_ptr(symbol), full.into_iter().map(Arc::new).collect()),
                ),
                None => modules.extend(symbol.module.as_deref()),
            }
        }
        report
            .problems
            .extend(modules.into_iter().filter_map(|module| self.symbolizer.problem(module)));

        let all = symbols.into_iter().chain(resolved.values().flatten()).map(|symbol| &**symbol);
        let project = Project::infer(self.rules, &self.root_spellings(), all);
        let sources = Sources::new(self.checkout(), &self.rules.entries.conventions.sources);
        Judge {
            reader: Reader::new(self.rules, project, resolved),
            allocations: HashMap::default(),
            sources,
        }
    }
}

fn symbols(body: &Body) -> Box<dyn Iterator<Item = &Arc<Symbol>> + '_> {
    match body {
        Body::Fault(fault) => {
            let frames = fault.stacks.iter().flat_map(|stack| &stack.frames);
            Box::new(frames.map(|frame| &frame.symbol).chain(&fault.site))
        }
        Body::Leaks(leaks) => {
            Box::new(leaks.records.iter().flat_map(|leak| &leak.frames).map(|frame| &frame.symbol))
        }
        _ => Box::new(std::iter::empty()),
    }
}

/// Drops the SUMMARY lines that a script or a runner has printed again after their report.
fn without_repeated_summaries(mut reports: Vec<Distinct>) -> Vec<Distinct> {
    // What a report's SUMMARY says, and whether the report has no more than that.
    let summary = |distinct: &Distinct| match &distinct.body {
        Body::Fault(fault) => {
            let site = fault.site.as_ref().map(|site| Arc::as_ptr(site).addr() as u64)?;
            let alone = fault.stacks.is_empty() && fault.excerpt.starts_with("SUMMARY");
            Some(((fault.tool, site), alone))
        }
        Body::Leaks(leaks) => {
            let bytes =
                leaks.records.iter().fold(0_u64, |sum, leak| sum.saturating_add(leak.bytes));
            Some((
                (Tool::Lsan, bytes),
                matches!(&leaks.records[..], [only] if only.frames.is_empty()),
            ))
        }
        _ => None,
    };
    let whole: HashSet<_> =
        reports.iter().filter_map(summary).filter(|(_, alone)| !alone).collect();
    reports.retain(|distinct| {
        summary(distinct).is_none_or(|(said, alone)| !alone || !whole.contains(&(said, false)))
    });
    reports
}

fn test_name((test, case): &Test) -> String {
    match (test, case) {
        (Some(test), Some(case)) if !test.contains(&**case) => format!("{test} > {case}"),
        _ => test.as_ref().or(case.as_ref()).map(ToString::to_string).unwrap_or_default(),
    }
}

/// The tests that printed a report or failed. `outcomes` are the results that runners gave.
fn account(judged: &[Judged], outcomes: HashMap<Arc<str>, Outcome>) -> Vec<TestRecord> {
    let record = |name: &str, outcome| TestRecord { name: name.to_owned(), outcome, verdict: None };
    let mut records = BTreeMap::new();
    for (finding, tests) in judged {
        // A program that AddressSanitizer stops cannot say that its case failed.
        let fatal = matches!(finding.tool, Tool::Asan | Tool::Glibc | Tool::Msan | Tool::Hwasan);
        let outcome = if fatal { Outcome::Failed } else { Outcome::Unknown };
        for name in tests.iter().filter_map(|(test, case)| test.as_deref().or(case.as_deref())) {
            records
                .entry(name)
                .or_insert_with(|| record(name, outcome))
                .add(outcome, Some(finding.verdict));
        }
    }
    for (name, &outcome) in outcomes.iter().filter(|&(_, &outcome)| outcome != Outcome::Unknown) {
        match records.get_mut(&**name) {
            Some(test) => test.outcome = outcome,
            None if outcome == Outcome::Failed => drop(records.insert(name, record(name, outcome))),
            None => {}
        }
    }
    records.into_values().collect()
}
