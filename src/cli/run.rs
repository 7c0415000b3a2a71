//! `sanlog run`.

use std::ffi::OsString;

use super::process::Job;
use super::{Settings, Status, output, reading};
use crate::model::Problem;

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
    let output = args.output.prepare(settings)?;
    let triage = args.reading.triage(settings)?.just_ran();
    let job =
        Job { command: &args.command, accurate: args.accurate, overrides: Vec::new(), live: true };
    let (mut report, exit) = job.run_beside(&triage, output.log_stream())?;
    if !exit.success() {
        let program = args.command[0].to_string_lossy();
        report.problems.push(Problem::note(program, format!("the command failed ({exit})")));
    }
    let least = if exit.success() { Status::Pass } else { Status::Fail };
    Ok(output.finish_run(report, &settings.rules, &args.command)?.max(least))
}
