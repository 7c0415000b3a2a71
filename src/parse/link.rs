//! Joins a linker's lines into one failed link.

use crate::knowledge::{LinkLineKind, Rules, Values};
use crate::model::event::{Link, Reference};
use crate::names::file_name;

/// The most references kept for one symbol, and the most error lines kept for one link.
const MAX_REFERENCES: usize = 8;
/// A sanitizer's runtime has a few hundred symbols.
const MAX_SYMBOLS: usize = 4096;
/// The most links whose lines may be mixed into one draft.
const MAX_MIXED: usize = 16;
/// How many other lines may lie between a linker's own.
const PATIENCE: u32 = 200;
/// How many may lie between its last line and the one in which `make` names the target.
const TARGET_PATIENCE: u32 = 6;

#[derive(Default)]
pub(crate) struct LinkDraft {
    link: Link,
    /// GNU ld names the object and function once, before all their symbols.
    referrer: Reference,
    /// The other linkers list the references after the symbol.
    symbol: Option<String>,
    /// The line that ended it.
    end: Option<Vec<u8>>,
    /// How often that line came again. Links that fail together under `make -j` mix their lines.
    more_ends: usize,
    /// The targets that were named at or after the end.
    failed: Vec<String>,
}

impl LinkDraft {
    /// The sanitizer symbol that a line's `values` name, spelt as in C.
    pub(crate) fn symbol<'v>(values: &'v Values, rules: &Rules) -> Option<&'v str> {
        let symbol = values.get("symbol")?.trim_start_matches("__imp_");
        // Mach-O and 32-bit Windows add an underscore.
        let symbol = symbol.strip_prefix('_').filter(|c| c.starts_with("__")).unwrap_or(symbol);
        rules.family(symbol).map(|_| symbol)
    }

    /// The target that a line's `values` name, unless no link can have made it.
    pub(crate) fn target(values: &Values) -> Option<String> {
        let is_object = |name: &str| [".o", ".obj", ".lo"].iter().any(|end| name.ends_with(end));
        values.get("target").filter(|name| !is_object(name) && file_name(name) != "all").cloned()
    }

    /// Whether a line that tells this can still be part of the link, or ends it.
    pub(crate) fn accepts(&self, tells: LinkLineKind) -> bool {
        match tells {
            LinkLineKind::TargetAfter | LinkLineKind::End | LinkLineKind::Failed => true,
            LinkLineKind::Linking | LinkLineKind::Command => false,
            _ => self.end.is_none(),
        }
    }

    pub(crate) fn push(
        &mut self,
        tells: LinkLineKind,
        values: &Values,
        line: &[u8],
        rules: &Rules,
    ) {
        let value = |name| values.get(name).cloned();
        let named = Reference { object: value("object"), function: value("function") };
        match tells {
            LinkLineKind::Undefined => {
                self.symbol = Self::symbol(values, rules).map(str::to_owned);
                let reference = if named.object.is_some() { named } else { self.referrer.clone() };
                self.refer(reference, line);
            }
            LinkLineKind::Referrer => self.referrer = named,
            LinkLineKind::ReferencedBy => self.refer(named, line),
            LinkLineKind::Error => {
                self.link.errors.extend(self.has_room(2).then(|| super::text(line)))
            }
            LinkLineKind::End | LinkLineKind::TargetAfter => {
                self.end(tells, Self::target(values), line)
            }
            LinkLineKind::Failed | LinkLineKind::Linking | LinkLineKind::Command => {}
        }
    }

    fn end(&mut self, tells: LinkLineKind, target: Option<String>, line: &[u8]) {
        // The failure of a compile beside it says nothing of the link.
        if tells == LinkLineKind::TargetAfter && target.is_none() {
            return;
        }
        match &self.end {
            Some(end) if end == line => self.more_ends = MAX_MIXED.min(self.more_ends + 1),
            Some(_) => {}
            None => self.end = Some(line.to_vec()),
        }
        self.failed.extend(target);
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
        match self.end {
            None => PATIENCE,
            Some(_) if self.failed.len() > self.more_ends => 0,
            Some(_) => TARGET_PATIENCE,
        }
    }

    /// The link, and the targets that were named after it: one for each link that is mixed in.
    pub(crate) fn finish(self) -> (Link, Vec<String>) {
        (self.link, self.failed)
    }
}
