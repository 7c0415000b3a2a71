//! Counts the reports of one log by their signatures, so that each is judged once.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::outcomes::Outcomes;
use crate::judge::{Losses, Signature};
use crate::knowledge::Rules;
use crate::model::Outcome;
use crate::model::event::{Body, Event};
use crate::packed::{Packed, Packer};
use crate::scan::{Ending, Item};

/// Reading stops at this many distinct reports in one log.
pub(super) const MAX_DISTINCT: usize = 250_000;
/// It also stops at this many frames in them all.
pub(super) const MAX_FRAMES: usize = 2_000_000;
/// Of a log that passes either limit, only so many are judged.
pub(super) const JUDGED_WHEN_FULL: usize = 1000;

/// A test, and the case inside it.
pub(super) type Test = (Option<Arc<str>>, Option<Arc<str>>);

/// All the reports that have one signature.
pub(super) struct Distinct {
    /// The first of them. One that may only quote another is never packed. A fault's frames are
    /// only in the signature.
    pub(super) sample: Packed<Body>,
    pub(super) line: u64,
    pub(super) count: u64,
    /// The tests that printed them, each with the line of its first.
    pub(super) tests: HashMap<Test, u64>,
    /// For leaks, the sums of each record.
    pub(super) leaked: Vec<Losses>,
}

impl Distinct {
    fn add(&mut self, event: &Event, test: &Test) {
        if !(event.again && self.tests.contains_key(test)) {
            (self.line, self.count) = (self.line.min(event.line), self.count + 1);
            add_losses(&mut self.leaked, &event.body);
        }
    }
}

/// In the order of their first appearance.
pub(super) type Reports = IndexMap<Signature, Distinct, RandomState>;

#[derive(Default)]
pub(super) struct Collection {
    pub(super) reports: Reports,
    pub(super) outcomes: Outcomes,
    pub(super) suppressions_used: BTreeSet<String>,
    /// The line at which a limit was passed.
    pub(super) full_at: Option<u64>,
    /// The position in `reports` of each repeat's id, which spares it a signature.
    repeats: HashMap<usize, usize>,
    frames: usize,
    packer: Packer,
    /// The reports without a test, each with the line of its last repeat.
    unclaimed: HashMap<usize, u64>,
}

impl Collection {
    pub(super) fn add(&mut self, item: Item<'_>, rules: &Rules) -> ControlFlow<()> {
        let (event, repeat) = match item {
            Item::Event(event) => (Cow::Owned(event), None),
            Item::Repeat { id, event } => (Cow::Borrowed(event), Some(id)),
            Item::Ending(ending) => {
                self.end_test(&ending);
                return ControlFlow::Continue(());
            }
        };
        let (test, line) = ((event.test.clone(), event.case.clone()), event.line);
        if let Body::Suppressions(table) = &event.body {
            self.suppressions_used.extend(table.used.iter().map(|row| row.template.clone()));
        }
        match self.count((event, repeat), &test, rules) {
            Some(index) if test == (None, None) => drop(self.unclaimed.insert(index, line)),
            Some(index) => drop(self.reports[index].tests.entry(test).or_insert(line)),
            None => {}
        }
        if self.reports.len() > MAX_DISTINCT || self.frames > MAX_FRAMES {
            self.full_at = Some(line);
            self.reports.truncate(JUDGED_WHEN_FULL);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// Counts a report, which may be a repeat with an id, and gives the position of its signature.
    fn count(
        &mut self,
        (event, repeat): (Cow<'_, Event>, Option<usize>),
        test: &Test,
        rules: &Rules,
    ) -> Option<usize> {
        if let Some(&index) = repeat.and_then(|id| self.repeats.get(&id)) {
            self.reports[index].add(&event, test);
            return Some(index);
        }
        let entry = self.reports.entry(Signature::of(&event.body, rules)?);
        let index = entry.index();
        self.repeats.extend(repeat.map(|id| (id, index)));
        match entry {
            Entry::Occupied(known) => known.into_mut().add(&event, test),
            Entry::Vacant(new) => {
                self.frames += new.key().symbols().count();
                let Event { line, body: sample, .. } = event.into_owned();
                let mut leaked = Vec::new();
                add_losses(&mut leaked, &sample);
                let sample = match stays_whole(&sample) {
                    true => Packed::whole(sample),
                    false => self.packer.pack(without_frames(sample)),
                };
                new.insert(Distinct { sample, line, count: 1, tests: HashMap::default(), leaked });
            }
        }
        Some(index)
    }

    fn end_test(&mut self, ending: &Ending<'_>) {
        let (end, mut claimed) = (&ending.end, false);
        if let Some(since) = end.since {
            let test = ending.test_and_case();
            for (index, line) in
                std::mem::take(&mut self.unclaimed).into_iter().filter(|&(_, line)| line >= since)
            {
                self.reports[index].tests.insert(test.clone(), line);
                claimed = true;
            }
        }
        // A suite may have a million cases, so those that pass with no report are not kept.
        let idle =
            ending.is_case && end.since.is_some() && !claimed && end.outcome != Outcome::Failed;
        if !idle {
            self.outcomes.add(ending.name, end.outcome);
        }
    }
}

/// Only faults are packed, and not those that may turn out to be a quoted line of another.
fn stays_whole(body: &Body) -> bool {
    let Body::Fault(fault) = body else { return true };
    fault.stacks.is_empty() && fault.pid.is_some() || is_only_summary(body)
}

fn without_frames(mut body: Body) -> Body {
    if let Body::Fault(fault) = &mut body {
        fault.stacks.iter_mut().for_each(|stack| stack.frames = Vec::new());
    }
    body
}

/// Whether all that there is of a report is its SUMMARY line.
pub(super) fn is_only_summary(body: &Body) -> bool {
    match body {
        Body::Fault(fault) => fault.stacks.is_empty() && fault.excerpt.starts_with("SUMMARY"),
        Body::Leaks(leaks) => matches!(&leaks.records[..], [only] if only.frames.is_empty()),
        _ => false,
    }
}

fn add_losses(losses: &mut Vec<Losses>, body: &Body) {
    if let Body::Leaks(leaks) = body {
        losses.resize_with(leaks.records.len(), Losses::default);
        losses.iter_mut().zip(&leaks.records).for_each(|(losses, leak)| losses.add(leak));
    }
}
