//! Marks each finding as new or known, and says why.

use foldhash::{HashMap, HashSet};

use super::file::{Baseline, Entry, is_report};
use super::likeness::Comparer;
use super::pairing::{Item, Pairing};
use super::recheck::Recheck;
use super::route::{Call, Route};
use super::unsplit::{self, Standing};
use crate::evidence::Evidence;
use crate::knowledge::SAMENESS;
use crate::model::{Finding, Novelty, Report, Verdict};
use crate::results::identity::fingerprint;

impl Report {
    /// Marks each finding as new or known, and lists those of `baseline` that are gone.
    ///
    /// [`Triage::compare`](crate::Triage::compare) also reads the sources, and so can tell a
    /// renamed function from another.
    pub fn compare(&mut self, baseline: &Report) {
        Baseline::whole(baseline.clone()).apply(self, None);
    }
}

impl Baseline {
    /// Marks the findings of `report`, and returns this baseline without what is gone.
    pub(crate) fn apply(&self, report: &mut Report, sources: Option<&mut dyn Evidence>) -> Self {
        let routes: Vec<_> = report.findings.iter().map(Route::all_of).collect();
        let old = self.entries.iter().map(|it| (&it.routes, &*it.kind, it.verdict));
        let new =
            report.findings.iter().zip(&routes).map(|(it, routes)| (routes, &*it.kind, it.verdict));
        let pairing = Pairing::new(items(old), items(new), &mut Comparer(sources));

        let mut judge = Judge::new(self, &pairing);
        let mut first = 0;
        let standings = report.findings.iter().zip(&routes).map(|(finding, routes)| {
            first += routes.len();
            judge.standing(finding, first - routes.len()..first)
        });
        let mut standings: Vec<_> = standings.collect();
        if let Some(saved) = &self.saved {
            judge.taken.extend(unsplit::excuse(saved, &report.findings, &pairing, &mut standings));
        }
        let (taken, mut is_met) = (judge.taken, pairing.takers.iter().map(|it| !it.is_empty()));

        let (recheck, mut kept) = (Recheck::of(report), self.clone());
        let (mut gone, mut unchecked, mut stays) = (Vec::new(), Vec::new(), Vec::new());
        for (position, entry) in kept.entries.iter_mut().enumerate() {
            let met: Vec<_> = is_met.by_ref().take(entry.routes.len()).collect();
            let (is_there, doubt) =
                (met.contains(&true) || taken.contains(&position), recheck.doubt(entry));
            stays.push(is_there || doubt.is_some());
            if doubt.is_none() && met.contains(&true) {
                keep(&mut entry.routes, &met);
            } else if !is_there {
                let list = if doubt.is_some() { &mut unchecked } else { &mut gone };
                list.push(absent(self.finding(position), doubt));
            }
        }
        keep(&mut kept.entries, &stays);
        kept.saved.iter_mut().for_each(|saved| keep(&mut saved.findings, &stays));
        (report.gone, report.unchecked) = (gone, unchecked);
        self.mark(&mut report.findings, standings);
        kept
    }

    /// A known finding takes the baseline's fingerprint, and no new one keeps any of those.
    fn mark(&self, findings: &mut [Finding], standings: Vec<Standing>) {
        let mut used: HashSet<_> = self.entries.iter().map(|it| it.fingerprint.clone()).collect();
        let (mut inherited, mut ordinals) = (HashSet::default(), HashMap::default());
        for (finding, (entry, reason)) in findings.iter_mut().zip(standings) {
            finding.baseline = Some(if entry.is_some() { Novelty::Known } else { Novelty::New });
            finding.baseline_reason = Some(reason);
            if let Some(entry) = entry.filter(|&entry| inherited.insert(entry)) {
                finding.fingerprint.clone_from(&self.entries[entry].fingerprint);
                continue;
            }
            while !used.insert(finding.fingerprint.clone()) {
                let base = fingerprint(finding);
                let ordinal: &mut u32 = ordinals.entry(base.clone()).or_insert(1);
                *ordinal += 1;
                finding.fingerprint = format!("{base}-{ordinal}");
            }
        }
    }
}

fn items<'a>(findings: impl Iterator<Item = (&'a Vec<Route>, &'a str, Verdict)>) -> Vec<Item<'a>> {
    let of_one = |(at, (routes, kind, verdict)): (usize, (&'a Vec<Route>, &'a str, Verdict))| {
        routes.iter().map(move |route| Item::new(route, at, kind, verdict))
    };
    findings.enumerate().flat_map(of_one).collect()
}

fn keep<T>(all: &mut Vec<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    all.retain(|_| wanted.next() == Some(&true));
}

fn absent(mut finding: Finding, doubt: Option<String>) -> Finding {
    // The rest of its group may still be there.
    finding.diagnosis.iter_mut().for_each(|diagnosis| diagnosis.group.clone_from(&finding.id));
    let novelty = if doubt.is_some() { Novelty::Unchecked } else { Novelty::Gone };
    let reason = doubt.unwrap_or_else(|| "What showed it ran again, and no longer does.".into());
    Finding { baseline: Some(novelty), baseline_reason: Some(reason), ..finding }
}

struct Judge<'a> {
    pairing: &'a Pairing<'a>,
    /// The entries without a route, by their fingerprint without its ordinal.
    placeless: HashMap<&'a str, Vec<usize>>,
    /// The entries that have excused a finding without a route in common.
    taken: HashSet<usize>,
    /// A route of the baseline for each family of kinds and innermost call.
    nearest: HashMap<((&'a str, bool), &'a str), &'a Route>,
}

impl<'a> Judge<'a> {
    fn new(baseline: &'a Baseline, pairing: &'a Pairing<'a>) -> Self {
        let mut placeless: HashMap<_, Vec<_>> = HashMap::default();
        for (at, Entry { routes, fingerprint, .. }) in baseline.entries.iter().enumerate().rev() {
            let base = fingerprint.split('-').next().unwrap_or(fingerprint);
            placeless.entry(base).or_default().extend(routes.is_empty().then_some(at));
        }
        let nearest =
            pairing.old.iter().map(|it| ((it.family(), it.route.calls()[0].name()), it.route));
        Self { pairing, placeless, taken: HashSet::default(), nearest: nearest.collect() }
    }

    /// How `finding` stands, whose `routes` are at these positions among the new ones.
    fn standing(&mut self, finding: &Finding, routes: std::ops::Range<usize>) -> Standing {
        let new = |reason: &str| (None, reason.to_owned());
        if finding.is_unmet_requirement() {
            return new("No baseline excuses a run that a required sanitizer did not check.");
        } else if finding.is_partial() && finding.verdict != Verdict::VendorLeak {
            return new("Its leak report is not whole, so a new leak may be missing from the log.");
        } else if routes.is_empty() && is_report(finding) {
            return new("Its report shows no place, so it cannot be told from a new bug.");
        } else if routes.is_empty() {
            let entry = self.placeless.get_mut(&*fingerprint(finding)).and_then(Vec::pop);
            self.taken.extend(entry);
            let has = if entry.is_some() { "has" } else { "lacks" };
            return (entry, format!("The baseline {has} its fingerprint."));
        }

        let Pairing { old, partners, .. } = self.pairing;
        let paired = || routes.clone().filter_map(|at| partners[at].as_ref());
        let entry = paired().next().map(|&(at, _)| old[at].finding);
        if let Some(reason) = routes.clone().find_map(|at| self.news(at, finding)) {
            return (None, reason);
        }
        let by = match paired().any(|(_, likeness)| likeness.unsure) {
            true => "the same calls and sizes",
            false if finding.verdict == Verdict::VendorLeak => "the same library",
            false => "the same calls and statements",
        };
        let renames = paired().flat_map(|(_, likeness)| &likeness.renames);
        let renames: std::collections::BTreeSet<_> = renames.collect();
        let renames = renames.iter().take(3).map(|(was, is)| format!(" {was} is now {is}."));
        (entry, format!("The baseline has it with {by}.{}", renames.collect::<String>()))
    }

    /// What is new about the route at this position, if anything.
    fn news(&self, at: usize, finding: &Finding) -> Option<String> {
        let Pairing { old, new, partners, .. } = self.pairing;
        let (route, kind) = (new[at].route, &finding.kind);
        let Some((partner, likeness)) = &partners[at] else {
            let top = route.calls()[0].name();
            return Some(match self.nearest.get(&(new[at].family(), top)) {
                Some(known) => {
                    format!("The baseline has a {kind} in {top}, but {}.", difference(known, route))
                }
                None => format!("The baseline has no {kind} in {top}."),
            });
        };
        let (was, is) = old[*partner].route.lost.zip(route.lost).filter(|_| !likeness.pooled)?;
        // Where calls cannot be told apart, one more block may be another caller's.
        let is_vague = likeness.unsure && (route.cut || !route.calls().iter().all(is_plain));
        let grew =
            SAMENESS.is_many_more(is.blocks, was.blocks) || is_vague && is.blocks > was.blocks;
        let (was, is) = (was.blocks, is.blocks);
        grew.then(|| format!("It loses {is} blocks, where the baseline has {was}."))
    }
}

/// Whether a call is known by its line alone, and so cannot stand for two.
fn is_plain(call: &Call) -> bool {
    !call.has_source && call.line.is_some()
}

/// Where `route` parts from one that is `known`, as the end of a sentence.
fn difference(known: &Route, route: &Route) -> String {
    let verbs = ["from", "of a block from", "of a block freed in", "against an access in"];
    let stacks = known.stacks().into_iter().zip(route.stacks()).zip(verbs);
    let mut parted = stacks.filter_map(|((known, calls), verb)| {
        let verb = if route.lost.is_some() { verbs[0] } else { verb };
        let look = |call: &'_ Call| (call.function.clone(), call.code.clone(), call.nth);
        let differs =
            |&(depth, call): &(usize, &Call)| known.get(depth).map(look) != Some(look(call));
        let (_, call) = calls.iter().enumerate().find(differs)?;
        let code = call.code.as_ref().map(|code| format!(" at `{code}`")).unwrap_or_default();
        Some(format!("not {verb} {}{code}", call.name()))
    });
    parted.next().unwrap_or_else(|| match &route.variable {
        Some(name) if known.variable != route.variable => format!("not of {name}"),
        _ => "not this one".to_owned(),
    })
}
