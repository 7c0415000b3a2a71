//! Tells new findings from those that a baseline knows.

use foldhash::{HashMap, HashSet};

use super::identity::{fingerprint, stable_kind};
use crate::model::{Finding, Novelty, Owner, Report, Trace};
use crate::names::{base_name, qualified_name, same_tail};

/// Findings that share a fingerprint are compared with at most this many neighbours in the code.
const MAX_COMPARED: usize = 64;

impl Report {
    /// Marks each finding as new or known, and lists those of `baseline` that are gone.
    ///
    /// Each finding of the baseline excuses at most one here, so a second bug in a function
    /// that already has one is new. A known finding takes the baseline's fingerprint.
    pub fn compare(&mut self, baseline: &Report) {
        let mut pairing = Pairing {
            old: &baseline.findings,
            new: &self.findings,
            partner: vec![None; self.findings.len()],
            taken: vec![false; baseline.findings.len()],
        };
        pairing.pair_by(|finding| Some(fingerprint(finding)), |_, _| true);
        // One of the two builds lacked source lines.
        let function = |f: &Finding| {
            Some(format!("{} {}", stable_kind(f), base_name(f.location.function.as_ref()?)))
        };
        pairing.pair_by(function, |a, b| a.location.file.is_some() != b.location.file.is_some());
        // One of the two logs was not symbolized, but both ran the same binary.
        pairing.pair_by(
            |finding| Some(format!("{} {}", stable_kind(finding), code_address(finding)?)),
            |_, _| true,
        );

        let Pairing { partner, taken, .. } = pairing;
        let gone = baseline.findings.iter().zip(taken).filter(|(_, taken)| !taken);
        self.gone =
            gone.map(|(old, _)| Finding { baseline: Some(Novelty::Gone), ..old.clone() }).collect();
        let mut used: HashSet<_> =
            baseline.findings.iter().map(|old| old.fingerprint.clone()).collect();
        let mut ordinals: HashMap<String, u32> = HashMap::default();
        for (finding, partner) in self.findings.iter_mut().zip(partner) {
            finding.baseline = Some(if partner.is_some() { Novelty::Known } else { Novelty::New });
            if let Some(old) = partner {
                finding.fingerprint.clone_from(&baseline.findings[old].fingerprint);
                continue;
            }
            while !used.insert(finding.fingerprint.clone()) {
                let base = fingerprint(finding);
                let ordinal = ordinals.entry(base.clone()).or_insert(1);
                *ordinal += 1;
                finding.fingerprint = format!("{base}-{ordinal}");
            }
        }
    }
}

struct Pairing<'a> {
    old: &'a [Finding],
    new: &'a [Finding],
    /// For each new finding, the old one that it is.
    partner: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairing<'_> {
    /// Pairs the findings that are still free and have the same `key`, the most alike first.
    fn pair_by(
        &mut self,
        key: impl Fn(&Finding) -> Option<String>,
        may: impl Fn(&Finding, &Finding) -> bool,
    ) {
        let mut groups: HashMap<String, [Vec<usize>; 2]> = HashMap::default();
        let old = (0..self.old.len()).filter(|&i| !self.taken[i]).map(|i| (0, i, &self.old[i]));
        let new = (0..self.new.len())
            .filter(|&i| self.partner[i].is_none())
            .map(|i| (1, i, &self.new[i]));
        for (side, index, finding) in old.chain(new) {
            if let Some(key) = key(finding) {
                groups.entry(key).or_default()[side].push(index);
            }
        }
        for [mut old, mut new] in groups.into_values() {
            old.sort_by_key(|&index| self.old[index].location.line);
            new.sort_by_key(|&index| self.new[index].location.line);
            let (was, is): (Vec<_>, Vec<_>) = (
                old.iter().map(|&index| Traits::of(&self.old[index])).collect(),
                new.iter().map(|&index| Traits::of(&self.new[index])).collect(),
            );
            let mut pairs = Vec::new();
            for (rank, &n) in new.iter().enumerate() {
                let from = (rank * old.len() / new.len()).saturating_sub(MAX_COMPARED / 2);
                for (old_rank, &o) in old.iter().enumerate().skip(from).take(MAX_COMPARED) {
                    let likeness = was[old_rank]
                        .likeness(&is[rank])
                        .filter(|_| may(&self.old[o], &self.new[n]));
                    pairs.extend(likeness.map(|score| (-score, rank.abs_diff(old_rank), o, n)));
                }
            }
            pairs.sort_unstable();
            for (.., old, new) in pairs {
                if !self.taken[old] && self.partner[new].is_none() {
                    (self.taken[old], self.partner[new]) = (true, Some(old));
                }
            }
            // In a huge group the window may have missed partners that are still free.
            if old.len().max(new.len()) > MAX_COMPARED {
                old.retain(|&index| !self.taken[index]);
                new.retain(|&index| self.partner[index].is_none());
                for (old, new) in
                    old.into_iter().zip(new).filter(|&(o, n)| may(&self.old[o], &self.new[n]))
                {
                    (self.taken[old], self.partner[new]) = (true, Some(old));
                }
            }
        }
    }
}

/// The module and offset of the project's frame, where the log had them.
fn code_address(finding: &Finding) -> Option<String> {
    let frame =
        finding.stacks.first()?.frames.iter().find(|frame| frame.owner == Owner::Project)?;
    let symbol = &frame.symbol;
    Some(format!("{}+{}", symbol.build_id.as_deref().or(symbol.module_name())?, symbol.offset?))
}

/// What tells bugs with one fingerprint apart, the weightiest first. Any of it may change.
struct Traits<'a> {
    path: Option<&'a str>,
    details: [Option<String>; 8],
}

impl<'a> Traits<'a> {
    fn of(finding: &'a Finding) -> Self {
        let location = &finding.location;
        let memory = finding.memory.as_ref();
        let block = memory.and_then(|memory| memory.places.first()?.block());
        let own = |stack: &'a Trace| stack.frames.iter().filter(|f| f.owner == Owner::Project);
        let callers = finding.stacks.iter().flat_map(|stack| own(stack).take(3));
        let callers = callers.filter_map(|frame| frame.symbol.function.as_deref().map(base_name));
        // Lines shift together, so their distances within one file often stay.
        let lines = finding.stacks.iter().filter_map(|stack| own(stack).next()?.symbol.line);
        let distances = lines.map(|line| i64::from(line) - i64::from(location.line.unwrap_or(0)));
        let details = [
            location.source.clone(),
            Some(format!("{:?}", finding.tests)),
            block.and_then(|block| block.name.clone()),
            Some(callers.collect::<Vec<_>>().join(" ")),
            location.function.as_deref().map(qualified_name),
            Some(format!(
                "{:?}",
                (
                    memory.and_then(|m| m.access),
                    block.map(|b| (b.size, b.offset)),
                    finding.leaked.map(|l| l.bytes / finding.count.max(1))
                )
            )),
            Some(finding.message.split("0x").next().unwrap_or_default().to_owned()),
            Some(format!("{:?}", distances.collect::<Vec<_>>())),
        ];
        Self { path: location.path.as_deref(), details }
    }

    /// How alike two findings are, or `None` if they lie in different files. A file that was
    /// moved, alone or with its tree, is known by its source line.
    fn likeness(&self, other: &Self) -> Option<i32> {
        let rooted = self.path.zip(other.path).filter(|(a, b)| a.contains('/') && b.contains('/'));
        let moved = rooted.is_some_and(|(a, b)| !same_tail(a, b));
        let same = |n: usize| self.details[n].is_some() && self.details[n] == other.details[n];
        let weights = [16, 4, 4, 3, 3, 2, 2, 1].into_iter().enumerate();
        let score: i32 = weights.filter(|&(n, _)| same(n)).map(|(_, weight)| weight).sum();
        // It ranks below any finding that stayed in its place.
        if moved { same(0).then_some(score - 64) } else { Some(score) }
    }
}
