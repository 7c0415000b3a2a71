//! `sanlog run`.

use std::ffi::OsString;

use super::settings::Settings;
use super::{output, reading};
use crate::results::Status;
use crate::run::Job;
use crate::suppress::Silence;

/// Run a build or test command with the right sanitizer options, and triage all that it reports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sanlog run -- ctest -j8
  sanlog run --accurate -- ./build/pool_test

A command that fails never gives status 0.")]
pub(super) struct Args {
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Record whole allocation stacks, also through code without frame pointers; slower
    #[arg(long)]
    accurate: bool,
    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    output: output::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let output = args.output.prepare(settings, &[])?;
    let job = Job::new(args.command).accurate(args.accurate);
    let job = job.shown_on(output.log_stream()).forwarding_signals();
    let mut ran = job.run(&args.reading.triage(settings)?)?;
    let written = output.finish(&mut ran.report, &settings.rules, Silence::by_running(&job));
    Ok(written.max(ran.status(output.gate())))
}
