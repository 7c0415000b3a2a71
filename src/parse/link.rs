//! Joins a linker's lines into one failed link.

use crate::Rules;
use crate::grammar::{Tells, Values};
use crate::model::event::{Link, Reference};

/// The most references kept for one symbol, and the most error lines kept for one link.
const MAX_REFERENCES: usize = 8;
/// A sanitizer's runtime has a few hundred symbols.
const MAX_SYMBOLS: usize = 4096;

#[derive(Default)]
pub(crate) struct LinkDraft {
    link: Link,
    /// GNU ld names the object and function once, before all their symbols.
    referrer: Reference,
    /// The other linkers list the references after the symbol.
    symbol: Option<String>,
    ended: bool,
    /// The target that the build system named after the end.
    failed: Option<String>,
}

impl LinkDraft {
    /// The sanitizer symbol that a line's `values` name, spelt as in C.
    pub(crate) fn symbol<'v>(values: &'v Values, rules: &Rules) -> Option<&'v str> {
        let symbol = values.get("symbol")?.trim_start_matches("__imp_");
        // Mach-O and 32-bit Windows add an underscore.
        let symbol = symbol.strip_prefix('_').filter(|c| c.starts_with("__")).unwrap_or(symbol);
        rules.family(symbol).map(|_| symbol)
    }

    /// Whether a line that tells this can still be part of the link.
    pub(crate) fn accepts(&self, tells: Tells) -> bool {
        match tells {
            Tells::TargetAfter => self.failed.is_none(),
            Tells::End => true,
            Tells::Failed | Tells::Linking | Tells::Command => false,
            _ => !self.ended,
        }
    }

    pub(crate) fn push(&mut self, tells: Tells, values: &Values, line: &[u8], rules: &Rules) {
        let value = |name| values.get(name).cloned();
        let named = Reference { object: value("object"), function: value("function") };
        match tells {
            Tells::Undefined => {
                self.symbol = Self::symbol(values, rules).map(str::to_owned);
                let reference = if named.object.is_some() { named } else { self.referrer.clone() };
                self.refer(reference, line);
            }
            Tells::Referrer => self.referrer = named,
            Tells::ReferencedBy if self.symbol.is_some() => self.refer(named, line),
            Tells::Error => self.link.errors.extend(self.has_room(2).then(|| super::text(line))),
            Tells::End => self.ended = true,
            Tells::TargetAfter => (self.ended, self.failed) = (true, value("target")),
            _ => {}
        }
    }

    fn refer(&mut self, reference: Reference, line: &[u8]) {
        let Some(symbol) = self.symbol.clone() else { return };
        let new = !self.link.symbols.contains_key(&symbol);
        if new && self.link.symbols.len() == MAX_SYMBOLS {
            return;
        }
        if new && self.has_room(1) {
            self.link.errors.push(super::text(line));
        }
        let references = self.link.symbols.entry(symbol).or_default();
        let useful = reference.object.is_some() && !references.contains(&reference);
        if useful && references.len() < MAX_REFERENCES {
            references.push(reference);
        }
    }

    fn has_room(&self, share: usize) -> bool {
        self.link.errors.len() < share * MAX_REFERENCES
    }

    /// How many lines of other text may follow before the link counts as over.
    pub(crate) fn patience(&self) -> u32 {
        match (self.ended, &self.failed) {
            (true, Some(_)) => 0,
            (true, None) => 2,
            (false, _) => 200,
        }
    }

    /// The link, and the target that was named after it.
    pub(crate) fn finish(self) -> (Link, Option<String>) {
        (self.link, self.failed)
    }
}
