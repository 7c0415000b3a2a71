//! Goes from the harvest of a command's first run to the one that its reruns have amended.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use super::experiment::Laboratory;
use super::memory::Memory;
use super::prover::{Prover, Reports};
use super::subjects::subjects;
use crate::evidence::Environment;
use crate::run::display::Display;
use crate::run::error::Reason;
use crate::run::harvest::{Harvest, OUTPUT, Sources};
use crate::run::job::Job;
use crate::run::launch::Launch;
use crate::run::options::Options;
use crate::run::signals::Signals;
use crate::run::tracer::Tracer;

/// What the reruns need to know of the first.
pub(in crate::run) struct FirstRun<'a> {
    pub(in crate::run) job: &'a Job,
    pub(in crate::run) environment: &'a Environment,
    pub(in crate::run) signals: &'a Signals,
    pub(in crate::run) options: &'a Options<'a>,
    pub(in crate::run) leaks: &'a Reports,
    /// Where the witness does not load, the tracer does not either.
    pub(in crate::run) is_witnessed: bool,
    /// A copy of what it printed.
    pub(in crate::run) output: PathBuf,
    pub(in crate::run) taken: Duration,
    /// What its processes were given beyond their variables.
    pub(in crate::run) asan_option: Option<&'static str>,
    pub(in crate::run) static_tls: u64,
}

impl FirstRun<'_> {
    /// The harvest once more, with what reruns show in the place of the leaks in doubt.
    pub(in crate::run) fn prove(
        &self,
        harvest: Harvest,
        sources: Sources<'_>,
    ) -> Result<(Harvest, Memory), Reason> {
        let (command, mut prover) = (self.command()?, Prover::new(self.laboratory(&sources)));
        subjects(self.leaks.take(), &harvest, &command)
            .into_iter()
            .for_each(|it| prover.settle(it));
        let (note, Prover { amendments, memory, .. }) = (prover.note(), prover);
        if amendments.is_empty() {
            return Ok((harvest, memory));
        }
        let mut triage = sources.triage.for_run(self.environment.clone());
        triage.amend = Some(Box::new(move |report| amendments.apply(report)));
        let mut printed = triage.read(OUTPUT, File::open(&self.output)?);
        printed.problems.extend(note);
        let sources = Sources { triage: &triage, display: &Display::new(None), ..sources };
        Ok((sources.harvest(printed, harvest.census, harvest.lineage)?, memory))
    }

    fn command(&self) -> Result<Launch, Reason> {
        let ours = self.options.variables(false, &self.job.overrides, None)?;
        let ours = ours.into_iter().map(|(name, value)| (OsString::from(name), value));
        Ok(Launch {
            program: self.job.command[0].clone(),
            arguments: self.job.command.clone(),
            folder: self.environment.resolve(""),
            variables: std::env::vars_os().chain(ours).collect(),
        })
    }

    fn laboratory<'a>(&'a self, sources: &Sources<'a>) -> Laboratory<'a> {
        let (folder, usual) = (sources.folder.path(), (20 * self.taken).as_secs().clamp(20, 600));
        Laboratory {
            triage: sources.triage,
            folder,
            signals: self.signals,
            tracer: self.is_witnessed.then(|| Tracer::new(folder)).flatten(),
            audit: self.environment.variable("LD_AUDIT").map(Into::into),
            options: self.asan_option.unwrap_or_default(),
            static_tls: self.static_tls,
            timeout: self.job.prove_timeout.unwrap_or(Duration::from_secs(usual)),
            runs: 0,
        }
    }
}
