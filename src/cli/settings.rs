//! `sanlog.toml`, and the rules that it and the command line add.

use std::path::PathBuf;

use crate::Rules;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {}

/// A project's settings. A flag on the command line wins over its setting. Paths are resolved
/// against the folder of the file.
pub(super) struct Settings {
    /// The built-in rules, with those of `sanlog.toml` and `--rules`.
    pub(super) rules: Rules,
    pub(super) project_root: Option<PathBuf>,
    pub(super) binaries: Vec<PathBuf>,
    pub(super) tee: bool,
    /// As `--format` spells it.
    pub(super) format: Option<String>,
    /// Each a format as `--report` spells it, and its file.
    pub(super) reports: Vec<(String, PathBuf)>,
    /// An empty list is `--fail-on none`.
    pub(super) fail_on: Option<Vec<crate::Verdict>>,
    pub(super) baseline: Option<PathBuf>,
}

impl Settings {
    pub(super) fn load(_args: &Args) -> anyhow::Result<Self> {
        Ok(Self {
            rules: Rules::builtin(),
            project_root: None,
            binaries: Vec::new(),
            tee: false,
            format: None,
            reports: Vec::new(),
            fail_on: None,
            baseline: None,
        })
    }
}
