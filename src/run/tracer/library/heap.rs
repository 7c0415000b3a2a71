//! The live blocks, which can be found by any address inside them.
//!
//! A block is filed under the granule in which it starts, at the first level whose granules are at
//! least as large as it is. So it holds an address only if it starts in that granule or the last.

use crate::state::{List, hash};
use crate::wire::{Block, Mark, Span, Way};

const BLOCKS: usize = 1 << 24;
const BUCKETS: usize = 1 << 20;
/// The size of each level's granules, as a power of two.
const LEVELS: [u32; 7] = [8, 12, 16, 20, 24, 30, 47];

pub(crate) struct Heap {
    /// The first is never used, so that 0 can end a chain.
    entries: List<Entry, BLOCKS>,
    buckets: [u32; BUCKETS],
    /// The chain of the entries that are free again.
    spare: u32,
    /// For each level, the addresses that its blocks have had.
    spans: [Span; LEVELS.len()],
    /// How many blocks there have been.
    pub(crate) births: u64,
}

#[derive(Default)]
pub(crate) struct Entry {
    pub(crate) block: Block,
    /// How many blocks there had been before it.
    pub(crate) serial: u64,
    next: u32,
}

fn level_of(size: u64) -> usize {
    LEVELS.iter().position(|&bits| size <= 1 << bits).unwrap_or(LEVELS.len() - 1)
}

fn bucket(level: usize, granule: u64) -> usize {
    hash(granule << 3 | level as u64) % BUCKETS
}

fn home(block: &Block) -> usize {
    let level = level_of(block.size);
    bucket(level, block.address >> LEVELS[level])
}

impl Heap {
    pub(crate) fn add(&mut self, block: Block) -> Option<()> {
        if self.entries.is_empty() {
            self.entries.push(Entry::default());
        }
        let at = match self.spare as usize {
            0 => self.entries.push(Entry::default())?,
            spare => spare,
        };
        self.spare = self.entries[at].next;
        let next = core::mem::replace(&mut self.buckets[home(&block)], at as u32);
        self.entries[at] = Entry { block, serial: self.births, next };
        self.births += 1;

        let span = &mut self.spans[level_of(block.size)];
        span.start = if span.end == 0 { block.address } else { span.start.min(block.address) };
        span.end = span.end.max(block.address + block.size + 1);
        Some(())
    }

    pub(crate) fn remove(&mut self, address: u64) -> Option<Block> {
        let at = self.position(address)?;
        let Entry { block, next, .. } = self.entries[at];
        let before = self.chain(home(&block)).find(|&it| self.entries[it].next == at as u32);
        match before {
            Some(before) => self.entries[before].next = next,
            None => self.buckets[home(&block)] = next,
        }
        self.entries[at].next = core::mem::replace(&mut self.spare, at as u32);
        Some(block)
    }

    /// The block that `address` points into.
    pub(crate) fn find(&mut self, address: u64) -> Option<&mut Entry> {
        self.position(address).map(|at| &mut self.entries[at])
    }

    fn position(&self, address: u64) -> Option<usize> {
        let holds = |at: &usize| {
            let block = &self.entries[*at].block;
            address.wrapping_sub(block.address) < block.size.max(1)
        };
        let mut levels = (0..LEVELS.len()).filter(|&level| self.spans[level].contains(address));
        levels.find_map(|level| {
            let granule = address >> LEVELS[level];
            let last = self.chain(bucket(level, granule.wrapping_sub(1)));
            self.chain(bucket(level, granule)).chain(last).find(holds)
        })
    }

    fn chain(&self, bucket: usize) -> impl Iterator<Item = usize> {
        let link = |at: u32| (at != 0).then_some(at as usize);
        core::iter::successors(link(self.buckets[bucket]), move |&at| link(self.entries[at].next))
    }

    /// Marks the block that `address` points into, for the call that returns to `site`.
    pub(crate) fn mark(&mut self, address: u64, mark: Mark, site: u64) -> Option<()> {
        let block = &mut self.find(address)?.block;
        // Each way has its own places, so that a frequent one crowds out no other.
        let places = match mark.way {
            Way::Returned => 0..3,
            Way::Stored => 3..4,
            Way::ReturnedSecond | Way::Pooled => 4..5,
            Way::Passed => 5..7,
            _ => 7..8,
        };
        // The last place has the latest mark, and the others the earliest.
        let places = &mut block.marks[places];
        let fits = |word: &u64| [0, mark.word()].contains(word);
        let at = places.iter().position(fits).unwrap_or(places.len() - 1);
        let is_dropped = |word| Mark::of(word).is_some_and(|it| it.way < mark.way);
        if mark.way != Way::DroppedFromPrivate || !is_dropped(places[at]) {
            places[at] = mark.word();
        }
        if block.handed_at == 0 && matches!(mark.way, Way::Returned | Way::Stored) {
            block.handed_at = site;
        }
        Some(())
    }
}
