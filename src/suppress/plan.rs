//! Chooses a small set of narrow rules that hides what should go and matches nothing that must stay.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::candidate::{Candidate, candidates};
use super::rule::{Reach, Rule};
use super::testbed::{Hit, Intent, Item, Testbed, spare};
use crate::model::Finding;

/// The rules to add to a file.
#[derive(Default)]
pub(crate) struct Plan {
    /// In the order in which they are written.
    pub(crate) additions: Vec<Addition>,
    /// Rules that were passed over, each with a finding that it would hide and that must stay.
    pub(crate) withheld: BTreeMap<Rule, String>,
}

/// A rule to add, and what it is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Addition {
    pub(super) purposes: BTreeSet<Purpose>,
    pub(super) reach: Reach,
    pub(crate) rule: Rule,
}

/// Why a rule is there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Vendor { name: String, kind: String },
    Included { fingerprint: String, what: String },
}

impl Purpose {
    fn of(item: &Item<'_>) -> Self {
        let Finding { vendor, kind, fingerprint, verdict, location, .. } = item.finding;
        if item.intent == Intent::Include {
            let place = location.function.as_ref().or(location.file.as_ref());
            let place = place.map(|place| format!(" in {place}")).unwrap_or_default();
            let what = format!("{verdict}, {kind}{place}");
            return Self::Included { fingerprint: fingerprint.clone(), what };
        }
        let name = vendor.as_ref().map_or("Third-party code", |vendor| &vendor.name);
        Self::Vendor { name: name.to_owned(), kind: kind.clone() }
    }
}

/// What one candidate would do to the testbed.
struct Trial<'a> {
    /// The cases that it hides and that still need a rule.
    hides: Vec<usize>,
    /// A finding that it matches and that must stay.
    victim: Option<&'a Finding>,
    reach: Reach,
}

impl Plan {
    /// Plans rules for the cases that should go, except those that a `settled` rule matches.
    pub(crate) fn new(testbed: &Testbed<'_>, settled: &[&Rule]) -> Self {
        let open = open_cases(testbed, settled);
        let trials = try_candidates(testbed, &open);
        let mut plan = Self::default();
        let mut chosen = BTreeSet::new();
        for (case, candidates) in &open {
            let usable = || {
                let tried = candidates.iter().filter_map(|c| Some((c, trials.get(&c.rule)?)));
                tried.filter(|(_, trial)| trial.hides.binary_search(case).is_ok())
            };
            let mut safe = usable().filter(|(_, trial)| trial.victim.is_none());
            // Of several one-time functions, take the one that hides most, then the innermost.
            let choice = match safe.next() {
                Some(first) if first.0.reach == Reach::OneTime => std::iter::once(first)
                    .chain(safe.filter(|(candidate, _)| candidate.reach == Reach::OneTime))
                    .min_by_key(|(_, trial)| Reverse(trial.hides.len())),
                first => first,
            };
            chosen.extend(choice.map(|(candidate, _)| &candidate.rule));
            for (candidate, victim) in usable().map_while(|(c, trial)| Some((c, trial.victim?))) {
                plan.withheld.insert(candidate.rule.clone(), victim.id.clone());
            }
        }

        let mut chosen: Vec<(&Rule, &Trial<'_>)> =
            chosen.into_iter().map(|rule| (rule, &trials[rule])).collect();
        chosen.sort_by_key(|(_, trial)| (Reverse(trial.reach), trial.hides.len()));
        let hides: Vec<_> = chosen.iter().map(|(_, trial)| trial.hides.clone()).collect();
        for ((rule, trial), _) in chosen.into_iter().zip(spare(&hides)).filter(|(_, spare)| !spare)
        {
            let items: BTreeSet<_> =
                trial.hides.iter().map(|&c| testbed.cases[c].finding).collect();
            let purposes = items.iter().map(|&item| Purpose::of(&testbed.items[item])).collect();
            plan.additions.push(Addition { purposes, reach: trial.reach, rule: rule.clone() });
        }
        plan.additions.sort();
        plan
    }

    pub(crate) fn rules(&self) -> Vec<&Rule> {
        self.additions.iter().map(|addition| &addition.rule).collect()
    }
}

/// The cases that still need a rule, each with its candidates.
fn open_cases(testbed: &Testbed<'_>, settled: &[&Rule]) -> BTreeMap<usize, Vec<Candidate>> {
    let hits = testbed.hits(settled).into_iter().flatten();
    let done: BTreeSet<usize> = hits.filter(|hit| hit.sure).map(|hit| hit.case).collect();
    let mut open = BTreeMap::new();
    for item in testbed.items.iter().filter(|item| item.intent.wants_rule()) {
        let has_direct = testbed.cases[item.cases.clone()].iter().any(|c| !c.record.indirect);
        for position in item.cases.clone().filter(|position| !done.contains(position)) {
            let case = &testbed.cases[position];
            let included = item.intent == Intent::Include;
            let mut candidates = candidates(case, item.finding, included, testbed.dialect);
            // A block goes with the one that points to it, and its own stack may be that of any
            // object of the library. Only GCC 11 needs a rule for it, so that must be harmless.
            if case.record.indirect && has_direct {
                candidates.retain(|candidate| candidate.reach == Reach::OneTime);
            }
            open.insert(position, candidates);
        }
    }
    open
}

/// Tries each distinct candidate on every case. Those that match most stacks are left out.
fn try_candidates<'c, 'e>(
    testbed: &Testbed<'e>,
    open: &'c BTreeMap<usize, Vec<Candidate>>,
) -> HashMap<&'c Rule, Trial<'e>> {
    let mut reaches: HashMap<&Rule, Reach> = HashMap::default();
    for Candidate { rule, reach } in open.values().flatten() {
        reaches.entry(rule).and_modify(|known| *known = (*known).min(*reach)).or_insert(*reach);
    }
    let rules: Vec<&Rule> =
        reaches.keys().copied().filter(|rule| rule.matches_most_stacks().is_none()).collect();
    let trial = |rule: &Rule, hits: Vec<Hit>| Trial {
        victim: hits.iter().find(|h| testbed.must_stay(h)).map(|h| testbed.item_of(h.case).finding),
        hides: hits
            .iter()
            .filter(|h| h.sure && open.contains_key(&h.case))
            .map(|h| h.case)
            .collect(),
        reach: reaches[rule],
    };
    rules.iter().zip(testbed.hits(&rules)).map(|(&rule, hits)| (rule, trial(rule, hits))).collect()
}
