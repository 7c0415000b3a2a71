//! Finds every place where one of the grammars' literals stands in a block.
//!
//! There are some 300 literals, and vectorised multi-literal search slows down badly past a few
//! dozen. So the long ones are found by sampling. A gram is six bytes in a row. Wherever nine bytes
//! of a literal lie in the text, one of their four grams starts at a multiple of four, so only
//! those offsets are hashed, and one table look-up rules nearly all of them out. That costs the
//! same for any number of literals, and nothing to set up. The few literals that are too short for
//! it, or mostly spaces, go to a vectorised searcher.

use aho_corasick::packed;

const GRAM: usize = 6;
const STRIDE: usize = 4;
/// The bytes of a literal whose grams are looked for.
const SAMPLE: usize = GRAM + STRIDE - 1;
/// The literals have about a thousand grams. In a table of this size, few of a log's grams share a
/// hash with one of them.
const TABLE_BITS: u32 = 16;
const BUCKET_BITS: u32 = 5;

/// A place where a literal starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit {
    pub(super) at: usize,
    pub(super) literal: usize,
}

pub(super) struct Prefilter<'r> {
    literals: Vec<&'r [u8]>,
    /// For each hash, 1 if a gram has it.
    table: Box<[u8; 1 << TABLE_BITS]>,
    /// For each bucket of hashes, where its grams start.
    buckets: Vec<usize>,
    /// Sorted by hash.
    grams: Vec<Gram>,
    /// The literals that cannot be sampled, which `searcher` looks for.
    short: Vec<usize>,
    /// Pairs of a literal and its banner. The literal is too common to look for in every log, so
    /// the search for it starts with the block in which the banner appears.
    conditional: Vec<(usize, usize)>,
    /// Absent where the processor has no vector search, or there is nothing to search for.
    searcher: Option<packed::Searcher>,
}

struct Gram {
    bytes: u64,
    literal: usize,
    /// Where in the literal it starts.
    offset: usize,
    /// The first byte of the literal, which spares most comparisons of the whole.
    first: u8,
}

impl<'r> Prefilter<'r> {
    pub(super) fn new(literals: Vec<&'r [u8]>, conditional: Vec<(usize, usize)>) -> Self {
        let (mut grams, mut short) = (Vec::new(), Vec::new());
        let is_unconditional =
            |(literal, _): &(usize, _)| conditional.iter().all(|(other, _)| other != literal);
        for (literal, text) in literals.iter().enumerate().filter(is_unconditional) {
            match sample_start(text) {
                Some(start) => grams.extend((start..start + STRIDE).map(|offset| Gram {
                    bytes: gram(&text[offset..]),
                    literal,
                    offset,
                    first: text[0],
                })),
                None => short.push(literal),
            }
        }
        grams.sort_unstable_by_key(|gram| hash(gram.bytes));
        let mut table = Box::new([0; 1 << TABLE_BITS]);
        let mut buckets = vec![grams.len(); 1 << (TABLE_BITS - BUCKET_BITS)];
        for (index, gram) in grams.iter().enumerate().rev() {
            table[hash(gram.bytes)] = 1;
            buckets[hash(gram.bytes) >> BUCKET_BITS] = index;
        }
        let mut texts: Vec<_> = short.iter().map(|&literal| literals[literal]).collect();
        texts.sort_unstable();
        texts.dedup();
        Self {
            literals,
            table,
            buckets,
            grams,
            short,
            conditional,
            searcher: packed::Searcher::new(texts),
        }
    }

    pub(super) fn length(&self, literal: usize) -> usize {
        self.literals[literal].len()
    }

    /// Replaces `hits` with those in `text`, in order. `enabled` holds the conditional literals
    /// whose banner has appeared in this log, and grows as more do.
    pub(super) fn find(&self, text: &[u8], enabled: &mut Vec<usize>, hits: &mut Vec<Hit>) {
        hits.clear();
        self.find_long(text, hits);
        match &self.searcher {
            Some(searcher) => self.find_short(searcher, text, hits),
            None => self.short.iter().for_each(|&literal| self.find_one(literal, text, hits)),
        }
        let last_banner = self.conditional.iter().map(|&(_, banner)| banner).max().unwrap_or(0);
        for hit in hits.iter().filter(|hit| hit.literal <= last_banner) {
            for &(literal, _) in
                self.conditional.iter().filter(|&&(_, banner)| banner == hit.literal)
            {
                enabled.extend((!enabled.contains(&literal)).then_some(literal));
            }
        }
        enabled.iter().for_each(|&literal| self.find_one(literal, text, hits));
        // The hits of each search are in order, and this sort makes use of that.
        hits.sort();
    }

    /// The same as [`Self::find`], with one search for each literal. Tests compare the two.
    #[cfg(any(test, fuzzing))]
    pub(super) fn find_naively(&self, text: &[u8], hits: &mut Vec<Hit>) {
        hits.clear();
        (0..self.literals.len()).for_each(|literal| self.find_one(literal, text, hits));
        hits.sort_unstable();
    }

    fn find_long(&self, text: &[u8], hits: &mut Vec<Hit>) {
        const LANES: usize = 8;
        let mut at = 0;
        // One branch for several grams, since nearly all of them miss.
        while let Some(chunk) = text[at..].first_chunk::<{ LANES * STRIDE + 4 }>() {
            let entry = |lane: usize| self.table[hash(gram(&chunk[lane * STRIDE..]))];
            if (0..LANES).fold(0, |any, lane| any | entry(lane)) != 0 {
                let lanes =
                    (0..LANES).fold(0_u32, |set, lane| set | u32::from(entry(lane)) << lane);
                self.verify_lanes(lanes, text, at, hits);
            }
            at += LANES * STRIDE;
        }
        for at in (at..(text.len() + 1).saturating_sub(GRAM)).step_by(STRIDE) {
            self.verify(text, at, hits);
        }
    }

    fn verify_lanes(&self, mut lanes: u32, text: &[u8], at: usize, hits: &mut Vec<Hit>) {
        while lanes != 0 {
            self.verify(text, at + lanes.trailing_zeros() as usize * STRIDE, hits);
            lanes &= lanes - 1;
        }
    }

    fn verify(&self, text: &[u8], at: usize, hits: &mut Vec<Hit>) {
        let bytes = gram(&text[at..]);
        let bucket = self.grams[self.buckets[hash(bytes) >> BUCKET_BITS]..].iter();
        for gram in bucket.take_while(|gram| hash(gram.bytes) <= hash(bytes)) {
            if gram.bytes == bytes
                && let Some(at) = at.checked_sub(gram.offset)
                && text[at] == gram.first
                && text[at..].starts_with(self.literals[gram.literal])
            {
                hits.push(Hit { at, literal: gram.literal });
            }
        }
    }

    fn find_short(&self, searcher: &packed::Searcher, text: &[u8], hits: &mut Vec<Hit>) {
        let mut from = 0;
        while let Some(found) = searcher.find_in(text, (from..text.len()).into()) {
            let at = found.start();
            let here = self.short.iter().filter(|&&l| text[at..].starts_with(self.literals[l]));
            hits.extend(here.map(|&literal| Hit { at, literal }));
            from = at + 1;
        }
    }

    fn find_one(&self, literal: usize, text: &[u8], hits: &mut Vec<Hit>) {
        let finder = memchr::memmem::Finder::new(self.literals[literal]);
        let mut from = 0;
        while let Some(found) = finder.find(&text[from..]) {
            hits.push(Hit { at: from + found, literal });
            from += found + 1;
        }
    }
}

#[inline]
fn gram(text: &[u8]) -> u64 {
    let word = text.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 8];
        padded[..GRAM].copy_from_slice(&text[..GRAM]);
        padded
    });
    u64::from_le_bytes(word) << (8 * (8 - GRAM))
}

#[inline]
fn hash(gram: u64) -> usize {
    (gram.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TABLE_BITS)) as usize
}

/// Where the part of `literal` starts that is likely to be rarest in a log.
fn sample_start(literal: &[u8]) -> Option<usize> {
    // A gram inside one word, or of one repeated byte, is common. One across words is not.
    let rarity = |gram: &[u8]| {
        let class = |byte: u8| if byte.is_ascii_lowercase() { b'a' } else { byte };
        gram.windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count()
    };
    let samples = literal.windows(SAMPLE).enumerate().take(32);
    let usable =
        samples.filter(|(_, sample)| !sample.windows(GRAM).any(|gram| gram == [b' '; GRAM]));
    usable.max_by_key(|(_, sample)| sample.windows(GRAM).map(rarity).min()).map(|(start, _)| start)
}
