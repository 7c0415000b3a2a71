//! How test runners announce and keep their logs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::glob::Globs;
use super::table::table;

pub(crate) static RUNNER_LOGS: LazyLock<RunnerLogs> = table!("runner-logs");

/// `grammars/tables/runner-logs.toml` explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct RunnerLogs {
    pub(crate) ctest_begins: Vec<String>,
    pub(crate) ctest_ends: String,
    pub(crate) meson_log: String,
    pub(crate) automake_ends: String,
    pub(crate) build_tools: Vec<String>,
    pub(crate) configured_by: Vec<String>,
    pub(crate) log_folders: Vec<String>,
    pub(crate) log_files: Globs,
    pub(crate) frameworks: Vec<String>,
    pub(crate) build_folders: Vec<String>,
    pub(crate) case_passed: Vec<String>,
    pub(crate) own_failures: Globs,
    pub(crate) test_targets: Globs,
    pub(crate) stops_early: Globs,
    pub(crate) launchers: BTreeMap<String, Vec<i32>>,
    #[serde(rename = "runner")]
    pub(crate) runners: Vec<Runner>,
    #[serde(rename = "meson-default")]
    pub(crate) meson_defaults: Vec<MesonDefault>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RunnerKind {
    Ctest,
    Meson,
    Pytest,
    Automake,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Runner {
    pub(crate) kind: RunnerKind,
    pub(crate) names: Globs,
    pub(crate) statuses: Vec<i32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MesonDefault {
    pub(crate) variable: String,
    pub(crate) since: [u32; 3],
    pub(crate) options: String,
}
