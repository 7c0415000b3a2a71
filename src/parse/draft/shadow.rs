//! Collects AddressSanitizer's shadow dump, and the rows of its legend that the dump uses.

use super::details::push_bounded;
use crate::model::{Shadow, ShadowRow};
use crate::parse::intern::Interner;

/// A whole dump has this many rows.
const ROWS: usize = 11;
/// Lower values count the addressable bytes, and need no label.
const FIRST_POISON: u8 = 8;

pub(super) struct ShadowDump {
    shadow: Shadow,
    /// Whether a row holds the value at each index.
    holds: [bool; 256],
}

impl ShadowDump {
    pub(super) fn new() -> Self {
        Self { shadow: Shadow::default(), holds: [false; 256] }
    }

    pub(super) fn push_row(&mut self, row: ShadowRow) {
        row.bytes.iter().for_each(|&byte| self.holds[usize::from(byte)] = true);
        if self.shadow.rows.is_empty() {
            self.shadow.rows.reserve_exact(ROWS);
        }
        push_bounded(&mut self.shadow.rows, row);
    }

    pub(super) fn push_label(&mut self, byte: u8, label: &[u8], interner: &mut Interner) {
        if byte >= FIRST_POISON && self.holds[usize::from(byte)] {
            self.shadow.legend.insert(byte, interner.label(label));
        }
    }

    pub(super) fn finish(self) -> Option<Shadow> {
        (!self.shadow.rows.is_empty()).then_some(self.shadow)
    }
}
