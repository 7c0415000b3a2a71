//! Counts the events of one log by what is distinct about them, so that each is judged once.

use crate::model::event::{Body, Fault, Leaks, Link, Message, TestEnd};
use crate::model::{Frame, Leaked, Outcome, Tool};
use crate::scan::Item;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;

/// Reading stops at this many distinct reports in one log.
pub(super) const MAX_DISTINCT: usize = 250_000;
/// It also stops at this many frames in them all.
pub(super) const MAX_FRAMES: usize = 2_000_000;

/// A test, and the case inside it.
pub(super) type Test = (Option<Arc<str>>, Option<Arc<str>>);

/// A report, and all its repeats.
pub(super) struct Distinct {
    pub(super) body: Body,
    pub(super) line: u64,
    pub(super) count: u64,
    pub(super) tests: BTreeSet<Test>,
    /// For leaks, the sums of each record over the repeats.
    pub(super) leaked: Vec<Leaked>,
}

#[derive(Default)]
pub(super) struct Collection {
    pub(super) reports: Vec<Distinct>,
    /// The results that runners gave.
    pub(super) outcomes: HashMap<Arc<str>, Outcome>,
    pub(super) suppressions_used: BTreeSet<String>,
    /// The line at which a limit was passed.
    pub(super) full_at: Option<u64>,
    by_key: HashMap<Box<[u8]>, usize>,
    key: Vec<u8>,
    frames: usize,
    /// The reports without a test, each with the line of its last repeat.
    unclaimed: HashMap<usize, u64>,
}

impl Collection {
    pub(super) fn add(&mut self, item: Item<'_>) -> ControlFlow<()> {
        let event = item.event();
        let (test, line) = ((event.test.clone(), event.case.clone()), event.line);
        self.key.clear();
        match &event.body {
            Body::Fault(fault) => fault_key(fault, &mut self.key),
            Body::Leaks(leaks) => leaks_key(leaks, &mut self.key),
            Body::Link(link) => link_key(link, &mut self.key),
            Body::Message(message) => message_key(message, &mut self.key),
            Body::Suppressions(table) => {
                self.suppressions_used.extend(table.used.iter().map(|row| row.template.clone()));
            }
            Body::Test(end) => self.end_test(test.clone(), end),
        }
        if self.key.is_empty() {
            return ControlFlow::Continue(());
        }

        let known = self.by_key.get(&self.key[..]).copied();
        let index = known.unwrap_or(self.reports.len());
        if known.is_none() {
            self.frames += self.key.len() / size_of::<usize>();
            self.by_key.insert(self.key[..].into(), index);
            let (body, tests) = (item.into_event().body, BTreeSet::new());
            let leaked = amounts(&body).collect();
            self.reports.push(Distinct { body, line, count: 1, tests, leaked });
        } else if !(event.again && self.reports[index].tests.contains(&test)) {
            let report = &mut self.reports[index];
            (report.line, report.count) = (report.line.min(line), report.count + 1);
            report
                .leaked
                .iter_mut()
                .zip(amounts(&event.body))
                .for_each(|(sum, more)| sum.add(more));
        }
        if test == (None, None) {
            self.unclaimed.insert(index, line);
        } else {
            self.reports[index].tests.insert(test);
        }
        if self.reports.len() > MAX_DISTINCT || self.frames > MAX_FRAMES {
            self.full_at = Some(line);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn end_test(&mut self, test: Test, end: &TestEnd) {
        let mut claimed = false;
        if let Some(since) = end.since {
            for (index, _) in
                std::mem::take(&mut self.unclaimed).into_iter().filter(|&(_, line)| line >= since)
            {
                self.reports[index].tests.insert(test.clone());
                claimed = true;
            }
        }
        // A suite has too many cases to keep those that pass without a word.
        let idle =
            test.0.is_none() && end.since.is_some() && !claimed && end.outcome != Outcome::Failed;
        if let Some(name) = test.0.or(test.1).filter(|_| !idle) {
            let outcome = self.outcomes.entry(name).or_insert(end.outcome);
            *outcome = outcome.with(end.outcome);
        }
    }
}

fn amounts(body: &Body) -> impl Iterator<Item = Leaked> {
    let records = if let Body::Leaks(leaks) = body { &leaks.records[..] } else { &[] };
    records.iter().map(|leak| Leaked { bytes: leak.bytes, blocks: leak.blocks, records: 1 })
}

/// Frames that print alike share one symbol, which the collection keeps alive, so its address
/// stands for the frame.
fn frames_key(frames: &[Frame], key: &mut Vec<u8>) {
    key.extend(frames.len().to_ne_bytes());
    for frame in frames {
        key.extend(Arc::as_ptr(&frame.symbol).addr().to_ne_bytes());
    }
}

fn fault_key(fault: &Fault, key: &mut Vec<u8>) {
    let access = fault.memory.access;
    let flags = [fault.cut, fault.garbled, access.is_some_and(|access| access.write)];
    let signs = [super::fault::is_one_past_end(fault), super::fault::is_null(fault)];
    key.extend([b'F', fault.tool as u8]);
    key.extend(flags.iter().chain(&signs).map(|&flag| u8::from(flag)));
    key.extend(fault.site.as_ref().map_or(0, |site| Arc::as_ptr(site).addr()).to_ne_bytes());
    key.extend(fault.kind.as_bytes());
    // One line of code can race on different globals, and a suppression may name one.
    if fault.tool == Tool::Tsan {
        key.extend(super::fault::global(fault).unwrap_or_default().as_bytes());
    }
    for stack in &fault.stacks {
        key.push(stack.role as u8);
        frames_key(&stack.frames, key);
    }
}

fn leaks_key(leaks: &Leaks, key: &mut Vec<u8>) {
    key.extend([
        b'L',
        leaks.tool as u8,
        leaks.omits.into(),
        leaks.cut.into(),
        leaks.garbled.into(),
    ]);
    for leak in &leaks.records {
        key.extend([leak.loss as u8, (leak.blocks > 1).into()]);
        frames_key(&leak.frames, key);
        // A record without a stack has only its size to tell it from another.
        if leak.frames.is_empty() {
            key.extend(leak.bytes.to_ne_bytes());
        }
    }
}

fn link_key(link: &Link, key: &mut Vec<u8>) {
    key.push(b'K');
    for part in link.target.iter().chain(&link.command).chain(link.symbols.keys()) {
        key.extend(part.bytes().chain([0]));
    }
}

fn message_key(message: &Message, key: &mut Vec<u8>) {
    key.extend([b'M', message.tool as u8]);
    for part in [&message.rule].into_iter().chain(message.values.values()) {
        key.extend(part.bytes().chain([0]));
    }
}
