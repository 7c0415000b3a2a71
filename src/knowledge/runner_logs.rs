//! How test runners announce and keep their logs.

use std::sync::LazyLock;

use serde::Deserialize;

use super::glob::Globs;
use super::table::table;

pub(crate) static RUNNER_LOGS: LazyLock<RunnerLogs> = table!("runner-logs");

/// `grammars/tables/runner-logs.toml` explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct RunnerLogs {
    pub(crate) ctest_begins: String,
    pub(crate) ctest_ends: String,
    pub(crate) meson_log: String,
    pub(crate) automake_ends: String,
    pub(crate) build_tools: Vec<String>,
    pub(crate) configured_by: Vec<String>,
    pub(crate) log_folders: Vec<String>,
    pub(crate) log_files: Globs,
    pub(crate) frameworks: Vec<String>,
}
