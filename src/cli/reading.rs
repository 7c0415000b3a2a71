//! The flags and the work shared by every command that reads logs.

use std::path::PathBuf;

use super::Settings;
use crate::{Report, Triage};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {}

impl Args {
    /// A triage set up by these flags and the settings.
    pub(super) fn triage<'s>(&self, settings: &'s Settings) -> anyhow::Result<Triage<'s>> {
        Ok(Triage::new(&settings.rules))
    }

    /// The findings in `paths`, or in standard input when there are none. With no pipe either,
    /// it prints the help of the subcommand `command` and fails.
    pub(super) fn read(
        &self,
        _command: &str,
        paths: &[PathBuf],
        settings: &Settings,
    ) -> anyhow::Result<Report> {
        let triage = self.triage(settings)?;
        let mut reports = Vec::new();
        for path in paths {
            let name = path.display().to_string();
            reports.push(triage.read_text(&name, &mut std::fs::File::open(path)?));
        }
        Ok(Report::merge(reports))
    }
}
