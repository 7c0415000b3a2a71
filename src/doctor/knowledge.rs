//! The data in `grammars/doctor/`, read on first use.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::knowledge::table::table;

pub(super) static KNOWN: LazyLock<Known> = table!("sanitizers");
pub(super) static OPTIONS: LazyLock<Options> = table!("options");

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Known {
    pub(super) runtime_folders: Vec<String>,
    pub(super) cxx_symbols: Vec<String>,
    pub(super) symbolizers: Vec<String>,
    pub(super) cuda: Gpu,
    pub(super) rocm: Gpu,
    #[serde(rename = "sanitizer")]
    pub(super) sanitizers: Vec<Sanitizer>,
}

impl Known {
    pub(super) fn owner_of_symbol(&self, symbol: &str) -> Option<&Sanitizer> {
        self.sanitizers.iter().find(|sanitizer| symbol.starts_with(&sanitizer.prefix))
    }

    pub(super) fn owner_of_library(&self, path: &str) -> Option<&Sanitizer> {
        self.sanitizers.iter().find(|sanitizer| is_among(path, &sanitizer.libraries))
    }
}

/// Whether the file name in `path` starts like one of `names`.
pub(super) fn is_among(path: &str, names: &[String]) -> bool {
    names.iter().any(|name| crate::names::file_name(path).starts_with(name))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gpu {
    pub(super) libraries: Vec<String>,
    /// The section that holds device code.
    pub(super) section: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Sanitizer {
    pub(super) name: String,
    /// What follows `-fsanitize=`.
    pub(super) flag: String,
    /// The environment variable with its options.
    pub(super) variable: String,
    /// How the symbols of its runtime start.
    pub(super) prefix: String,
    /// A symbol that every one of its runtimes defines.
    pub(super) marker: String,
    /// The function that clang adds to each file that it instruments.
    pub(super) constructor: Option<String>,
    /// Its shared runtimes, GCC's first.
    pub(super) libraries: Vec<String>,
    /// True when its runtime cannot share a process with another such.
    #[serde(default)]
    pub(super) exclusive: bool,
    pub(super) place: Place,
}

/// Where a shared runtime must stand among the libraries of a process.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Place {
    First,
    BeforeLibc,
    Anywhere,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Options {
    pub(super) common: Names,
    pub(super) variables: BTreeMap<String, Names>,
}

/// Options by the kind of value that they take.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Names {
    pub(super) switches: Vec<String>,
    pub(super) signals: Vec<String>,
    pub(super) numbers: Vec<String>,
    pub(super) texts: Vec<String>,
}

impl Names {
    pub(super) fn all(&self) -> impl Iterator<Item = &String> {
        self.switches.iter().chain(&self.signals).chain(&self.numbers).chain(&self.texts)
    }
}
