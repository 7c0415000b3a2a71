//! `sanlog triage`.

use std::path::PathBuf;

use super::origin::Origin;
use super::settings::Settings;
use super::{output, reading};
use crate::results::Status;

/// Say whose problem each finding in a log is, and what to do next
#[derive(clap::Args)]
pub(super) struct Args {
    /// Log files, folders, archives or saved results; `-` or a pipe for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    output: output::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let output = args.output.prepare(settings, &reading::or_stdin(&args.paths))?;
    let triage = args.reading.triage(settings)?;
    let mut report =
        args.reading.read(&triage, "triage", &args.paths, settings, output.log_stream())?;
    let origin = Origin::reading(&report, &args.paths, args.reading.flags(settings));
    Ok(output.finish(&mut report, &triage, origin))
}
