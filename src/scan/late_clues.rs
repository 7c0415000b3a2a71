//! Looks for the clues that may come anywhere in a log, or after the message that needs them.

use memchr::memmem::Finder;

use super::blocks::Block;
use super::build_context::find_clue;
use crate::knowledge::{Clue, Rules, Values};

pub(super) struct LateClues<'r> {
    rules: &'r Rules,
    /// Those that count anywhere, each with its literals, until one of these has been seen.
    unseen: Vec<(&'r Clue, Vec<Finder<'r>>)>,
    /// Those that are looked for, each with the offset in the log from which it counts.
    awaited: Vec<(&'r Clue, u64)>,
    pub(super) found: Values,
}

impl<'r> LateClues<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let anywhere = rules.entries.clues.iter().filter(|clue| clue.whole_log);
        let unseen = anywhere.map(|clue| (clue, clue.literals.iter().map(Finder::new).collect()));
        Self { rules, unseen: unseen.collect(), awaited: Vec::new(), found: Values::new() }
    }

    /// Looks for literals in `text`, before its block is read. Repeats of earlier text need no look.
    #[inline]
    pub(super) fn glance(&mut self, text: &[u8]) {
        let is_in_text = |literal: &Finder<'_>| literal.find(text).is_some();
        while let Some(seen) = self.unseen.iter().position(|it| it.1.iter().any(is_in_text)) {
            self.awaited.push((self.unseen.remove(seen).0, 0));
        }
    }

    /// Whether the clue `name` can be met outside the text before a message.
    pub(super) fn may_come(&self, name: &str) -> bool {
        self.rules
            .entries
            .clues
            .iter()
            .any(|clue| clue.name == name && (clue.whole_log || clue.ahead))
    }

    /// Starts to look for the clue `name` at `offset`.
    pub(super) fn await_from(&mut self, name: &str, offset: u64) {
        let is_awaited = self.awaited.iter().any(|(clue, _)| clue.name == name && clue.ahead);
        if !is_awaited && !self.found.contains_key(name) {
            let clues =
                self.rules.entries.clues.iter().filter(|clue| clue.name == name && clue.ahead);
            self.awaited.extend(clues.map(|clue| (clue, offset)));
        }
    }

    pub(super) fn read(&mut self, block: &Block<'_>) {
        self.awaited.retain(|&(clue, from)| {
            let start = block.start.max(from.saturating_sub(block.offset) as usize);
            let value = find_clue(clue, block.text.get(start..).unwrap_or_default());
            value.map(|value| self.found.insert(clue.name.clone(), value)).is_none()
        });
    }
}
