//! How to read compile and link commands, from `grammars/tables/compilers.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::table::table;

pub(crate) static COMPILERS: LazyLock<Compilers> = table!("compilers");

/// The table explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Compilers {
    pub(crate) source_endings: Vec<String>,
    pub(crate) no_link_flags: Vec<String>,
    pub(crate) output_flags: Vec<String>,
    pub(crate) joined_output_flags: Vec<String>,
    pub(crate) warnings: Vec<String>,
}
