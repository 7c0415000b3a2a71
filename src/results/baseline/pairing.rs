//! Finds for each of today's routes its partner in the baseline, in time that grows with their number.

use foldhash::{HashMap, HashSet};

use super::likeness::{Comparer, Likeness};
use super::route::Route;
use crate::knowledge::SAMENESS;
use crate::model::{Amount, Verdict};
use crate::names::{file_name, is_name, tokens};
use crate::results::identity::stable_kind;

/// A route is compared with at most this many neighbours in the code that share a key with it.
const MAX_COMPARED: usize = 32;

/// A route, and its finding.
pub(super) struct Item<'a> {
    pub(super) route: &'a Route,
    /// The position of its finding.
    pub(super) finding: usize,
    kind: &'a str,
    /// A vendor's leak that a baseline knows must never excuse a leak of the project.
    is_vendors: bool,
}

impl<'a> Item<'a> {
    pub(super) fn new(route: &'a Route, finding: usize, kind: &'a str, verdict: Verdict) -> Self {
        Self { route, finding, kind: stable_kind(kind), is_vendors: verdict == Verdict::VendorLeak }
    }

    pub(super) fn family(&self) -> (&'a str, bool) {
        (SAMENESS.family(self.kind), self.is_vendors)
    }
}

pub(super) struct Pairing<'a> {
    pub(super) old: Vec<Item<'a>>,
    pub(super) new: Vec<Item<'a>>,
    /// For each new route, the position of the old one that it is.
    pub(super) partners: Vec<Option<(usize, Likeness)>>,
    /// For each old route, the new ones that have it as their partner.
    pub(super) takers: Vec<Vec<usize>>,
}

impl<'a> Pairing<'a> {
    pub(super) fn new(old: Vec<Item<'a>>, new: Vec<Item<'a>>, comparer: &mut Comparer<'_>) -> Self {
        let partners = new.iter().map(|_| None).collect();
        let mut pairing = Self { partners, takers: vec![Vec::new(); old.len()], old, new };
        // The surest first, so that each later round has fewer routes to compare.
        pairing.pair_by(|route| vec![whole(route)], false, comparer);
        pairing.pair_by(|route| vec![all_functions(route)], false, comparer);
        pairing.pair_by(features, false, comparer);
        pairing.pair_by(features, true, comparer);
        pairing.pool_leaks(comparer);
        pairing
    }

    /// Pairs routes that share a key. An old route has one partner, unless it may be `shared` by
    /// another report of the very same bug.
    fn pair_by(
        &mut self,
        keys: fn(&Route) -> Vec<String>,
        shared: bool,
        comparer: &mut Comparer<'_>,
    ) {
        let new = (0..self.new.len()).filter(|&new| self.partners[new].is_none());
        let old = (0..self.old.len()).filter(|&old| shared || self.takers[old].is_empty());
        let candidates = self.candidates(old, new, keys);
        let judged = candidates.into_iter().filter_map(|(old, new, distance)| {
            let (was, is) = (&self.old[old], &self.new[new]);
            (shared || was.kind == is.kind).then_some(())?;
            Some((comparer.likeness(was.route, is.route)?, distance, old, new))
        });
        let mut judged: Vec<_> = judged.collect();
        judged.sort_unstable();
        for (likeness, _, old, new) in judged {
            let is_free =
                self.takers[old].iter().all(|&taker| shared && self.are_one(taker, new, comparer));
            if is_free && self.partners[new].is_none() {
                self.takers[old].push(new);
                self.partners[new] = Some((old, likeness));
            }
        }
    }

    /// Where a compiler or the unwinder loses a line or a frame, leaks that were apart fall together,
    /// or the reverse. A finding's leaks are then known if, all together, they lose exactly what
    /// the old ones do that they could be.
    fn pool_leaks(&mut self, comparer: &mut Comparer<'_>) {
        let is_settled = |new: usize| {
            let old = self.partners[new].as_ref().map(|&(old, _)| self.old[old].route.lost);
            self.new[new].route.lost.is_none() || old >= Some(self.new[new].route.lost)
        };
        let open = (0..self.new.len()).filter(|&new| !is_settled(new));
        let open: HashSet<_> = open.map(|new| self.new[new].finding).collect();
        let new =
            Vec::from_iter((0..self.new.len()).filter(|&it| open.contains(&self.new[it].finding)));
        let mut fits: HashMap<usize, Vec<_>> = HashMap::default();
        for (old, new, _) in self.candidates(0..self.old.len(), new.iter().copied(), features) {
            let is_ours = |&taker: &usize| self.new[taker].finding == self.new[new].finding;
            let sizeless = Route { lost: None, ..self.new[new].route.clone() };
            let is_free = self.takers[old].iter().all(is_ours);
            let likeness =
                is_free.then(|| comparer.likeness(self.old[old].route, &sizeless)).flatten();
            fits.entry(new).or_default().extend(likeness.map(|likeness| (old, likeness)));
        }
        let findings =
            Vec::from_iter(new.chunk_by(|&a, &b| self.new[a].finding == self.new[b].finding));
        for routes in findings {
            let take = |new| fits.remove(new).filter(|fits| !fits.is_empty());
            let Some(fits) = routes.iter().map(take).collect::<Option<Vec<_>>>() else { continue };
            let old: HashSet<_> = fits.iter().flatten().map(|&(old, _)| old).collect();
            let is_ours =
                |&old: &usize| self.takers[old].iter().all(|taker| routes.contains(taker));
            let was = old.iter().filter_map(|&old| self.old[old].route.lost).reduce(Amount::plus);
            let is = routes.iter().filter_map(|&new| self.new[new].route.lost).reduce(Amount::plus);
            if was == is && old.iter().all(is_ours) {
                old.into_iter().for_each(|old| self.takers[old].push(routes[0]));
                for (&new, mut fits) in routes.iter().zip(fits) {
                    let (old, mut likeness) = fits.swap_remove(0);
                    (likeness.unsure, likeness.pooled) = (true, true);
                    self.partners[new] = Some((old, likeness));
                }
            }
        }
    }

    /// The pairs of an old and a new route that share a key, and how near each other they are.
    fn candidates(
        &self,
        old: impl Iterator<Item = usize>,
        new: impl Iterator<Item = usize>,
        keys: fn(&Route) -> Vec<String>,
    ) -> Vec<(usize, usize, usize)> {
        let mut groups: HashMap<_, [Vec<usize>; 2]> = HashMap::default();
        for new in new {
            for key in keys(self.new[new].route) {
                groups.entry((self.new[new].family(), key)).or_default()[1].push(new);
            }
        }
        for old in old.take(if groups.is_empty() { 0 } else { usize::MAX }) {
            for key in keys(self.old[old].route) {
                groups.entry((self.old[old].family(), key)).and_modify(|[all, _]| all.push(old));
            }
        }
        let mut pairs = Vec::from_iter(groups.into_values().flat_map(|it| self.neighbours(it)));
        pairs.sort_unstable();
        pairs.dedup_by_key(|&mut (old, new, _)| (old, new));
        pairs
    }

    /// The pairs of a group that are near each other in the order of the code, and how near.
    fn neighbours(&self, [mut old, mut new]: [Vec<usize>; 2]) -> Vec<(usize, usize, usize)> {
        let place =
            |item: &Item<'a>| (item.route.calls()[0].file.as_deref(), item.route.calls()[0].line);
        old.sort_by_key(|&at| place(&self.old[at]));
        new.sort_by_key(|&at| place(&self.new[at]));
        let near = |(rank, &at): (usize, &usize)| {
            let middle = rank * old.len() / new.len();
            let from =
                middle.saturating_sub(MAX_COMPARED / 2).min(old.len().saturating_sub(MAX_COMPARED));
            let window = old.iter().enumerate().skip(from).take(MAX_COMPARED);
            window.map(move |(other, &old)| (old, at, rank.abs_diff(other)))
        };
        new.iter().enumerate().flat_map(near).collect()
    }

    /// Whether two of today's routes show one bug: to two sanitizers, or with and without symbols.
    fn are_one(&self, a: usize, b: usize, comparer: &mut Comparer<'_>) -> bool {
        let (a, b) = (&self.new[a], &self.new[b]);
        let is_as_it_was = |it: Likeness| it.shift == 0 && it.renames.is_empty();
        a.route.lost.is_none() && comparer.likeness(a.route, b.route).is_some_and(is_as_it_was)
    }
}

fn whole(route: &Route) -> String {
    format!("{:?}", Route { lost: None, ..route.to_store() })
}

fn all_functions(route: &Route) -> String {
    let calls = route.stacks().into_iter().flatten();
    calls.map(|call| call.name()).collect::<Vec<_>>().join(" ")
}

/// Each of the things that an edit may have left alone.
fn features(route: &Route) -> Vec<String> {
    let shape = |code: &str| tokens(code).map(|it| it.0).filter(|it| !is_name(it)).collect();
    let mut keys = vec![String::new()];
    for call in route.calls().iter().take(3) {
        keys.extend([&call.function, &call.binary, &call.library].into_iter().flatten().cloned());
        keys.extend(call.file.as_deref().map(|file| file_name(file).to_owned()));
        keys.extend(call.code.as_deref().map(shape));
    }
    keys.sort();
    keys.dedup();
    keys
}
