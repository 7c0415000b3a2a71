//! `sanlog init`.

use std::ffi::OsString;

use anyhow::Context;

use super::output::{self, tell};
use super::reading;
use super::settings::Settings;
use crate::adopt::{Adoption, Step, folder_around};
use crate::files;
use crate::render::{Format, View, escape_controls};
use crate::results::{Gate, Status};
use crate::run::{Job, Stream};
use crate::shell::quoted;

/// Set a project up so that `sanlog run` passes today's findings and fails on anything new
///
/// It runs the command, and writes sanlog.toml, a baseline, and suppressions for the vendors' leaks
/// if narrow ones can be proven. A command that leaks is run several times.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sanlog init -- ctest --test-dir build -j8

Exit status: 0 the files were written; 2 they were not. No file is overwritten.")]
pub(super) struct Args {
    /// The program that runs your tests, and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    reading: reading::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let folder = folder_around(&std::env::current_dir().context("cannot find the working folder")?);
    let job = Job::new(&args.command).shown_on(Stream::Stdout).forwarding_signals();
    let progress = |step| match step {
        Step::First => {}
        Step::WholeStacks => tell(
            "Running it again, for the whole stacks of its leaks and to prove whose they are.\n",
        ),
        Step::Proof => {
            tell("Running it a few more times, to prove rules for the vendors' leaks.\n")
        }
    };
    let adoption = Adoption::prepare(&folder, &job, &args.reading.triage(settings)?, progress);
    let adoption = adoption.and_then(|it| it.save().map(|()| it)).context("nothing was written")?;
    adoption.report.problems.iter().for_each(output::warn);

    let view = View::new(&adoption.report, &settings.rules).screen(output::screen());
    files::to_stdout(|out| {
        Format::Text.write(&view, &mut *out)?;
        writeln!(out, "\n{}", escape_controls(&next_steps(&adoption, &args.command)))
    })?;
    Ok(Status::Pass)
}

fn next_steps(adoption: &Adoption, command: &[OsString]) -> String {
    let files = quoted(adoption.files.iter().rev().map(|(path, _)| path)).unwrap_or_default();
    let command = quoted(command).unwrap_or_default();
    let outlook = match Gate::default().status(&adoption.report) {
        Status::Pass => "It passes today, and fails on anything new.",
        _ => "It fails until what is named above is mended, which no baseline can excuse.",
    };
    let remarks = adoption.remarks.join("\n");
    format!(
        "{remarks}\n\nCommit these files:\n  git add {files}\n\nRun this in CI:\n  sanlog run -- {command}\n{outlook}"
    )
}
