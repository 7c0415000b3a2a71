//! Finds every place where one of the grammars' literals stands in a block.
//!
//! There are some 800 literals, and Teddy slows down badly past a few dozen. So it gets only the few
//! that the sampler cannot take.

use fearless_simd::{Level, dispatch};
use memchr::memmem::Finder;

use super::hit::Hit;
use super::sampler::{Passed, Sampler};
use super::teddy::Teddy;

pub(super) struct Prefilter<'r> {
    literals: Vec<&'r [u8]>,
    sampler: Sampler<'r>,
    teddy: Teddy<'r>,
    /// Pairs of a literal and its banner. The literal is too common to look for in every log, so
    /// the search for it starts with the block in which the banner appears.
    conditional: Vec<(usize, usize)>,
    last_banner: usize,
    level: Level,
}

/// A [`Prefilter`] with what it keeps during one scan.
pub(super) struct Search<'a> {
    prefilter: &'a Prefilter<'a>,
    /// The conditional literals whose banner has appeared.
    enabled: Vec<(usize, Finder<'a>)>,
    passed: Vec<Passed>,
}

impl<'r> Prefilter<'r> {
    pub(super) fn new(literals: Vec<&'r [u8]>, conditional: Vec<(usize, usize)>) -> Self {
        let (mut sampler, mut teddy) = (Sampler::with_capacity(literals.len()), Teddy::default());
        for (literal, text) in literals.iter().enumerate() {
            if conditional.iter().all(|&(other, _)| other != literal) && !sampler.add(literal, text)
            {
                teddy.add(literal, text);
            }
        }
        let last_banner = conditional.iter().map(|&(_, banner)| banner).max().unwrap_or(0);
        Self { literals, sampler, teddy, conditional, last_banner, level: Level::new() }
    }

    pub(super) fn length(&self, literal: usize) -> usize {
        self.literals[literal].len()
    }

    pub(super) fn search(&self) -> Search<'_> {
        Search { prefilter: self, enabled: Vec::new(), passed: Vec::new() }
    }

    /// The same as [`Search::find`], with one search for each literal. Tests compare the two.
    #[cfg(any(test, fuzzing))]
    pub(super) fn find_naively(&self, text: &[u8], hits: &mut Vec<Hit>) {
        hits.clear();
        for (literal, bytes) in self.literals.iter().enumerate() {
            find_one(literal, &Finder::new(bytes), text, hits);
        }
        hits.sort_unstable();
    }
}

impl Search<'_> {
    /// Replaces `hits` with those before `end` in `text`, in order. Returns whether a banner among
    /// them has enabled more literals.
    pub(super) fn find(&mut self, (text, end): (&[u8], usize), hits: &mut Vec<Hit>) -> bool {
        let Self { prefilter, enabled, passed } = self;
        hits.clear();
        dispatch!(prefilter.level, simd => {
            prefilter.sampler.find(simd, (text, end), passed, hits);
            prefilter.teddy.find(simd, (text, end), hits);
        });
        let known = enabled.len();
        for hit in hits.iter().filter(|hit| hit.literal <= prefilter.last_banner) {
            for &(literal, banner) in &prefilter.conditional {
                if banner == hit.literal && enabled.iter().all(|&(other, _)| other != literal) {
                    enabled.push((literal, Finder::new(prefilter.literals[literal])));
                }
            }
        }
        enabled.iter().for_each(|(literal, finder)| find_one(*literal, finder, &text[..end], hits));
        // The hits of each search are nearly in order, and this sort makes use of that.
        if !hits.is_sorted_by(|a, b| a.at < b.at) {
            hits.sort();
        }
        enabled.len() > known
    }
}

fn find_one(literal: usize, finder: &Finder<'_>, text: &[u8], hits: &mut Vec<Hit>) {
    let mut from = 0;
    while let Some(found) = finder.find(&text[from..]) {
        hits.push(Hit { at: from + found, literal });
        from += found + 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// This processor's vector instructions, and the lesser ones that it has too.
    fn levels() -> Vec<Level> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let lesser = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
        #[cfg(not(target_arch = "x86_64"))]
        let lesser = [None];
        [best, Level::baseline()].into_iter().chain(lesser.into_iter().flatten()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// With so few letters, literals overlap and share grams, and near misses are common.
        #[test]
        fn any_literals_are_found_at_every_level(
            literals in prop::collection::vec("[aq\\x00é]{1,24}", 1..20),
            pieces in prop::collection::vec((any::<Index>(), 0..3_usize), 0..900),
            end in any::<Index>(),
        ) {
            let literals = Vec::from_iter(literals.iter().map(String::as_bytes));
            let cut = |(piece, lost): &(Index, usize)| piece.get(&literals).iter().skip(*lost);
            let text = Vec::from_iter(pieces.iter().flat_map(cut).copied());
            let (end, mut expected) = (end.index(text.len() + 1), Vec::new());
            let mut prefilter = Prefilter::new(literals, Vec::new());
            prefilter.find_naively(&text[..end], &mut expected);
            for level in levels() {
                let mut hits = Vec::new();
                prefilter.level = level;
                prefilter.search().find((&text, end), &mut hits);
                prop_assert_eq!(&hits, &expected, "{:?}", level);
            }
        }
    }
}
