//! `sanlog doctor`.

use std::path::PathBuf;

use super::reading::Echo;
use super::{Settings, Status, output};
use crate::doctor;
use crate::render::escape_controls;

/// Find toolchain mismatches in executables and libraries, without running them
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub(super) struct Args {
    /// ELF executables, libraries, objects, archives or build folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Judge the programs as if LD_PRELOAD began with LIBRARY; can be repeated
    #[arg(long, value_name = "LIBRARY")]
    preload: Vec<String>,
    #[command(flatten)]
    output: output::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let output = args.output.prepare(settings)?;
    let (inventory, report) = doctor::examine(&args.paths, &args.preload, &settings.rules);
    Echo::new(output.log_stream()).write(escape_controls(&inventory.to_string()).as_bytes());
    output.finish(report, &settings.rules)
}
