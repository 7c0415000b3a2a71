//! The programs that are not a project's own, from `grammars/tables/programs.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::glob::Globs;
use super::table::table;

pub(crate) static PROGRAMS: LazyLock<Programs> = table!("programs");

/// The table explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Programs {
    shells: Globs,
    pub(crate) interpreters: Globs,
    pub(crate) emulators: Globs,
    pub(crate) tools: Globs,
    pub(crate) installed: Globs,
    pub(crate) system: Globs,
    pub(crate) environments: Vec<String>,
    pub(crate) probes: Globs,
}

impl Programs {
    /// Whether the program with this file name is a shell or an interpreter.
    pub(crate) fn runs_scripts(&self, name: &str) -> bool {
        self.shells.matches(name) || self.interpreters.matches(name)
    }
}
