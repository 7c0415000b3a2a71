//! `sanlog replay`.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::origin::Origin;
use super::settings::Settings;
use super::values::parse_seconds;
use super::{output, reading};
use crate::results::Status;
use crate::run::Replay;

/// Run a program on each of a fuzzer's inputs, and group the crashes by their bug
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sanlog replay crashes/ -- ./fuzz @@
  sanlog replay out/ --timeout 2 -- ./parse

An input that hangs, or kills the program without a report, gives status 1 too.")]
pub(super) struct Args {
    /// Input files, folders of them, or the output folder of AFL++
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The program and its arguments; the input takes the place of @@, or else is standard input
    #[arg(value_name = "PROGRAM", last = true, required = true)]
    command: Vec<OsString>,
    /// The time for each input, after which it counts as a hang [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// How many inputs run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    output: output::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let output = args.output.prepare(settings, &args.paths)?;
    let triage = args.reading.triage(settings)?;
    let replay = Replay::new(&args.command)
        .timeout(args.timeout.or(settings.timeout).unwrap_or(Replay::TIMEOUT));
    let replay = args.jobs.into_iter().fold(replay.catching_signals(), Replay::jobs);

    // It draws only on a terminal.
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("replaying {wide_bar} {pos} of {len}")?);
    let report = replay.run(&args.paths, &triage, |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    Ok(output.finish(&mut report?, &triage, Origin::unrepeatable()))
}
