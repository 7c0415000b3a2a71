//! The results that runners gave, by test.
//!
//! Between two results a scan reads enough text to push a table of tests out of the processor's
//! caches. So results wait in a row, and are entered many at a time.

use foldhash::HashMap;

use crate::model::Outcome;
use crate::parse::text;

/// How many bytes of names may wait.
const MAX_WAITING: usize = 512 << 10;

#[derive(Default)]
pub(super) struct Outcomes {
    entered: HashMap<Box<[u8]>, Outcome>,
    /// Each with the length of its name in `names`.
    waiting: Vec<(Outcome, u32)>,
    names: Vec<u8>,
}

impl Outcomes {
    pub(super) fn add(&mut self, name: &[u8], outcome: Outcome) {
        self.waiting.push((outcome, name.len() as u32));
        self.names.extend_from_slice(name);
        if self.names.len() >= MAX_WAITING {
            self.enter();
        }
    }

    /// Each test once, in the order of their names.
    pub(super) fn finish(mut self) -> Vec<(String, Outcome)> {
        self.enter();
        let named = self.entered.into_iter().map(|(name, outcome)| (text(&name), outcome));
        let mut all = Vec::from_iter(named);
        all.sort_unstable();
        // Two names may differ only in bytes that are no text.
        all.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            first.1 = if is_same { first.1.with(later.1) } else { first.1 };
            is_same
        });
        all
    }

    fn enter(&mut self) {
        let mut names = &*self.names;
        for (outcome, length) in self.waiting.drain(..) {
            let name;
            (name, names) = names.split_at(length as usize);
            match self.entered.get_mut(name) {
                Some(known) => *known = known.with(outcome),
                None => drop(self.entered.insert(name.into(), outcome)),
            }
        }
        self.names.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_stands_however_long_the_results_wait() {
        let mut outcomes = Outcomes::default();
        outcomes.add(b"early", Outcome::Failed);
        outcomes.add(b"late", Outcome::Passed);
        (0..MAX_WAITING / 2).for_each(|_| outcomes.add(b"\xe9t", Outcome::Passed));
        outcomes.add(b"early", Outcome::Passed);
        outcomes.add(b"late", Outcome::Failed);
        outcomes.add(b"\xe8t", Outcome::Failed);
        let failed = ["early", "late", "\u{fffd}t"].map(|name| (name.to_owned(), Outcome::Failed));
        assert_eq!(outcomes.finish(), failed);
    }
}
