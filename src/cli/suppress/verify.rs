//! `sanlog suppress --verify`: runs a command without and with the rules.

use std::ffi::OsString;
use std::fs;
use std::process::ExitStatus;

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;

use super::{Args, Document, faults, require_whole, tell};
use crate::cli::process::Job;
use crate::cli::{Settings, Status};
use crate::model::Report;
use crate::suppress::{Addition, Dialect, History, Plan, Policy, Rule, Usage};
use crate::triage::Triage;

/// How often rules are added for vendor findings that surface once others are hidden.
const ROUNDS: usize = 5;

pub(super) fn run(document: &Document, args: &Args, settings: &Settings) -> anyhow::Result<Status> {
    prove(document, args, settings).context("nothing was proven or written")
}

fn prove(document: &Document, args: &Args, settings: &Settings) -> anyhow::Result<Status> {
    let mut runner = Runner {
        command: &args.command,
        dialect: args.tool,
        triage: args.reading.triage(settings)?.just_ran(),
        folder: tempfile::Builder::new().prefix("sanlog-").tempdir()?,
        runs: 0,
    };
    let (first, status) = runner.run(&[])?;
    ensure!(status.code().is_some(), "the command died early ({status})");
    runner.require_sanitizer(&first, status)?;
    let policy = Policy::new(args.tool, &first.findings, &args.include, &document.listing)?;
    let mut proof = Proof {
        runner,
        status,
        history: History::new(policy, first),
        existing: Vec::new(),
        plan: Plan::default(),
        dropped: Vec::new(),
    };

    if let Some(finding) = proof.adopt(document.listing.rules())? {
        let mut lines = faults(document, &proof.history.evidence());
        let name = document.name();
        lines.push(format!("The rules already in {name} hide a finding that must stay: {finding}"));
        lines.push(format!("{name} is unchanged. Remove or narrow the rule at fault.\n"));
        tell(&lines.join("\n"));
        return Ok(Status::Fail);
    }
    let settled = proof.extend()?;
    proof.finish(document, settled)
}

/// Runs the command.
struct Runner<'a> {
    command: &'a [OsString],
    dialect: Dialect,
    triage: Triage<'a>,
    /// Holds the rules on trial, so that the user's file is never in an unproven state.
    folder: TempDir,
    runs: usize,
}

impl Runner<'_> {
    fn run(&mut self, rules: &[&Rule]) -> anyhow::Result<(Report, ExitStatus)> {
        self.run_with(rules, Vec::new())
    }

    fn run_with(
        &mut self,
        rules: &[&Rule],
        mut overrides: Vec<(&'static str, &'static str, OsString)>,
    ) -> anyhow::Result<(Report, ExitStatus)> {
        self.runs += 1;
        tell(&format!("Run {}, rules: {}\n", self.runs, rules.len()));
        let file = self.folder.path().join("rules.supp");
        fs::write(&file, rules.iter().map(|rule| format!("{rule}\n")).collect::<String>())?;

        // With `exitcode=0` a status is the program's own, and the same with and without rules.
        let options: &[_] = match self.dialect {
            Dialect::Lsan => {
                &[("detect_leaks", "1"), ("max_leaks", "0"), ("print_suppressions", "1")]
            }
            Dialect::Ubsan | Dialect::Tsan => &[("halt_on_error", "0")],
            Dialect::Asan => &[],
        };
        let variable = self.dialect.variable();
        let options = options.iter().chain(&[("exitcode", "0")]);
        overrides.extend(options.map(|&(name, value)| (variable, name, value.into())));
        overrides.push((variable, "suppressions", file.into()));
        let accurate = self.dialect == Dialect::Lsan;
        let job = Job { command: self.command, accurate, overrides, live: false };
        let (report, status) = job.run(&self.triage)?;
        require_whole(&report)?;
        Ok((report, status))
    }

    /// Fails unless the sanitizer checked the run that gave `report`.
    fn require_sanitizer(&mut self, report: &Report, status: ExitStatus) -> anyhow::Result<()> {
        let (tool, runtime) = (self.dialect.tool(), self.dialect.runtime());
        let spoke = |f: &crate::Finding| f.tool == tool && !f.records.is_empty();
        if report.findings.iter().any(spoke) {
            return Ok(());
        }
        if let Some(finding) = report.findings.iter().find(|f| f.tool != crate::Tool::Ubsan) {
            bail!(
                "{runtime} reported nothing, and the command stopped on something else: {}; \
                 see `sanlog run -- COMMAND`",
                finding.title
            );
        }
        ensure!(self.dialect == Dialect::Lsan, "{runtime} reported nothing ({status})");
        ensure!(
            self.checks_for_leaks()?,
            "the command never ran under {runtime} ({status}); build it with -fsanitize=address \
             or -fsanitize=leak, and let it exit normally"
        );
        Ok(())
    }

    /// A clean run prints nothing, so this asks each leak check to name the threads that it scans.
    fn checks_for_leaks(&mut self) -> anyhow::Result<bool> {
        let logs = tempfile::tempdir_in(self.folder.path())?;
        let mut overrides = vec![("LSAN_OPTIONS", "log_threads", "1".into())];
        for variable in ["ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"] {
            overrides.push((variable, "log_path", logs.path().join("log").into()));
        }
        self.run_with(&[], overrides)?;
        for entry in fs::read_dir(logs.path())? {
            if memchr::memmem::find(&fs::read(entry?.path())?, b"Processing thread").is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Rules that are known to lose nothing, and the runs that show it.
struct Proof<'a> {
    runner: Runner<'a>,
    /// How the command ended without rules.
    status: ExitStatus,
    history: History,
    existing: Vec<&'a Rule>,
    plan: Plan,
    /// Rules that made a finding vanish, each with that finding.
    dropped: Vec<(Rule, String)>,
}

impl<'a> Proof<'a> {
    fn rules(&self) -> Vec<&Rule> {
        [&self.existing[..], &self.plan.rules()].concat()
    }

    /// Runs with `extra` beside the proven rules, and gives a finding that vanished, if one did.
    fn attempt(&mut self, extra: &[&Rule]) -> anyhow::Result<Option<String>> {
        let rules = [&self.existing[..], &self.plan.rules(), extra].concat();
        let (report, status) = self.runner.run(&rules)?;
        ensure!(
            status == self.status || status.success(),
            "the command died early or failed with the rules ({status}), unlike without them ({})",
            self.status
        );
        self.history.check(&report, &rules)?;
        let lost = self.history.lost(&report);
        if lost.is_none() {
            self.history.push(report);
        }
        Ok(lost)
    }

    /// As [`Self::attempt`], but makes sure that `extra` is to blame for what vanished.
    fn attempt_and_confirm(&mut self, extra: &[&Rule]) -> anyhow::Result<Option<String>> {
        let lost = self.attempt(extra)?;
        if lost.is_some()
            && let Some(finding) = self.attempt(&[])?
        {
            bail!("the command does not show the same findings on every run: {finding}");
        }
        Ok(lost)
    }

    /// Proves the rules that the file already has, or gives a finding that they hide.
    fn adopt(&mut self, rules: Vec<&'a Rule>) -> anyhow::Result<Option<String>> {
        let lost = if rules.is_empty() { None } else { self.attempt_and_confirm(&rules)? };
        self.existing = rules;
        Ok(lost)
    }

    /// Adds rules until no more are called for. False when the rounds ran out first.
    fn extend(&mut self) -> anyhow::Result<bool> {
        for round in 0..=ROUNDS {
            let mut settled = self.rules();
            // What a dropped rule matched holds on to a finding, whichever rule hides it.
            settled.extend(self.dropped.iter().map(|(rule, _)| rule));
            let mut next = Plan::new(&self.history.residue(), &settled);
            self.plan.withheld.append(&mut next.withheld);
            if next.additions.is_empty() {
                return Ok(true);
            } else if round < ROUNDS {
                let lost = self.attempt_and_confirm(&next.rules())?;
                self.sift(next.additions, lost)?;
            }
        }
        Ok(false)
    }

    /// Takes `additions` if they `lost` nothing, and otherwise halves them to find those at fault.
    fn sift(&mut self, mut additions: Vec<Addition>, lost: Option<String>) -> anyhow::Result<()> {
        match (lost, &additions[..]) {
            (None, _) => self.plan.additions.append(&mut additions),
            (Some(finding), [only]) => self.dropped.push((only.rule.clone(), finding)),
            (Some(_), _) => {
                let second = additions.split_off(additions.len() / 2);
                for half in [additions, second] {
                    let lost = self.attempt(&Vec::from_iter(half.iter().map(|a| &a.rule)))?;
                    self.sift(half, lost)?;
                }
            }
        }
        Ok(())
    }

    fn finish(mut self, document: &Document, settled: bool) -> anyhow::Result<Status> {
        self.plan.additions.sort();
        let rules = self.rules();
        let (mut account, gone) = self.history.account(&rules);
        account.explain(&self.plan);
        for (rule, finding) in &self.dropped {
            account.add(format!(
                "dropped: {rule} made a finding vanish that is reachable from the blocks it \
                 hides: {finding}. Fix that first."
            ));
        }
        if !settled {
            account.add(format!("warning: vendor findings still surfaced after {ROUNDS} rounds."));
        }
        account.add(
            match gone {
                true => {
                    "Verified: all that should go is gone, and every other finding is still there."
                }
                false => {
                    "Some findings that should go remain. The rules hide nothing that must stay."
                }
            }
            .to_owned(),
        );
        let usage = Usage::new(&self.history.all_evidence(), &rules, true);
        document.save(&self.plan.additions, &usage, &account)?;
        Ok(if gone { Status::Pass } else { Status::Fail })
    }
}
