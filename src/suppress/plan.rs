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
    /// Rules that were passed over.
    pub(crate) withheld: BTreeMap<Rule, Objection>,
}

/// Why a rule is not written.
#[derive(Clone)]
pub(crate) enum Objection {
    /// It would hide the finding with this id, which must stay.
    Hides(String),
    /// The project calls this function or library, which can hand it something to release.
    Called(String),
}

/// A rule to add, and what it is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Addition {
    pub(super) purposes: BTreeSet<Purpose>,
    pub(super) reach: Reach,
    pub(crate) rule: Rule,
    /// The function or library that it names, if that could hand the project something.
    pub(super) giver: Option<String>,
}

/// Why a rule is there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Vendor { name: String, kind: String, rests_on_name: bool },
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
        Self::Vendor {
            name: name.to_owned(),
            kind: kind.clone(),
            rests_on_name: item.finding.rests_on_name(),
        }
    }
}

/// What one candidate would do to the testbed.
struct Trial {
    /// The cases that it hides and that still need a rule.
    hides: Vec<usize>,
    objection: Option<Objection>,
    giver: Option<String>,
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
            let mut safe = usable().filter(|(_, trial)| trial.objection.is_none());
            // Of several one-time functions, take the one that hides most, then the innermost.
            let choice = match safe.next() {
                Some(first) if first.0.reach == Reach::OneTime => std::iter::once(first)
                    .chain(safe.filter(|(candidate, _)| candidate.reach == Reach::OneTime))
                    .min_by_key(|(_, trial)| Reverse(trial.hides.len())),
                first => first,
            };
            chosen.extend(choice.map(|(candidate, _)| &candidate.rule));
            // That the project calls a function is worth a word only when no other rule will do.
            let is_news = |it: &Objection| choice.is_none() || matches!(it, Objection::Hides(_));
            let passed_over =
                usable().map_while(|(it, trial)| Some((it.rule.clone(), trial.objection.clone()?)));
            plan.withheld.extend(passed_over.filter(|(_, objection)| is_news(objection)));
        }

        let mut chosen: Vec<(&Rule, &Trial)> =
            chosen.into_iter().map(|rule| (rule, &trials[rule])).collect();
        chosen.sort_by_key(|(_, trial)| (Reverse(trial.reach), trial.hides.len()));
        let hides: Vec<_> = chosen.iter().map(|(_, trial)| trial.hides.clone()).collect();
        for ((rule, trial), _) in chosen.into_iter().zip(spare(&hides)).filter(|(_, spare)| !spare)
        {
            let items: BTreeSet<_> =
                trial.hides.iter().map(|&c| testbed.cases[c].finding).collect();
            let purposes = items.iter().map(|&item| Purpose::of(&testbed.items[item])).collect();
            plan.additions.push(Addition {
                purposes,
                reach: trial.reach,
                rule: rule.clone(),
                giver: trial.giver.clone(),
            });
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
fn try_candidates<'c>(
    testbed: &Testbed<'_>,
    open: &'c BTreeMap<usize, Vec<Candidate>>,
) -> HashMap<&'c Rule, Trial> {
    let mut best: HashMap<&Rule, &Candidate> = HashMap::default();
    for candidate in open.values().flatten() {
        let known = best.entry(&candidate.rule).or_insert(candidate);
        *known = std::cmp::min_by_key(*known, candidate, |it| (it.reach, it.giver.is_some()));
    }
    let rules: Vec<&Rule> =
        best.keys().copied().filter(|rule| rule.matches_most_stacks().is_none()).collect();
    let called = testbed.called();
    let trial = |rule: &Rule, hits: Vec<Hit>| {
        let Candidate { reach, giver, .. } = best[rule].clone();
        let victim =
            hits.iter().find(|h| testbed.must_stay(h)).map(|h| testbed.item_of(h.case).finding);
        let is_called = giver.clone().filter(|giver| called.contains(giver)).map(Objection::Called);
        Trial {
            objection: victim.map(|finding| Objection::Hides(finding.id.clone())).or(is_called),
            hides: hits
                .iter()
                .filter(|h| h.sure && open.contains_key(&h.case))
                .map(|h| h.case)
                .collect(),
            giver,
            reach,
        }
    };
    rules.iter().zip(testbed.hits(&rules)).map(|(&rule, hits)| (rule, trial(rule, hits))).collect()
}
