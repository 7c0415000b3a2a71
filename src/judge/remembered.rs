//! Knows a leak again that a vendor entry lists as proven.

use std::sync::Arc;

use super::stack::{Library, StackFacts};
use crate::knowledge::{Rules, Sign};
use crate::model::event::Leak;
use crate::model::{self, OwnedFrame, Owner, Symbol};

/// Positions among the vendors, and in that vendor's list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Remembered {
    vendor: usize,
    proven: usize,
    /// How many of the record's frames it covers.
    depth: usize,
}

impl Remembered {
    /// Of those that fit, the one that covers most. In a tie, the project's leak wins.
    pub(super) fn of(leak: &Leak, rules: &Rules) -> Option<Self> {
        let vendors = rules.entries.vendors.iter().enumerate();
        let all = vendors
            .flat_map(|(vendor, it)| it.proven.iter().enumerate().map(move |it| (vendor, it)));
        let fitting = all.filter_map(|(vendor, (proven, it))| {
            Some((Self { vendor, proven, depth: it.depth_in(leak)? }, it.handed_by.is_some()))
        });
        fitting.max_by_key(|&(it, is_handed)| (it.depth, is_handed)).map(|(it, _)| it)
    }

    /// `printed` are the record's frames.
    pub(super) fn consult<'r>(
        self,
        printed: &[Arc<Symbol>],
        stack: &mut StackFacts<'r>,
        rules: &'r Rules,
    ) {
        // A stack that goes on in a library is another than the one that was proven.
        let is_next = |it: &&OwnedFrame| {
            printed.get(self.depth) == Some(it.bare.as_ref().unwrap_or(&it.symbol))
        };
        if stack
            .frames
            .iter()
            .skip(self.depth)
            .find(is_next)
            .is_some_and(|it| it.owner == Owner::Vendor)
        {
            return;
        }
        let known = &rules.entries.vendors[self.vendor];
        let proven = &known.proven[self.proven];
        stack.facts.add(
            if proven.handed_by.is_some() { Sign::RememberedHanded } else { Sign::Remembered },
            true,
        );
        if proven.handed_by.is_some() {
            stack.set("entry", proven.handed_by.clone());
            stack.set("release", proven.release.clone());
        }
        if stack.outer.as_ref().is_none_or(|it| it.known.is_none()) {
            let module = stack.outer.take().and_then(|it| it.shown.module);
            let shown = model::Vendor {
                name: known.name().to_owned(),
                module,
                version: None,
                package: None,
            };
            let (distributed, versioned, frame) = Default::default();
            stack.outer =
                Some(Library { known: Some(known), shown, distributed, versioned, frame });
        }
    }
}
