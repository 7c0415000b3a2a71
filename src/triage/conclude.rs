//! Turns the distinct events of one log into its findings and its account of tests.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::collect::{Collection, Distinct, Test};
use super::project::{Project, is_absolute};
use super::reader::{Reader, Resolved};
use super::source::Sources;
use super::stack::Reading;
use super::{Triage, toolchain};
use crate::grammar::Values;
use crate::model::event::Body;
use crate::model::{
    Finding, Location, Outcome, Report, Sighting, Symbol, TestRecord, Tool, normal_path,
};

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

impl Triage<'_> {
    pub(super) fn conclude(&self, name: &str, collection: Collection, clues: &Values) -> Report {
        let mut report =
            Report { suppressions_used: collection.suppressions_used, ..Report::default() };
        let mut tests: BTreeMap<Arc<str>, TestRecord> = BTreeMap::new();
        let reports = without_echoes(collection.reports);
        if !reports.is_empty() {
            let mut judge = self.judge(&reports, &mut report);
            let mut judged = Vec::new();
            for distinct in &reports {
                let findings = match &distinct.body {
                    Body::Fault(fault) => vec![(0, judge.fault(fault))],
                    Body::Leaks(leaks) => judge.leaks(leaks, &distinct.leaked),
                    Body::Link(link) => vec![(0, toolchain::link(link, self.rules))],
                    Body::Message(message) => Vec::from_iter(
                        toolchain::message(message, clues, self.rules).map(|f| (0, f)),
                    ),
                    Body::Suppressions(_) | Body::Test(_) => Vec::new(),
                };
                judged
                    .extend(findings.into_iter().map(|(line, finding)| (distinct, line, finding)));
            }
            let causes = judged.iter().filter_map(|(.., f)| f.cause.map(|cause| cause.to_string()));
            let present: HashSet<_> =
                judged.iter().map(|(.., f)| f.kind.clone()).chain(causes).collect();
            let rules = self.rules.entries.rules.iter();
            let echoes: Vec<_> =
                rules.filter(|rule| rule.echo_of.iter().any(|k| present.contains(k))).collect();
            report.findings.reserve_exact(judged.len());
            for (distinct, line, mut finding) in judged {
                if !echoes.iter().any(|rule| rule.id == finding.rule) {
                    let (line, count) = (line.max(distinct.line), distinct.count);
                    finding.count = count;
                    finding.seen.push(Sighting { job: None, input: name.to_owned(), line, count });
                    finding.tests.extend(distinct.tests.iter().map(test_name));
                    account(&mut tests, distinct, &finding);
                    report.findings.push(finding);
                }
            }
        }
        for (name, outcome) in collection.outcomes {
            if let Some(test) = tests.get_mut(&name).filter(|_| outcome != Outcome::Unknown) {
                test.outcome = outcome;
            } else if outcome == Outcome::Failed {
                tests.insert(
                    Arc::clone(&name),
                    TestRecord { name: name.to_string(), outcome, verdict: None },
                );
            }
        }
        report.tests = tests.into_values().collect();
        report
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
fn without_echoes(mut reports: Vec<Distinct>) -> Vec<Distinct> {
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

/// Notes the verdict of `finding` against the tests that printed it.
fn account(tests: &mut BTreeMap<Arc<str>, TestRecord>, distinct: &Distinct, finding: &Finding) {
    // A program that AddressSanitizer stops cannot say that its case failed.
    let fatal = matches!(finding.tool, Tool::Asan | Tool::Glibc | Tool::Msan | Tool::Hwasan);
    let outcome = if fatal { Outcome::Failed } else { Outcome::Unknown };
    for name in distinct.tests.iter().filter_map(|(test, case)| test.as_ref().or(case.as_ref())) {
        let new = || TestRecord { name: name.to_string(), outcome, verdict: None };
        tests.entry(Arc::clone(name)).or_insert_with(new).add(outcome, Some(finding.verdict));
    }
}
