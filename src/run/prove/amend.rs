//! Puts the records of a rerun in the place of those that the first run printed.
//!
//! The two have other stacks, so they are matched by the code that called the allocator.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::knowledge::allocation_site;
use crate::model::event::{Leak, LeakTotal, Leaks};
use crate::model::proof::{Proof, Traced};

pub(super) type Site = Option<u64>;

/// The positions of a report's records.
pub(super) fn by_site(report: &Leaks) -> BTreeMap<Site, Vec<usize>> {
    let mut sites = BTreeMap::<_, Vec<_>>::new();
    for (at, record) in report.records.iter().enumerate() {
        sites.entry(allocation_site(record)).or_default().push(at);
    }
    sites
}

fn blocks_by_site(report: &Leaks) -> BTreeMap<Site, u64> {
    let count = |(site, records): (Site, Vec<usize>)| {
        (site, records.iter().map(|&at| report.records[at].blocks).sum())
    };
    by_site(report).into_iter().map(count).collect()
}

/// How far `again` is from `first`: the sites that it lacks, then the blocks by which they differ.
pub(super) fn distance(first: &Leaks, again: &Leaks) -> (usize, u64) {
    let (first, mut again) = (blocks_by_site(first), blocks_by_site(again));
    let lacking = first.keys().filter(|site| !again.contains_key(site)).count();
    let differences: u64 =
        first.iter().map(|(site, blocks)| blocks.abs_diff(again.remove(site).unwrap_or(0))).sum();
    (lacking, differences + again.values().sum::<u64>())
}

/// Whether `again` has all the blocks of `first`.
pub(super) fn covers(first: &Leaks, again: &Leaks) -> bool {
    let again = blocks_by_site(again);
    blocks_by_site(first).iter().all(|(site, blocks)| again.get(site) >= Some(blocks))
}

/// Drops the records of `again` from the sites that are not `wanted`.
pub(super) fn restrict(again: &mut Leaks, wanted: &BTreeSet<Site>) {
    let is_wanted = |record: &Leak| wanted.contains(&allocation_site(record));
    let kept = Vec::from_iter((0..again.records.len()).filter(|&at| is_wanted(&again.records[at])));
    again.records.retain(is_wanted);
    for proof in again.records.iter_mut().filter_map(|record| record.proof.as_mut()) {
        if let Proof::Traced(traced) = Arc::make_mut(proof) {
            traced.holds =
                traced.holds.iter().filter_map(|at| kept.binary_search(at).ok()).collect();
        }
    }
}

/// The records of `again`, then those of `first` from the sites that it lacks.
pub(super) fn replaced(first: &Leaks, again: &Leaks) -> Leaks {
    let (before, after) = (blocks_by_site(first), blocks_by_site(again));
    let lines = by_site(first);
    let replace = |record: &Leak| {
        let site = allocation_site(record);
        let proof = match record.proof.as_deref() {
            Some(Proof::Traced(traced))
                if after.get(&site) < before.get(&site) && is_called(record, traced) =>
            {
                let gap = Some("fewer such blocks leaked than in the first run");
                Some(Proof::Traced(Traced { gap, ..traced.clone() }).into())
            }
            _ => record.proof.clone(),
        };
        let line = first.records[lines.get(&site).map_or(0, |records| records[0])].line;
        Leak { line, proof, ..record.clone() }
    };
    let lacking = first.records.iter().filter(|it| !after.contains_key(&allocation_site(it)));
    let records = again.records.iter().map(replace).chain(lacking.cloned()).collect();
    with_records(
        &Leaks {
            omits: false,
            omitted: None,
            cut: false,
            garbled: false,
            total: None,
            ..first.clone()
        },
        records,
    )
}

/// Whether the project calls the library that allocated `record`. How much another leaks may well
/// depend on its threads' timing.
fn is_called(record: &Leak, traced: &Traced) -> bool {
    let module = record.frames.get(1).map(|frame| &frame.symbol.module);
    traced.callees.iter().any(|it| it.calls > 0 && Some(&it.function.module) == module)
}

/// `report` with other records. If it lacked none before, it lacks none now.
pub(super) fn with_records(report: &Leaks, records: Vec<Leak>) -> Leaks {
    let sum = |part: fn(&Leak) -> u64| records.iter().map(part).fold(0, u64::saturating_add);
    let total = LeakTotal { bytes: sum(|it| it.bytes), blocks: sum(|it| it.blocks) };
    let omits = report.omits || report.total.is_some() && report.is_partial() || report.cut;
    Leaks { total: Some(total), omits, records, ..report.clone() }
}

/// Says of each record that `is_meant` why it has no proof.
pub(super) fn excuse(report: &mut Leaks, why: &str, is_meant: impl Fn(&Leak) -> bool) {
    let proof = Arc::new(Proof::Failed(why.to_owned()));
    for record in report.records.iter_mut().filter(|it| it.proof.is_none() && is_meant(it)) {
        record.proof = Some(Arc::clone(&proof));
    }
}
