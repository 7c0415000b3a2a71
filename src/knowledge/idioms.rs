//! What a diagnosis knows of libraries and names, from `grammars/tables/idioms.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::glob::Globs;
use super::table::table;

pub(crate) static IDIOMS: LazyLock<Idioms> = table!("idioms");

/// The table explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Idioms {
    families: BTreeMap<Trouble, Globs>,
    pub(crate) words: Words,
    pub(crate) names: Names,
    pub(crate) allocators: BTreeMap<String, Allocator>,
    pub(crate) copiers: BTreeMap<String, Copier>,
}

/// A family of kinds that are diagnosed alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Trouble {
    Null,
    DeadLocal,
    Overflow,
    Recursion,
    Mismatch,
    WrongType,
    BadFree,
    Huge,
    Uninitialised,
    Race,
    Deadlock,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Words {
    pub(crate) releases: Globs,
    pub(crate) allocates: Globs,
    pub(crate) wraps: Globs,
    pub(crate) tests: Globs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Names {
    pub(crate) borrowers: Globs,
    pub(crate) returning: Globs,
    pub(crate) string_readers: Globs,
    pub(crate) lengths: Globs,
    pub(crate) growing: Globs,
    pub(crate) erasing: Globs,
    pub(crate) viewing: Globs,
    pub(crate) iterating: Globs,
    pub(crate) locking: Globs,
    pub(crate) views: Globs,
    pub(crate) bytes: Globs,
    pub(crate) guards: Globs,
    pub(crate) sharing: Globs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Allocator {
    #[serde(default)]
    pub(crate) size: Vec<usize>,
    pub(crate) release: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Copier {
    pub(crate) to: usize,
    pub(crate) from: Option<usize>,
    pub(crate) length: Option<usize>,
    #[serde(default)]
    pub(crate) terminator: bool,
}

impl Idioms {
    pub(crate) fn trouble(&self, kind: &str) -> Option<Trouble> {
        self.families.iter().find(|(_, kinds)| kinds.matches(kind)).map(|(&trouble, _)| trouble)
    }
}
