//! `sanlog run`.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use super::origin::Origin;
use super::settings::{Settings, read_text};
use super::values::{parse_sanitizers, parse_seconds};
use super::{output, reading};
use crate::evidence::Environment;
use crate::evidence::options::Variables;
use crate::model::{Problem, Tool};
use crate::results::Status;
use crate::run::{Job, Memory};
use crate::suppress::{Dialect, File, Form};

/// Run a build or test command with the right sanitizer options, and triage all that it reports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sanlog run -- ctest -j8
  sanlog run --require address,undefined --excuse --baseline sanlog-baseline.json -- ctest -j8
  sanlog run --accurate -- ./build/pool_test
  sanlog run --prove --remember -- ctest -j8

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
    /// Settle whose leak it is: run the tests with a leak in doubt again, and trace their calls
    #[arg(long)]
    prove: bool,
    /// Stop each of those reruns after this long [default: 20 times the command's time, from 20 to 600]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    prove_timeout: Option<Duration>,
    /// Prove, and add what was proven to a rule file [default: sanlog-proven.toml, which every
    /// command reads]
    #[arg(long, value_name = "FILE", require_equals = true)]
    remember: Option<Option<PathBuf>>,
    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    output: output::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let output = args.output.prepare(settings, &[])?;
    let job = args.job(settings)?.shown_on(output.log_stream()).forwarding_signals();
    let triage = args.reading.triage(settings)?;
    let proven = args.remember.as_ref().map(|file| file.as_ref().unwrap_or(&settings.run.proven));
    // A file that cannot take the result is better known before the tests run.
    proven.map(|file| remembered(&Memory::default(), file, settings)).transpose()?;
    let mut ran = job.run(&triage)?;
    // The user's own variable wins over the flag.
    let variables = Variables::of(&Environment::of_process());
    let named = variables.get("LSAN_OPTIONS", "suppressions").map(Path::new);
    if let Some(Ok(file)) =
        named.or(args.suppressions(settings)).map(|it| File::open(it, Dialect::Lsan, Form::Text))
    {
        file.object_to_calls(&mut ran.report, &triage);
    }
    if let Some(file) = proven.filter(|_| !ran.memory.is_empty()) {
        let written = remembered(&ran.memory, file, settings).and_then(|text| {
            Ok(crate::files::replace(file, |out| out.write_all(text.as_bytes()))?)
        });
        let name = file.display().to_string();
        ran.report.problems.push(match written {
            Ok(()) => Problem::note(
                name,
                "it has what was proven; commit it, so that a bare log gets the same verdicts",
            ),
            Err(error) => Problem::error(name, format!("{error:#}")),
        });
    }
    Ok(output.finish(&mut ran.report, &triage, Origin::running(&job, args.reading.flags(settings))))
}

/// The new text of `file`.
fn remembered(memory: &Memory, file: &Path, settings: &Settings) -> anyhow::Result<String> {
    let earlier = if file.exists() { read_text(file)? } else { String::new() };
    let foreign = || {
        format!("{} has entries that --remember did not write, and would lose them", file.display())
    };
    memory.added_to(&earlier, &settings.rules).with_context(foreign)
}

impl Args {
    fn suppressions<'a>(&'a self, settings: &'a Settings) -> Option<&'a Path> {
        self.suppressions.as_deref().or(settings.run.suppressions.as_deref())
    }

    fn job(&self, settings: &Settings) -> anyhow::Result<Job> {
        let set = &settings.run;
        let job = Job::new(&self.command)
            .require(if self.require.is_empty() {
                set.require.clone()
            } else {
                self.require.concat()
            })
            .exempt(set.exempt.iter().chain(&self.exempt))
            .excusing(self.excuse || set.excuse && !self.no_excuse)
            .accurate(self.accurate || set.accurate)
            .proving(self.prove || self.remember.is_some() || set.prove);
        let job =
            self.prove_timeout.or(set.prove_timeout).into_iter().fold(job, Job::prove_timeout);
        let Some(path) = self.suppressions(settings) else {
            return Ok(job);
        };
        // LeakSanitizer would notice a missing file only at the first leak.
        File::open(path, Dialect::Lsan, Form::Text)?;
        Ok(job.suppressions(path::absolute(path).context("cannot find the working folder")?))
    }
}
