//! `sanlog doctor`.

use std::path::PathBuf;

use super::origin::Origin;
use super::output;
use super::settings::Settings;
use crate::doctor::{Doctor, Examination};
use crate::evidence::Environment;
use crate::results::Status;
use crate::run::Echo;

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
    let output = args.output.prepare(settings, &args.paths)?;
    let doctor = Doctor::new(&settings.rules).environment(Environment::of_process());
    let doctor = args.preload.into_iter().fold(doctor, Doctor::preload);
    let Examination { inventory, mut report } = doctor.examine(&args.paths);
    Echo::new(output.log_stream()).write(inventory.to_string().as_bytes());
    Ok(output.finish(&mut report, &settings.triage(), Origin::unrepeatable()))
}
