//! Looks up the wording that `grammars/phrases.toml` knows.

use crate::grammar::{Dialect, Meaning, Phrase, Rules, literal_start};

/// The phrases, indexed by their first byte.
pub(crate) struct Phrases<'r> {
    all: &'r [Phrase],
    by_first_byte: Vec<Vec<&'r Phrase>>,
}

impl<'r> Phrases<'r> {
    pub(crate) fn new(rules: &'r Rules) -> Self {
        let all = &rules.entries.phrases[..];
        let mut by_first_byte = vec![Vec::<&Phrase>::new(); 256];
        for phrase in all {
            for first in phrase.text.iter().filter_map(|text| text.bytes().next()) {
                let phrases = &mut by_first_byte[usize::from(first)];
                if !phrases.last().is_some_and(|last| std::ptr::eq(*last, phrase)) {
                    phrases.push(phrase);
                }
            }
        }
        Self { all, by_first_byte }
    }

    pub(super) fn meaning(&self, dialect: Dialect, line: &[u8]) -> Option<&'r Meaning> {
        let phrases = self.by_first_byte[usize::from(*line.first()?)].iter();
        let mut phrases = phrases.filter(|phrase| phrase.dialect == dialect);
        phrases.find(|phrase| phrase.text.matches(line)).map(|phrase| &phrase.means)
    }

    /// The fixed start of each phrase that opens a report.
    pub(super) fn openers(&self) -> impl Iterator<Item = (Dialect, &'r str)> + use<'r> {
        // All of compute-sanitizer's lines are found by their prefix.
        let opens = |phrase: &&Phrase| {
            matches!(phrase.means, Meaning::Starts(_)) && phrase.dialect != Dialect::Compute
        };
        (self.all.iter().filter(opens))
            .flat_map(|phrase| phrase.text.iter().map(|text| (phrase.dialect, literal_start(text))))
    }
}
