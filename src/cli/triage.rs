//! `sanlog triage`.

use std::path::PathBuf;

use super::{Settings, Status, output, reading};

/// Say whose problem each finding in a log is, and what to do next
#[derive(clap::Args)]
pub(super) struct Args {
    /// Log files, folders or archives; `-` or a pipe for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    output: output::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let output = args.output.prepare(settings)?;
    let report = args.reading.read_beside("triage", &args.paths, settings, output.log_stream())?;
    output.finish(report, &settings.rules)
}
