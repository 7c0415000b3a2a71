//! Compares the runs of a command without and with rules.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::account::{Account, describe};
use super::coverage::{Coverage, Fate};
use super::dialect::Dialect;
use super::rule::Rule;
use super::testbed::{Intent, Item, Policy, Testbed};
use crate::model::{Finding, Owner, Report, Symbol, Tool, Verdict};

/// Why a run says nothing about its rules.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unproven {
    #[error("the command died early with the rules, on {0}")]
    Crashed(String),
    #[error(
        "the run with the rules never used them: it died before the leak check, or its leaks \
         come and go"
    )]
    Unchecked,
    #[error(
        "{rule} had no effect on {finding}. Does the command set {variable} itself, or was it \
         built with -fno-sanitize-recover?"
    )]
    Ignored { rule: String, finding: String, variable: &'static str },
}

/// The runs that lost nothing, starting with the one that had no rules.
pub(crate) struct History {
    policy: Policy,
    runs: Vec<Report>,
}

impl History {
    pub(crate) fn new(policy: Policy, first: Report) -> Self {
        Self { policy, runs: vec![first] }
    }

    pub(crate) fn push(&mut self, run: Report) {
        self.runs.push(run);
    }

    fn latest(&self) -> &Report {
        &self.runs[self.runs.len() - 1]
    }

    fn seen(&self) -> impl Iterator<Item = &Finding> {
        self.runs.iter().flat_map(|run| &run.findings)
    }

    /// Every finding of any run, as it first showed.
    pub(crate) fn testbed(&self) -> Testbed<'_> {
        let mut known = HashSet::default();
        Testbed::new(self.seen().filter(|f| known.insert(&f.id)), &self.policy)
    }

    /// Every finding of any run, as often as it showed.
    pub(crate) fn whole_testbed(&self) -> Testbed<'_> {
        Testbed::new(self.seen(), &self.policy)
    }

    /// What the latest run still shows of the findings to hide, beside all that must stay.
    pub(crate) fn residue(&self) -> Testbed<'_> {
        let staying = self.seen().filter(|finding| self.policy.of(finding) == Intent::Keep);
        Testbed::new(staying.chain(self.wanted(self.latest())), &self.policy)
    }

    fn wanted<'a>(&self, run: &'a Report) -> impl Iterator<Item = &'a Finding> {
        run.findings.iter().filter(|finding| self.policy.of(finding).wants_rule())
    }

    /// Fails unless `run` went as far as the others, and with `rules` in force.
    pub(crate) fn check(&self, run: &Report, rules: &[&Rule]) -> Result<(), Unproven> {
        let dialect = self.policy.dialect;
        let known: HashSet<&String> = self.seen().map(|finding| &finding.id).collect();
        let is_fatal = |finding: &&Finding| {
            let fault =
                matches!(finding.tool, Tool::Asan | Tool::Glibc) && dialect != Dialect::Asan;
            (fault || finding.verdict == Verdict::ToolchainMismatch) && !known.contains(&finding.id)
        };
        if let Some(finding) = run.findings.iter().find(is_fatal) {
            return Err(Unproven::Crashed(describe(finding)));
        }

        let testbed = Testbed::new(&run.findings, &self.policy);
        let coverage = Coverage::new(&testbed, rules);
        let survivor = (0..testbed.cases.len()).find_map(|case| coverage.hider(case));
        if let Some((hit, rule)) =
            survivor.filter(|(h, _)| testbed.item_of(h.case).intent.wants_rule())
        {
            let finding = describe(testbed.item_of(hit.case).finding);
            let (rule, variable) = (rule.to_string(), dialect.variable());
            return Err(Unproven::Ignored { rule, finding, variable });
        }

        // A process that is killed reports no leak either. Only one that was checked lists rules.
        let expected = self.whole_testbed().hits(rules).iter().flatten().any(|hit| hit.sure);
        let listed = rules.iter().any(|rule| run.suppressions_used.contains(&rule.template));
        if dialect == Dialect::Lsan && expected && !listed {
            return Err(Unproven::Unchecked);
        }
        Ok(())
    }

    /// A finding that must stay and that `run` lacks in whole or in part, described.
    pub(crate) fn lost(&self, run: &Report) -> Option<String> {
        let staying = |finding: &&Finding| self.policy.of(finding) == Intent::Keep;
        let present = || run.findings.iter().filter(staying);
        let ids: HashSet<&String> = present().map(|f| &f.id).collect();
        let marks: HashSet<_> = present().flat_map(marks_of).collect();
        // No rule of this file can hide what another tool prints.
        let mut at_risk =
            self.seen().filter(staying).filter(|f| f.tool == self.policy.dialect.tool());
        let lost = at_risk.find(|finding| match marks_of(finding) {
            own if own.is_empty() => !ids.contains(&finding.id),
            own => own.iter().any(|mark| !marks.contains(mark)),
        });
        lost.map(describe)
    }

    /// The fates as the latest run shows them, and whether all that should go is gone.
    pub(crate) fn account(&self, rules: &[&Rule]) -> (Account, bool) {
        let (testbed, latest) = (self.testbed(), self.latest());
        let coverage = Coverage::new(&testbed, rules);
        let present: HashSet<&String> = latest.findings.iter().map(|f| &f.id).collect();
        let mut listed = rules.to_vec();
        listed.retain(|rule| latest.suppressions_used.contains(&rule.template));
        let confirmed = Coverage::new(&testbed, &listed);
        let never_listed = |item: &Item<'_>| {
            let matched = |by: &Coverage<'_>| by.left(item).len() < item.cases.len();
            testbed.dialect == Dialect::Lsan && matched(&coverage) && !matched(&confirmed)
        };
        let fate = |item: &Item<'_>| match item.intent {
            _ if present.contains(&item.finding.id) => (Fate::Kept, None),
            Intent::Keep if item.finding.tool == testbed.dialect.tool() => (Fate::Kept, None),
            Intent::Keep => (Fate::Kept, Some("it did not show in every run".to_owned())),
            _ if never_listed(item) => {
                (Fate::CannotTell, Some("it is gone, but its rules were not used".to_owned()))
            }
            _ => (Fate::Hidden, None),
        };
        let fates: Vec<_> = testbed.items.iter().map(|item| (item, fate(item))).collect();
        let gone =
            fates.iter().all(|(i, (fate, _))| !i.intent.wants_rule() || *fate == Fate::Hidden);
        let mut account = Account::of(fates.into_iter().map(|(item, fate)| (item.finding, fate)));
        let residue = Testbed::new(&latest.findings, &self.policy);
        account.explain_leftovers(&Coverage::new(&residue, rules));
        (account, gone)
    }
}

/// The places in the project where the records of `finding` arise. They outlast the changes of
/// grouping that follow when other leaks are hidden, as an id may not.
fn marks_of(finding: &Finding) -> BTreeSet<(&str, &Symbol)> {
    let stacks = finding.records().iter().filter_map(|record| record.stacks.first());
    let own = stacks.filter_map(|stack| stack.frames.iter().find(|f| f.owner == Owner::Project));
    own.map(|frame| (&*finding.kind, frame.printed())).collect()
}
