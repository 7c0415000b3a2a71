//! `sanlog run`.

use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::Context;

use super::origin::Origin;
use super::settings::Settings;
use super::values::parse_sanitizers;
use super::{output, reading};
use crate::model::Tool;
use crate::results::Status;
use crate::run::Job;
use crate::suppress::{Dialect, File, Form};

/// Run a build or test command with the right sanitizer options, and triage all that it reports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sanlog run -- ctest -j8
  sanlog run --require address,undefined --excuse --baseline sanlog-baseline.json -- ctest -j8
  sanlog run --accurate -- ./build/pool_test

Without --excuse, a command that fails never gives status 0.")]
pub(super) struct Args {
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Fail unless these sanitizers check every program of the project that runs, by their names
    /// after -fsanitize=
    #[arg(long, value_name = "SANITIZER,...|none", value_parser = parse_sanitizers)]
    require: Vec<Vec<Tool>>,
    /// Require nothing of the programs with this file name or path; `*` is any text; repeatable
    #[arg(long, value_name = "NAME")]
    exempt: Vec<String>,
    /// Pass a command whose tests failed only on findings that pass the gate
    #[arg(long, overrides_with = "no_excuse")]
    excuse: bool,
    /// Undo `excuse = true` in sanlog.toml
    #[arg(long)]
    no_excuse: bool,
    /// Give LeakSanitizer this suppression file, unless LSAN_OPTIONS names another
    #[arg(long, value_name = "FILE")]
    suppressions: Option<PathBuf>,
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
    let job = args.job(settings)?.shown_on(output.log_stream()).forwarding_signals();
    let triage = args.reading.triage(settings)?;
    let mut ran = job.run(&triage)?;
    Ok(output.finish(&mut ran.report, &triage, Origin::running(&job, args.reading.flags(settings))))
}

impl Args {
    fn job(&self, Settings { run: set, .. }: &Settings) -> anyhow::Result<Job> {
        let job = Job::new(&self.command)
            .require(if self.require.is_empty() {
                set.require.clone()
            } else {
                self.require.concat()
            })
            .exempt(set.exempt.iter().chain(&self.exempt))
            .excusing(self.excuse || set.excuse && !self.no_excuse)
            .accurate(self.accurate || set.accurate);
        let Some(path) = self.suppressions.as_ref().or(set.suppressions.as_ref()) else {
            return Ok(job);
        };
        // LeakSanitizer would notice a missing file only at the first leak.
        File::open(path, Dialect::Lsan, Form::Text)?;
        Ok(job.suppressions(path::absolute(path).context("cannot find the working folder")?))
    }
}
