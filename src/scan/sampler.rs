//! Finds many long literals at once, by sampling the text.
//!
//! A gram is six bytes in a row. Wherever nine bytes of a literal lie in the text, one of their four
//! grams starts at a multiple of four. So only those offsets are hashed, and a Bloom filter rules
//! nearly all of them out. That costs the same for any number of literals, and little to set up.
//!
//! Hits fall at random, so a branch on one would often guess wrong. Each step therefore runs over a
//! stretch of text without branching, and leaves a list for the next.

use std::sync::LazyLock;

use fearless_simd::{Simd, prelude::*, u8x16, u8x64, u32x16};

use super::batch::{BATCH, batch_at, padded};
use super::hit::Hit;
use crate::knowledge::EVERYDAY;

const GRAM: usize = 6;
const STRIDE: usize = 4;
/// The nine bytes of a literal, its sample, start at one of its first so many.
const CHOICES: usize = 16;
/// So many bytes of a literal are compared at once.
const HEAD: usize = size_of::<u128>();
/// How many bytes are sifted before the grams that passed are verified.
const STRETCH: usize = 128 * BATCH;

/// A gram's first four bytes and its last four are each multiplied by one of these. The sum of the
/// products is its hash, and their difference in bits picks its bits in the filter.
const FACTORS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca6b];
/// A byte with one bit, by the bit's number.
const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];

/// A value for each hash of a gram.
struct Table<T, const SLOTS: usize>(Box<[T; SLOTS]>);

impl<T: Copy + Default, const SLOTS: usize> Table<T, SLOTS> {
    /// From a hash to its slot.
    const SHIFT: u32 = u32::BITS - SLOTS.ilog2();

    fn new() -> Self {
        let slots = vec![T::default(); SLOTS].try_into();
        Self(slots.unwrap_or_else(|_| unreachable!("it has that length")))
    }

    #[inline]
    fn get(&self, hash: u32) -> T {
        self.0[(hash >> Self::SHIFT) as usize]
    }

    fn get_mut(&mut self, hash: u32) -> &mut T {
        &mut self.0[(hash >> Self::SHIFT) as usize]
    }
}

type Filter = Table<u32, { 1 << 12 }>;

pub(super) struct Sampler<'r> {
    filter: Filter,
    /// The number of the last gram with that hash, or 0. Each of `literals` has [`STRIDE`] numbers.
    last: Table<u16, { 1 << 15 }>,
    /// The first stands for none, and is found nowhere.
    literals: Vec<Literal<'r>>,
}

struct Literal<'r> {
    /// Its first bytes, which spare most comparisons of the whole, and the bits they fill.
    head: u128,
    mask: u128,
    text: &'r [u8],
    number: u32,
    /// Where its first gram starts.
    sample: u8,
    /// For each of its grams, the number of the one before it with the same hash, or 0.
    earlier: [u16; STRIDE],
}

impl<'r> Sampler<'r> {
    pub(super) fn with_capacity(count: usize) -> Self {
        let (mut literals, earlier) = (Vec::with_capacity(1 + count), [0; STRIDE]);
        literals.push(Literal { head: 1, mask: 0, text: &[], number: 0, sample: 0, earlier });
        Self { filter: Table::new(), last: Table::new(), literals }
    }

    /// Adds `text` as the literal with this number, unless it is too short, mostly one byte, or
    /// one too many.
    pub(super) fn add(&mut self, number: usize, text: &'r [u8]) -> bool {
        let first_gram = u16::try_from(STRIDE * self.literals.len()).ok();
        let Some((sample, first_gram)) = sample_start(text).zip(first_gram) else { return false };
        let earlier = std::array::from_fn(|nth| {
            let gram = &text[sample + nth..];
            *self.filter.get_mut(hash(gram)) |= picks(gram);
            std::mem::replace(self.last.get_mut(hash(gram)), first_gram + nth as u16)
        });
        let (head, mask) = (head(text), u128::MAX >> (8 * HEAD.saturating_sub(text.len())));
        let (number, sample) = (number as u32, sample as u8);
        self.literals.push(Literal { head, mask, text, number, sample, earlier });
        true
    }

    /// Adds to `hits` those before `end` in `text`, nearly in order. `passed` is working memory.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        &self,
        simd: S,
        (text, end): (&[u8], usize),
        passed: &mut Vec<Passed>,
        hits: &mut Vec<Hit>,
    ) {
        let mut spare = None;
        for start in (0..end).step_by(STRETCH) {
            let mut sets = [[0; 2]; STRETCH / BATCH];
            let batches = (end - start).min(STRETCH).div_ceil(BATCH);
            for (batch, set) in sets[..batches].iter_mut().enumerate() {
                let batch = batch_at(&text[start + batch * BATCH..], &mut spare);
                *set = self.sift(simd, batch).to_le_bytes();
            }
            passed.clear();
            let (sets, _) = sets.as_flattened().as_chunks();
            for (at, &set) in sets[..batches.div_ceil(4)].iter().enumerate() {
                push_offsets(start + 4 * BATCH * at, u64::from_le_bytes(set), passed);
            }
            while passed.pop_if(|last| last.at as usize + GRAM > end).is_some() {}
            for Passed { at, gram } in passed.iter_mut() {
                *gram = self.last.get(hash(&text[*at as usize..]));
            }
            self.verify(&text[..end], passed, hits);
        }
    }

    /// The grams of `batch` that pass the filter, as bits.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, batch: &[u8; BATCH + GRAM - 4]) -> u16 {
        let first = u8x64::from_slice(simd, &batch[..BATCH]).bitcast::<u32x16<S>>() * FACTORS[0];
        let last = u8x64::from_slice(simd, &batch[GRAM - 4..]).bitcast::<u32x16<S>>() * FACTORS[1];
        let (hashes, bits) = (first + last, u8x64::block_splat(u8x16::load_array(simd, BITS)));
        let picks = (first ^ last).bitcast::<u8x64<S>>() & 15;
        let wanted = bits.swizzle_dyn_within_blocks(picks).bitcast::<u32x16<S>>();
        let (filter, mut words) = (&*self.filter.0, (hashes >> Filter::SHIFT).to_array());
        for word in &mut words {
            *word = filter[*word as usize % filter.len()];
        }
        (u32x16::load_array(simd, words) & wanted).simd_eq(wanted).to_bitmask() as u16
    }

    /// Tries each literal that may have one of the grams that have `passed`.
    fn verify(&self, text: &[u8], passed: &[Passed], hits: &mut Vec<Hit>) {
        for &Passed { at, mut gram } in passed {
            loop {
                let (literal, nth) = (usize::from(gram) / STRIDE, usize::from(gram) % STRIDE);
                let literal = &self.literals[literal];
                let at = (at as usize).wrapping_sub(usize::from(literal.sample) + nth);
                let is_hit = text.get(at..).is_some_and(|rest| literal.starts(rest));
                hits.push(Hit { at, literal: literal.number as usize });
                hits.truncate(hits.len() - usize::from(!is_hit));
                gram = literal.earlier[nth];
                if gram == 0 {
                    break;
                }
            }
        }
    }
}

/// A gram in the text that has passed the filter.
#[derive(Clone, Copy, Default)]
pub(super) struct Passed {
    at: u32,
    /// The number of the last gram in a literal that has its hash.
    gram: u16,
}

/// Adds the grams whose bits are in `set`. The lowest is that of the gram at `start`.
#[inline(always)]
fn push_offsets(start: usize, mut set: u64, passed: &mut Vec<Passed>) {
    let length = passed.len() + set.count_ones() as usize;
    loop {
        // Few sets have more, so the loop seldom runs twice.
        let mut some = [Passed::default(); 6];
        for Passed { at, .. } in &mut some {
            *at = start as u32 + STRIDE as u32 * set.trailing_zeros();
            set &= set.wrapping_sub(1);
        }
        passed.extend_from_slice(&some);
        if set == 0 {
            return passed.truncate(length);
        }
    }
}

impl Literal<'_> {
    /// Whether it starts `text`.
    #[inline(always)]
    fn starts(&self, text: &[u8]) -> bool {
        let has_head = head(text) & self.mask == self.head;
        if self.text.len() <= HEAD.min(text.len()) {
            has_head
        } else {
            has_head && text.starts_with(self.text)
        }
    }
}

/// The two products of the gram at the start of `text`.
#[inline]
fn products(text: &[u8]) -> [u32; 2] {
    let words = [text[..GRAM].first_chunk(), text[..GRAM].last_chunk()];
    let [first, last] = words.map(|word| word.copied().map_or(0, u32::from_ne_bytes));
    [first.wrapping_mul(FACTORS[0]), last.wrapping_mul(FACTORS[1])]
}

#[inline]
fn hash(text: &[u8]) -> u32 {
    let [first, last] = products(text);
    first.wrapping_add(last)
}

/// The bits that it sets in its word of the filter, one in each byte.
fn picks(text: &[u8]) -> u32 {
    let [first, last] = products(text);
    u32::from_ne_bytes((first ^ last).to_ne_bytes().map(|byte| BITS[usize::from(byte & 15)]))
}

/// The first bytes of `text` as a number.
#[inline]
fn head(text: &[u8]) -> u128 {
    u128::from_le_bytes(text.first_chunk().copied().unwrap_or_else(|| padded(text)))
}

/// Where the part of `literal` starts that is likely to be rarest in a log.
fn sample_start(literal: &[u8]) -> Option<usize> {
    const NEVER: u32 = 1 << 16;
    static EVERYDAY_COUNTS: LazyLock<Table<u8, { 1 << 15 }>> = LazyLock::new(|| {
        let mut counts = Table::<u8, { 1 << 15 }>::new();
        for gram in EVERYDAY.text.as_bytes().windows(GRAM) {
            *counts.get_mut(hash(gram)) = counts.get(hash(gram)).saturating_add(1);
        }
        counts
    });
    let cost = |at: usize| match &literal[at..at + GRAM] {
        // Logs are full of indents and rules.
        gram if gram[1..] == gram[..GRAM - 1] => NEVER,
        gram => match EVERYDAY_COUNTS.get(hash(gram)) {
            // A gram inside one word is commoner than one across words.
            0 => gram.iter().all(u8::is_ascii_lowercase).into(),
            count => STRIDE as u32 * u32::from(count),
        },
    };
    let (mut best, mut costs) = ((NEVER, None), [NEVER; STRIDE]);
    for at in 0..(literal.len() + 1).saturating_sub(GRAM).min(CHOICES + STRIDE - 1) {
        costs[at % STRIDE] = cost(at);
        best = best.min((costs.iter().sum(), Some((at + 1).saturating_sub(STRIDE))));
        if best.0 == 0 {
            break;
        }
    }
    best.1
}
