//! Finds the rules that name a function which the project calls, and which can hand it something.
//!
//! Such a rule also hides what the project gets from that call and forgets.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::file::File;
use super::syntax::{Entry, Remark, Severity};
use super::testbed::Testbed;
use crate::evidence::Environment;
use crate::judge::Inspection;
use crate::knowledge::Rules;
use crate::model::{Basis, Owner, Problem, Report};
use crate::names::is_library;
use crate::triage::Triage;

/// A rule on a function that the project calls.
struct Clash<'f> {
    entry: &'f Entry,
    function: String,
    /// A program or a source file.
    caller: String,
    /// Whether the rule is there for a vendor's own leak, so that nobody meant it to hide more.
    is_for_vendor: bool,
}

/// The function that a rule names if that can hand something over, and whether the rule is for a
/// vendor's own leak.
fn giver(entry: &Entry, rules: &Rules) -> Option<(String, bool)> {
    (entry.rule.kind == "leak" && entry.on_purpose.is_empty()).then_some(())?;
    if let Some(giver) = &entry.giver {
        return Some((giver.clone(), true));
    }
    let name = entry.rule.template.trim_matches(['^', '$']);
    let mut vendors = rules.vendors().by_function(name).into_iter().map(|(_, vendor)| vendor);
    let vendor = vendors.find(|vendor| vendor.release_for(name).is_some())?;
    Some((name.to_owned(), vendor.one_time.matches(name)))
}

impl File {
    /// `logged` has the calls that some logs show.
    fn clashes(
        &self,
        logged: &BTreeSet<String>,
        programs: &[PathBuf],
        triage: &Triage<'_>,
    ) -> Vec<Clash<'_>> {
        let givers = self
            .listing
            .entries
            .iter()
            .filter_map(|entry| Some((entry, giver(entry, triage.rules)?)));
        let givers = Vec::from_iter(givers);
        let names = Vec::from_iter(givers.iter().map(|(_, (name, _))| name.as_str()));
        let callers = triage.machine.callers(&names, programs, &triage.rules.entries.conventions);
        let clash = |(entry, (function, is_for_vendor)): (_, (String, _))| {
            let caller = callers
                .get(&function)
                .cloned()
                .or(logged.contains(&function).then(|| "your code".into()))?;
            Some(Clash { entry, function, caller, is_for_vendor })
        };
        givers.into_iter().filter_map(clash).collect()
    }

    /// What an audit says of such rules.
    pub(super) fn remarks_on_calls(
        &self,
        testbed: &Testbed<'_>,
        triage: &Triage<'_>,
    ) -> Vec<Remark> {
        let records = testbed.items.iter().flat_map(|item| item.finding.records());
        let frames =
            records.flat_map(|record| &record.stacks).flat_map(|stack| stack.frames.iter());
        let modules = frames
            .filter(|it| it.owner != Owner::Vendor)
            .filter_map(|it| it.symbol.module.as_deref());
        let programs: BTreeSet<_> =
            modules.filter(|it| !is_library(it)).map(PathBuf::from).collect();
        let remark = |Clash { entry, function, caller, is_for_vendor }: Clash<'_>| {
            let severity = if is_for_vendor { Severity::Error } else { Severity::Warning };
            severity.at(
                entry.line,
                format!(
                    "`{}` also hides what your code forgets from {function}, which {caller} calls",
                    entry.rule
                ),
            )
        };
        self.clashes(&testbed.called(), &Vec::from_iter(programs), triage)
            .into_iter()
            .map(remark)
            .collect()
    }

    /// Objects, in the `report` of a run under this file, to each rule on a function that one of its
    /// programs calls and that can hand it something. A rule for a vendor's leak gives a finding.
    pub fn object_to_calls(&self, report: &mut Report, triage: &Triage<'_>) {
        let triage = &triage.for_run(Environment::of_process());
        let programs = report.checked.iter().flat_map(|checked| &checked.programs);
        let programs = Vec::from_iter(programs.map(|program| PathBuf::from(&program.path)));
        let mut objections = Report::default();
        for Clash { entry, function, caller, is_for_vendor } in
            self.clashes(&BTreeSet::new(), &programs, triage)
        {
            let place = format!("{}:{}", self.name(), entry.line);
            let inspection =
                Inspection::new("run-rule-hides-handle", &entry.rule).with("place", &place);
            let inspection = inspection.with("function", &function).with("caller", &caller);
            let finding = inspection
                .because(Basis::Binary, format!("{caller} calls {function}."))
                .finding(triage.rules);
            match is_for_vendor {
                true => objections.findings.push(finding),
                false => objections.problems.push(Problem::note(place, finding.reason)),
            }
        }
        *report = Report::merge([std::mem::take(report), objections]);
    }
}
