//! The command that writes a suppression file for a result's vendor leaks.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::account::{KEEP_LOADED, USE_BASELINE};
use super::coverage::{Coverage, Fate};
use super::dialect::Dialect;
use super::plan::Plan;
use super::syntax::Listing;
use super::testbed::{Intent, Policy, Testbed};
use crate::model::{Finding, Novelty, Report, Symbol, Tool, Verdict};
use crate::run::Job;
use crate::shell::{quoted, shell_paths};

/// The `sanlog suppress` command that output advises for a vendor's leak. By default it reads a pipe.
#[derive(Clone, Debug)]
pub struct Silence {
    way: Way,
    flags: Option<String>,
}

/// How the command gets the leaks, with its paths or its command as shell words.
#[derive(Clone, Debug)]
enum Way {
    Pipe,
    Reading(String),
    Running(String),
    /// Neither the logs nor their stacks are at hand.
    None,
}

impl Default for Silence {
    fn default() -> Self {
        Self { way: Way::Pipe, flags: None }
    }
}

impl Silence {
    /// The command that proves its rules by running `job` again.
    pub fn by_running(job: &Job) -> Self {
        Self { way: quoted(job.command()).map_or(Way::Pipe, Way::Running), flags: None }
    }

    /// The command that reads `paths` again: the logs, folders or saved results that `report` came
    /// from. Without any, it names the inputs of `report`. It looks up which of them exist.
    ///
    /// It names every log, not only those with a vendor's leak: a rule is withheld only if
    /// `suppress` sees the project's own leak that it would hide.
    pub fn by_reading(report: &Report, paths: &[PathBuf]) -> Self {
        if !report.findings.iter().any(Self::applies_to) {
            return Self::default();
        }
        let has_records = report.findings.iter().all(|finding| finding.records.is_some());
        let named = || shell_paths(paths.iter().map(PathBuf::as_path)).filter(|_| has_records);
        // A member of an archive is named as if the archive were a folder.
        let logs =
            report.inputs.iter().map(|it| Path::new(&it.name).ancestors().find(|it| it.is_file()));
        // The logs of several jobs often have one name, and lie on other machines.
        let logs = || {
            shell_paths(
                logs.collect::<Option<BTreeSet<_>>>().filter(|_| !report.has_several_jobs())?,
            )
        };
        let otherwise = if has_records { Way::Pipe } else { Way::None };
        Self { way: named().or_else(logs).map_or(otherwise, Way::Reading), flags: None }
    }

    /// No command, for reports that cannot be had again.
    pub fn none() -> Self {
        Self { way: Way::None, flags: None }
    }

    /// Adds the flags without which the command would reach other verdicts, such as `--rules FILE`.
    #[must_use]
    pub fn with_flags(self, flags: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self { flags: quoted(flags), ..self }
    }

    /// The sentence before the command, and the command.
    pub(crate) fn advice(&self) -> Option<(&'static str, String)> {
        let flags = self.flags.as_ref().map(|flags| format!(" {flags}")).unwrap_or_default();
        Some(match &self.way {
            Way::Pipe => (
                "To silence it, pipe the same output into:",
                format!("sanlog suppress{flags} -o lsan.supp"),
            ),
            Way::Reading(paths) => {
                ("To silence it:", format!("sanlog suppress {paths}{flags} -o lsan.supp"))
            }
            Way::Running(command) => (
                "To silence it, with rules proven by running again:",
                format!("sanlog suppress{flags} -o lsan.supp --verify -- {command}"),
            ),
            Way::None => return None,
        })
    }

    /// The ids of the vendors' leaks in `report` that the command would leave as they are.
    pub(crate) fn withheld(&self, report: &Report) -> BTreeSet<String> {
        let Ok(policy) = Policy::new(Dialect::Lsan, &[], &[], &Listing::default()) else {
            return BTreeSet::new();
        };
        let testbed = Testbed::new(&report.findings, &policy);
        let plan = Plan::new(&testbed, &[]);
        let rules = plan.rules();
        let coverage = Coverage::new(&testbed, &rules);
        let wanted = testbed
            .items
            .iter()
            .filter(|it| it.intent == Intent::Hide && it.finding.records.is_some());
        let kept =
            wanted.filter(|item| coverage.forecast(item).0 == Fate::Kept).map(|item| item.finding);
        // A second run gets whole stacks, each report apart, and so perhaps a narrower rule.
        let may_improve = |finding: &Finding| {
            matches!(self.way, Way::Running(_))
                && finding.records().iter().any(|it| it.truncated || it.garbled)
        };
        kept.filter(|finding| !may_improve(finding)).map(|finding| finding.id.clone()).collect()
    }

    /// What to do about a leak that is [withheld](Self::withheld), in sentences.
    pub(crate) fn way_out(finding: &Finding) -> [&'static str; 2] {
        let mut frames = finding.stacks.iter().flat_map(|stack| stack.frames.iter());
        match frames.any(|frame| *frame.printed() == Symbol::default()) {
            true => ["No rule can name a library that was unloaded.", KEEP_LOADED],
            false => [
                "It has to stay in the log for now: each rule that would hide it could hide a leak of yours too.",
                USE_BASELINE,
            ],
        }
    }

    pub(crate) fn applies_to(finding: &Finding) -> bool {
        let is_there = !matches!(finding.baseline, Some(Novelty::Gone | Novelty::Unchecked));
        finding.verdict == Verdict::VendorLeak && finding.tool == Tool::Lsan && is_there
    }
}
