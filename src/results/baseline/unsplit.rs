//! Excuses what a result of the first release held. That kept the stacks of one report for each
//! location, so the routes of its other reports, and their causes, are unknown.

use foldhash::{HashMap, HashSet};

use super::pairing::Pairing;
use crate::model::{Finding, Report, Verdict};
use crate::results::identity::{fingerprint, key};

/// The position of the entry that knows a finding, if one does, and why it does or does not.
pub(super) type Standing = (Option<usize>, String);

/// Takes the findings at a location for known, if together they are no more than `saved` had there.
/// It gives the entries that have excused some.
pub(super) fn excuse(
    saved: &Report,
    findings: &[Finding],
    pairing: &Pairing<'_>,
    standings: &mut [Standing],
) -> HashSet<usize> {
    let mut paired: HashMap<usize, usize> = HashMap::default();
    for (route, partner) in pairing.new.iter().zip(&pairing.partners) {
        paired.extend(partner.as_ref().map(|&(old, _)| (route.finding, pairing.old[old].finding)));
    }
    let has_route: HashSet<_> = pairing.new.iter().map(|route| route.finding).collect();
    let namesakes: HashMap<_, _> =
        saved.findings.iter().map(|it| &*it.fingerprint).zip(0..).collect();
    let mut locations: indexmap::IndexMap<_, Vec<usize>> = indexmap::IndexMap::new();
    for (at, finding) in findings.iter().enumerate().filter(|(at, _)| has_route.contains(at)) {
        locations.entry((key(finding), &finding.location.file)).or_default().push(at);
    }

    let mut taken = HashSet::default();
    locations.retain(|_, here| here.iter().any(|&at| standings[at].0.is_none()));
    for here in locations.values() {
        let names = here.iter().filter_map(|&at| namesakes.get(&*findings[at].fingerprint));
        let base = namesakes.get(&*fingerprint(&findings[here[0]])).filter(|_| here.len() > 1);
        let mut entries = here
            .iter()
            .filter_map(|at| paired.get(at))
            .chain(names.chain(base).filter(|&it| !taken.contains(it)));
        let had_them = |&&entry: &&usize| {
            had_as_much(&saved.findings[entry], here.iter().map(|&at| &findings[at]))
        };
        let Some(&entry) = entries.next().filter(had_them) else { continue };
        taken.insert(entry);
        for &at in here {
            if standings[at].0.is_none() {
                standings[at] =
                    (Some(entry), "The baseline has it as often, in the same tests.".to_owned());
            }
        }
    }
    taken
}

fn had_as_much<'f>(was: &Finding, mut now: impl Iterator<Item = &'f Finding> + Clone) -> bool {
    let shown = was.leaked.map_or(1, |_| was.stacks.len() as u64);
    let blocks = |finding: &Finding| finding.leaked.map_or(0, |leaked| leaked.blocks);
    // One leak report shows all the leaks of a location, and counts for each.
    let counts = now.clone().map(|finding| finding.count);
    let count = if was.leaked.is_some() { counts.max().unwrap_or(0) } else { counts.sum() };
    was.records.is_none()
        && was.leaked.map_or(was.count, |leaked| leaked.records) > shown
        && count <= was.count
        && now.clone().map(blocks).sum::<u64>() <= blocks(was)
        && now.all(|it| {
            it.tests.is_subset(&was.tests)
                && (!it.is_partial() || it.verdict == Verdict::VendorLeak)
        })
}
