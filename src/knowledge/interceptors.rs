//! The functions that the runtimes wrap, from `grammars/tables/interceptors.toml`.

use std::sync::LazyLock;

use foldhash::HashSet;
use serde::Deserialize;

use super::glob::Globs;
use super::table::table;

pub(crate) static INTERCEPTORS: LazyLock<Interceptors> = table!("interceptors");

/// The table explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Interceptors {
    pub(crate) calling_back: Globs,
    pub(crate) names: HashSet<String>,
}
