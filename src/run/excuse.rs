//! Whether a command failed only because sanitizers stopped its programs.
//!
//! Under `--excuse`, leaks and other reports that a program lives through leave it its own exit
//! status. So a test that fails has either failed by itself or been stopped at a report. Whatever is
//! not shown to be the second counts as the first.

use std::collections::{BTreeSet, HashMap};
use std::process::ExitStatus;

use super::census::Start;
use super::child::signal_of;
use super::harvest::Harvest;
use super::programs::Programs;
use super::transcript::{Console, Transcript};
use crate::knowledge::{RUNNER_LOGS, RunnerKind};
use crate::model::{Finding, Outcome, Tool, without_case};
use crate::names::file_name;

const SIGABRT: i32 = 6;
/// A shell's status for a program that ended on that signal.
const ABORTED: i32 = 128 + SIGABRT;
/// Only ctest's statuses are higher, so that no other command of a script is likely to give them.
const MAX_COMMON_STATUS: i32 = 2;

pub(super) struct Inquest<'a> {
    pub(super) harvest: &'a Harvest,
    pub(super) programs: &'a Programs<'a>,
    pub(super) console: &'a Console,
    pub(super) exit: ExitStatus,
}

impl Inquest<'_> {
    /// The failures that no report accounts for.
    pub(super) fn unexcused(&self) -> Vec<String> {
        let Harvest { lineage, report, .. } = self.harvest;
        let failed = report.tests.iter().filter(|test| test.outcome == Outcome::Failed);
        let failed: Vec<_> = failed.map(|test| &*test.name).collect();
        if lineage.runners.is_empty() {
            return Vec::from_iter(self.of_programs(&failed));
        }
        let mut reasons = self.of_tests(&failed);
        reasons.extend(self.console.timeout.iter().map(|line| format!("A test timed out: {line}")));
        reasons.extend(
            self.console.broken_target.iter().map(|it| format!("More than tests failed: {it}")),
        );
        if reasons.is_empty() {
            reasons.extend(self.of_runners(failed.len()));
        }
        reasons
    }

    /// Without a runner, the whole command is one test, and `cases` are those that it says failed.
    fn of_programs(&self, cases: &[&str]) -> Option<String> {
        let Harvest { census, report, .. } = self.harvest;
        let starts = Vec::from_iter(
            (0..census.starts.len()).filter(|&it| self.programs.counts(&census.starts[it])),
        );
        let findings = Vec::from_iter(&report.findings);
        if let Some(why) = self.why_not_stopped(&starts, &findings, &self.console.transcript) {
            return Some(format!("It {why}."));
        }
        let is_reported = |case: &&&str| {
            findings.iter().any(|it| it.leaked.is_none() && it.tests.contains(**case))
        };
        if let Some(case) = cases.iter().find(|case| !is_reported(case)) {
            return Some(format!("{case} failed by itself."));
        }
        let is_abort = signal_of(self.exit) == Some(SIGABRT) || self.exit.code() == Some(ABORTED);
        let is_passed_on =
            self.exit.code().is_some_and(|it| self.launchers(starts.last().copied()).contains(&it));
        (!is_abort && !is_passed_on)
            .then(|| format!("It went on after the report, and ended with {}.", self.exit))
    }

    fn of_tests(&self, failed: &[&str]) -> Vec<String> {
        let Harvest { census, report, tests, identities, .. } = self.harvest;
        let mut findings: HashMap<_, Vec<_>> = HashMap::new();
        for finding in &report.findings {
            let tests = finding.tests.iter().map(|name| without_case(name));
            tests.for_each(|test| findings.entry(test).or_default().push(finding));
        }
        let mut starts: HashMap<_, Vec<_>> = HashMap::new();
        for (number, start) in
            census.starts.iter().enumerate().filter(|(_, it)| self.programs.counts(it))
        {
            starts
                .entry(start.place.test.and_then(|test| identities[test]))
                .or_default()
                .push(number);
        }
        // A test that ran twice, or two tests of one name, must each be accounted for.
        let mut runs: HashMap<_, Vec<_>> = HashMap::new();
        for (position, test) in
            tests.iter().enumerate().filter(|(_, it)| it.outcome != Outcome::Passed)
        {
            runs.entry(&*test.name).or_default().push(position);
        }
        let why_not = |name: &&str| {
            let findings = findings.get(name).map_or(&[][..], Vec::as_slice);
            let why = match runs.get(name) {
                None => Some("failed by itself".to_owned()),
                Some(runs) => runs.iter().find_map(|&run| match tests[run].timed_out {
                    true => Some("timed out".to_owned()),
                    false => {
                        let starts = starts.get(&Some(run)).map_or(&[][..], Vec::as_slice);
                        self.why_not_stopped(starts, findings, &tests[run].transcript)
                    }
                }),
            };
            Some(format!("{name} {}.", why?))
        };
        failed.iter().filter_map(why_not).collect()
    }

    /// Why a test with these `starts` and `findings` cannot be said to have ended at a report.
    fn why_not_stopped(
        &self,
        starts: &[usize],
        findings: &[&Finding],
        transcript: &Transcript,
    ) -> Option<String> {
        let Harvest { census, faulted, .. } = self.harvest;
        let last = starts.last().map(|&last| (last, &census.starts[last]));
        let Some((last, start)) =
            last.filter(|(_, start)| findings.iter().any(|it| self.stops(it, start)))
        else {
            return Some(match findings.is_empty() {
                true => "failed by itself".to_owned(),
                false => "failed by itself, since its reports do not stop a program".to_owned(),
            });
        };
        if let Some(line) = transcript.own_failure() {
            return Some(format!("also failed a check of its own: {line}"));
        }
        let was_last = starts.len() == 1
            || faulted.contains(&last)
            || transcript.faulted.contains(&start.own_pid);
        (!was_last).then(|| "went on after the report, and may have failed by itself".to_owned())
    }

    fn stops(&self, finding: &Finding, start: &Start) -> bool {
        let files = start.libraries.iter().chain([&start.program]);
        let mut checks =
            files.filter_map(|&file| self.harvest.census.binaries[file].checks.as_ref());
        match finding.tool {
            // Under `handle_abort=1` that is the report of the program's own `abort()`.
            _ if finding.kind == "ABRT" || finding.leaked.is_some() => false,
            Tool::Glibc => true,
            Tool::Ubsan if checks.all(|checks| checks.ubsan_halts) => true,
            tool => start.settings.halting.contains(&tool),
        }
    }

    /// Whether the command's end is just its runners' word that `failed` tests have failed.
    fn of_runners(&self, failed: usize) -> Option<String> {
        let Harvest { census, .. } = self.harvest;
        let runners = &self.harvest.lineage.runners;
        let has = |kind| runners.iter().any(|runner| runner.kind == kind);
        let Console { pytest_failed, pytest_count, .. } = self.console;
        if failed == 0 {
            return Some("None of its tests failed.".to_owned());
        } else if has(RunnerKind::Pytest)
            && (*pytest_count != failed || pytest_failed.len() != failed)
        {
            return Some("pytest counts failures that its summary does not tell apart.".to_owned());
        } else if let Some(flag) =
            runners.iter().flat_map(|it| &it.words).find(|it| RUNNER_LOGS.stops_early.matches(it))
        {
            return Some(format!("{flag} left out the tests after the first failure."));
        }
        let known = RUNNER_LOGS.runners.iter().filter(|runner| has(runner.kind));
        let mut statuses = self.launchers(runners.last().map(|runner| runner.start));
        statuses.extend(known.flat_map(|runner| &runner.statuses));
        statuses.extend(i32::try_from(failed).ok().filter(|_| has(RunnerKind::Meson)));
        let Some(status) = self.exit.code().filter(|status| statuses.contains(status)) else {
            return Some(format!("Its runner would not end with {}.", self.exit));
        };
        // automake's make goes on to write its summary.
        let last = runners
            .last()
            .filter(|it| it.kind != RunnerKind::Automake && status <= MAX_COMMON_STATUS)?;
        let after = census.starts[last.start..]
            .iter()
            .find(|it| it.place.runner.is_none() && it.own_pid != 0)?;
        let name = census.binaries[after.program].path.to_string_lossy();
        Some(format!("{} ran after the tests, and may be what failed.", file_name(&name)))
    }

    /// The statuses with which the build tools that led to `start` would pass on its failure.
    fn launchers(&self, start: Option<usize>) -> BTreeSet<i32> {
        let census = &self.harvest.census;
        let ancestors = std::iter::successors(start, |&start| census.starts[start].place.parent);
        let paths = ancestors
            .map(|start| census.binaries[census.starts[start].program].path.to_string_lossy());
        paths
            .filter_map(|path| RUNNER_LOGS.launchers.get(file_name(&path)))
            .flatten()
            .copied()
            .collect()
    }
}
