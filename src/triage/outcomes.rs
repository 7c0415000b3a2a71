//! The results that runners gave, by test.
//!
//! Between two results a scan reads enough text to push a table of tests out of the processor's
//! caches. So results wait in a row, and are entered many at a time.

use std::sync::Arc;

use foldhash::HashMap;

use crate::model::Outcome;

/// How many bytes of names may wait.
const MAX_WAITING: usize = 512 << 10;

#[derive(Default)]
pub(super) struct Outcomes {
    entered: HashMap<Arc<str>, Outcome>,
    /// Each with the length of its name in `names`.
    waiting: Vec<(Outcome, u32)>,
    names: String,
}

impl Outcomes {
    pub(super) fn add(&mut self, name: &str, outcome: Outcome) {
        self.waiting.push((outcome, name.len() as u32));
        self.names.push_str(name);
        if self.names.len() >= MAX_WAITING {
            self.enter();
        }
    }

    pub(super) fn finish(mut self) -> HashMap<Arc<str>, Outcome> {
        self.enter();
        self.entered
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
        outcomes.add("early", Outcome::Failed);
        outcomes.add("late", Outcome::Passed);
        (0..MAX_WAITING / 2).for_each(|_| outcomes.add("\u{e9}t\u{e9}", Outcome::Passed));
        outcomes.add("early", Outcome::Passed);
        outcomes.add("late", Outcome::Failed);
        let all = outcomes.finish();
        let found = ["early", "late", "\u{e9}t\u{e9}"].map(|name| all[name]);
        assert_eq!((found, all.len()), ([Outcome::Failed, Outcome::Failed, Outcome::Passed], 3));
    }
}
