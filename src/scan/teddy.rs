//! Finds a few short literals at once, in the manner of Hyperscan's Teddy.
//!
//! The literals are dealt into eight buckets, one for each bit of a byte. A shuffle looks up, for
//! many bytes at a time, the buckets in which a literal has that byte's low four bits at its first
//! position, another at its second, and so on. `aho-corasick` also looks up the high bits, in
//! narrower vectors, and takes two to three times as long.

use fearless_simd::{Simd, prelude::*, u8x16, u8x64};

use super::batch::{BATCH, batch_at};
use super::hit::Hit;

/// How many bytes of each literal are looked up.
const POSITIONS: usize = 5;

#[derive(Default)]
pub(super) struct Teddy<'r> {
    /// By position and low four bits.
    buckets: [[u8; 16]; POSITIONS],
    /// How many texts have been dealt a bucket.
    dealt: usize,
    texts: Vec<Text<'r>>,
}

struct Text<'r> {
    bytes: &'r [u8],
    /// Where the bytes start that are looked up.
    offset: usize,
    /// The numbers of the literals that have this text.
    literals: Vec<usize>,
}

impl<'r> Teddy<'r> {
    pub(super) fn add(&mut self, literal: usize, bytes: &'r [u8]) {
        if let Some(known) = self.texts.iter_mut().find(|known| known.bytes == bytes) {
            return known.literals.push(literal);
        }
        let is_mixed = |window: &[u8]| window.iter().any(|&byte| byte != window[0]);
        let offset = bytes.windows(POSITIONS).position(is_mixed).unwrap_or(0);
        let bits = |position: usize| match bytes.get(offset + position) {
            Some(byte) => usize::from(byte & 15)..usize::from(byte & 15) + 1,
            None => 0..16,
        };
        let cells = || (0..POSITIONS).flat_map(|at| bits(at).map(move |bits| (at, bits)));
        // `_ test` and `_ Test` look alike here, and need only one bucket.
        if cells().fold(u8::MAX, |fitting, (at, bits)| fitting & self.buckets[at][bits]) == 0 {
            // Texts in one bucket let their mixtures through. Dealing back from the last keeps
            // `[====` and `==== ` apart, which together would pass every row of `=`.
            let bucket = if self.dealt < 8 { self.dealt } else { 7 - self.dealt % 8 };
            cells().for_each(|(at, bits)| self.buckets[at][bits] |= 1 << bucket);
            self.dealt += 1;
        }
        self.texts.push(Text { bytes, offset, literals: vec![literal] });
    }

    /// Adds to `hits` those before `end` in `text`, nearly in order.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&self, simd: S, (text, end): (&[u8], usize), hits: &mut Vec<Hit>) {
        let (mut tables, mut spare) = ([u8x64::splat(simd, 0); POSITIONS], None);
        for (table, &by_bits) in tables.iter_mut().zip(&self.buckets) {
            *table = u8x64::block_splat(u8x16::load_array(simd, by_bits));
        }
        for start in (0..end).step_by(BATCH) {
            let batch: &[u8; BATCH + POSITIONS] = batch_at(&text[start..], &mut spare);
            let mut buckets = u8x64::splat(simd, u8::MAX);
            for (position, table) in tables.iter().enumerate() {
                let bytes = u8x64::from_slice(simd, &batch[position..][..BATCH]);
                buckets &= table.swizzle_dyn_within_blocks(bytes & 15);
            }
            let empty = buckets.simd_eq(0);
            if empty.any_false() {
                self.verify(&text[..end], start, !empty.to_bitmask(), hits);
            }
        }
    }

    /// Tries each literal at the `lanes` of the batch at `start`.
    #[cold]
    fn verify(&self, text: &[u8], start: usize, mut lanes: u64, hits: &mut Vec<Hit>) {
        while lanes != 0 {
            for Text { bytes, offset, literals } in &self.texts {
                let at = (start + lanes.trailing_zeros() as usize).wrapping_sub(*offset);
                if text.get(at) == bytes.first() && text[at..].starts_with(bytes) {
                    hits.extend(literals.iter().map(|&literal| Hit { at, literal }));
                }
            }
            lanes &= lanes - 1;
        }
    }
}
