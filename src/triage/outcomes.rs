//! The results that runners gave, by test.
//!
//! Between two results a scan reads enough text to push a table of tests out of the processor's
//! caches. So results wait in a row, and are entered many at a time.

use std::sync::Arc;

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

    pub(super) fn finish(mut self) -> HashMap<Arc<str>, Outcome> {
        self.enter();
        let mut named = HashMap::default();
        for (name, outcome) in self.entered {
            let known = named.entry(text(&name).into()).or_insert(outcome);
            *known = outcome.with(*known);
        }
        named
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
        let all = outcomes.finish();
        let found = ["early", "late", "\u{fffd}t"].map(|name| all[name]);
        assert_eq!((found, all.len()), ([Outcome::Failed, Outcome::Failed, Outcome::Passed], 3));
    }
}
