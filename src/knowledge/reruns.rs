//! How each runner runs one test, from `grammars/tables/reruns.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::table::table;

pub(crate) static RERUNS: LazyLock<BTreeMap<String, Rerun>> = table!("reruns");

/// The table explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rerun {
    pub(crate) command: Vec<String>,
    pub(crate) folder: Option<String>,
    pub(crate) logs: Option<String>,
}
