//! What AddressSanitizer's shadow bytes mean.

use crate::model::Shadow;

/// How many of the program's bytes one shadow byte describes.
const GRANULE: i128 = 8;

/// What a shadow value says of its eight bytes, in broad classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(in crate::render) enum Class {
    Valid,
    /// Only the first bytes are valid.
    Partial,
    /// Padding between objects.
    Redzone,
    /// A whole object whose life has ended, or not begun.
    Dead,
    /// Any other bytes that may not be used.
    Poisoned,
}

/// The class of a shadow value and its meaning. The values are part of ASan's ABI.
fn decode(value: u8) -> (Class, Option<&'static str>) {
    let (class, meaning) = match value {
        0x00 => (Class::Valid, "valid memory"),
        0x01..=0x07 => (Class::Partial, "partly valid memory"),
        0xfa => (Class::Redzone, "the redzone around heap blocks"),
        0xf1..=0xf3 => (Class::Redzone, "the redzone around local variables"),
        0xf9 => (Class::Redzone, "the redzone around global variables"),
        0xca | 0xcb => (Class::Redzone, "the redzone around an alloca or a variable-length array"),
        0xbb => (Class::Redzone, "the redzone between an object's members"),
        0xac => (Class::Redzone, "the element count before an array from new[]"),
        0xfd => (Class::Dead, "freed heap memory"),
        0xf5 => (Class::Dead, "the frame of a function that has returned"),
        0xf8 => (Class::Dead, "a local variable whose scope has ended"),
        0xf6 => (Class::Dead, "a global variable that is not yet initialised"),
        0xf7 => (Class::Poisoned, "memory that the program itself poisoned"),
        0xfc => (Class::Poisoned, "a container's unused capacity"),
        _ => return (Class::Poisoned, None),
    };
    (class, Some(meaning))
}

pub(in crate::render) fn class(value: u8) -> Class {
    decode(value).0
}

/// What `value` marks; for one that a later runtime added, what the report's legend calls it.
pub(in crate::render) fn meaning(shadow: &Shadow, value: u8) -> &str {
    let legend = shadow.legend.get(&value).map(|label| &**label);
    decode(value).1.or(legend).unwrap_or("memory that may not be used")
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
