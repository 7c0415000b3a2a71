//! `sanlog merge`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::origin::Origin;
use super::output;
use super::settings::Settings;
use crate::model::{Problem, Report};
use crate::results::Status;

/// Join the saved results of many jobs into one
#[derive(clap::Args)]
#[command(after_help = "Each job is named after its file, without `.json`.")]
pub(super) struct Args {
    /// Results saved with `--format json`, or earlier merges of them
    #[arg(value_name = "RESULT.json", required = true)]
    results: Vec<PathBuf>,
    #[command(flatten)]
    output: output::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let output = args.output.prepare(settings, &args.results)?;
    let mut seen = BTreeSet::new();
    let once = |path: &&PathBuf| seen.insert(path.canonicalize().unwrap_or(path.to_path_buf()));
    let mut report = Report::merge(args.results.iter().filter(once).map(|path| read(path)));
    let origin = Origin::reading(&report, &args.results, settings.flags.clone());
    Ok(output.finish(&mut report, &settings.triage(), origin))
}

/// The result in `path`. One that cannot be read does not cost the other jobs' findings.
fn read(path: &Path) -> Report {
    let name = path.display().to_string();
    let read = || anyhow::Ok(Report::from_json(&fs::read(path)?)?);
    match read() {
        Ok(mut report) => {
            report.set_job(name.strip_suffix(".json").unwrap_or(&name).trim_start_matches("./"));
            report
        }
        Err(error) => Problem::error(name, error).into(),
    }
}
