//! What AddressSanitizer's shadow bytes mean.

use std::sync::LazyLock;

use serde::Deserialize;

use super::table::table;

/// What a shadow value says of its eight bytes, in broad classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ShadowClass {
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShadowValue {
    bytes: Vec<u8>,
    pub(crate) class: ShadowClass,
    pub(crate) meaning: String,
}

#[derive(Deserialize)]
struct Table {
    values: Vec<ShadowValue>,
}

pub(crate) fn shadow_value(byte: u8) -> Option<&'static ShadowValue> {
    static TABLE: LazyLock<Table> = table!("shadow");
    TABLE.values.iter().find(|value| value.bytes.contains(&byte))
}
