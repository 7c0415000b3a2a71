//! Reads AddressSanitizer's shadow dump.

use crate::knowledge::{ShadowClass, shadow_value};
use crate::model::Shadow;

/// How many of the program's bytes one shadow byte describes.
const GRANULE: i128 = 8;

pub(in crate::render) fn class(value: u8) -> ShadowClass {
    shadow_value(value).map_or(ShadowClass::Poisoned, |known| known.class)
}

/// What `value` marks; for one that a later runtime added, what the report's legend calls it.
pub(in crate::render) fn meaning(shadow: &Shadow, value: u8) -> &str {
    let legend = shadow.legend.get(&value).map(|label| &**label);
    shadow_value(value)
        .map(|known| &*known.meaning)
        .or(legend)
        .unwrap_or("memory that may not be used")
}

/// A dump read from its bracketed byte. The rows' labels are not needed, which is as well: they
/// are shadow addresses in older runtimes and program addresses in newer ones.
pub(super) struct Dump<'a> {
    shadow: &'a Shadow,
    /// The index of the bracketed byte among all bytes.
    marked: usize,
}

impl<'a> Dump<'a> {
    pub(super) fn new(shadow: &'a Shadow) -> Option<Self> {
        let mut rows = shadow.rows.iter().enumerate();
        let marked = rows.find_map(|(row, bytes)| Some(row * 16 + usize::from(bytes.marked?)))?;
        Some(Self { shadow, marked })
    }

    /// The shadow byte so many places after the bracketed one.
    fn value(&self, places: i128) -> Option<u8> {
        let index = usize::try_from(self.marked as i128 + places).ok()?;
        Some(self.shadow.rows.get(index / 16)?.bytes[index % 16])
    }

    /// Whether the byte at `distance` from the report's `address` is valid, if the dump shows it.
    pub(super) fn is_valid(&self, address: u64, distance: i128) -> Option<bool> {
        let byte = i128::from(address) % GRANULE + distance;
        Some(match self.value(byte.div_euclid(GRANULE))? {
            0 => true,
            valid @ 1..=7 => byte.rem_euclid(GRANULE) < valid.into(),
            _ => false,
        })
    }

    /// The value that made the access fail. After a partly valid granule it is the next one, and
    /// a wide access may start in wholly valid ones.
    pub(super) fn culprit(&self) -> Option<u8> {
        (0..=8).map_while(|places| self.value(places)).find(|&value| value > 7)
    }

    pub(super) fn sentence(&self) -> Option<String> {
        let marked = self.value(0)?;
        let culprit = self.culprit().map(|value| (value, meaning(self.shadow, value)));
        let then = culprit.map(|(value, meaning)| format!(", then {value:02x} marks {meaning}"));
        let then = then.unwrap_or_default();
        Some(match marked {
            0 => format!("Shadow byte 00 marks 8 valid bytes{then}."),
            1 => format!("Shadow byte 01 marks only the first of 8 bytes as valid{then}."),
            2..=7 => format!("Shadow byte {marked:02x} marks {marked} of 8 bytes as valid{then}."),
            _ => format!("Shadow byte {marked:02x} marks {}.", meaning(self.shadow, marked)),
        })
    }
}
