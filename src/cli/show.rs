//! `sanlog show`.

use std::path::PathBuf;

use anyhow::Context;

use super::origin::Origin;
use super::settings::Settings;
use super::{last, output, reading};
use crate::results::Status;

/// Tell all of one finding or group: whole stacks with source, facts, the report, and how to rerun it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sanlog show 7be1 build.log
  sanlog run -- ctest -j8; sanlog show 7be1")]
pub(super) struct Args {
    /// The id of a finding or a group, or its start
    id: String,
    /// Log files, folders, archives or saved results [default: a pipe, or else the last result of
    /// `run`, `replay` or a piped `triage`]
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
    let read = |paths: &[PathBuf]| {
        args.reading.read(&triage, "show", paths, settings, output.log_stream())
    };
    let given =
        (!args.paths.is_empty() || reading::is_piped()).then(|| read(&args.paths)).transpose()?;
    // A CI step's standard input is often an empty pipe.
    let given = given.filter(|it| {
        !args.paths.is_empty() || !it.is_complete() || it.inputs.iter().any(|it| !it.empty)
    });
    let (mut report, paths) = match given {
        Some(report) => (report, args.paths),
        None => {
            let paths = vec![
                last::path()
                    .filter(|it| it.is_file())
                    .context("name the log that has this finding")?,
            ];
            (read(&paths)?, paths)
        }
    };
    let origin = Origin::reading(&report, &paths, args.reading.flags(settings));
    output.show(&mut report, &args.id, &triage, origin)
}
