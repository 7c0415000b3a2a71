//! Proves rules by running a command without and with them.

use std::process::ExitStatus;

use super::error::{Error, Reason, Result};
use super::file::File;
use super::history::History;
use super::plan::{Addition, Plan};
use super::rule::Rule;
use super::trial::{Progress, Trials};
use super::update::Update;
use super::usage::Usage;
use crate::results::Status;
use crate::run::{Job, Ran};
use crate::triage::Triage;

/// How often rules are added for vendor findings that surface once others are hidden.
const ROUNDS: usize = 5;

/// What running a command showed of a suppression file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Proof {
    /// The file with the rules that lose no other finding. `None` when its own rules lose one.
    pub update: Option<Update>,
    /// What becomes of each finding, in lines.
    pub summary: String,
    /// A pass if all that should go is gone, and every other finding is still there.
    pub status: Status,
}

impl File {
    /// As [`File::extend`], but runs `job` without and with the rules, several times if need be,
    /// and keeps only the rules that lose no other finding.
    ///
    /// # Errors
    ///
    /// If the runs prove nothing: the sanitizer is not in the program, say, or the findings differ
    /// from run to run.
    pub fn verify(
        &self,
        job: &Job,
        triage: &Triage<'_>,
        mut progress: impl FnMut(Progress<'_>),
    ) -> Result<Proof> {
        let mut trials = Trials::new(job, triage, self.dialect, &mut progress)?;
        let first = trials.run(&[])?;
        if first.exit.code().is_none() {
            return Err(Error(Reason::Died(first.exit)));
        }
        trials.require_sanitizer(&first)?;
        let mut proven = Proven {
            trials,
            status: first.exit,
            history: History::new(self.policy(&first.report)?, first.report),
            existing: Vec::new(),
            plan: Plan::default(),
            dropped: Vec::new(),
        };

        if let Some(finding) = proven.adopt(self.listing.rules())? {
            let (mut lines, name) = (self.faults(&proven.history.testbed()), self.name());
            lines.push(format!(
                "The rules already in {name} hide a finding that must stay: {finding}"
            ));
            lines.push(format!("{name} is unchanged. Remove or narrow the rule at fault.\n"));
            return Ok(Proof { update: None, summary: lines.join("\n"), status: Status::Fail });
        }
        let settled = proven.extend()?;
        proven.finish(self, settled)
    }
}

/// Rules that are known to lose nothing, and the runs that show it.
struct Proven<'a> {
    trials: Trials<'a>,
    /// How the command ended without rules.
    status: ExitStatus,
    history: History,
    existing: Vec<&'a Rule>,
    plan: Plan,
    /// Rules that made a finding vanish, each with that finding.
    dropped: Vec<(Rule, String)>,
}

impl<'a> Proven<'a> {
    fn rules(&self) -> Vec<&Rule> {
        [&self.existing[..], &self.plan.rules()].concat()
    }

    /// Runs with `extra` beside the proven rules, and gives a finding that vanished, if one did.
    fn attempt(&mut self, extra: &[&Rule]) -> Result<Option<String>> {
        let rules = [&self.existing[..], &self.plan.rules(), extra].concat();
        let Ran { report, exit, .. } = self.trials.run(&rules)?;
        if exit != self.status && !exit.success() {
            return Err(Error(Reason::FailedWithRules(exit, self.status)));
        }
        self.history.check(&report, &rules).map_err(Error::of)?;
        let lost = self.history.lost(&report);
        if lost.is_none() {
            self.history.push(report);
        }
        Ok(lost)
    }

    /// As [`Self::attempt`], but makes sure that `extra` is to blame for what vanished.
    fn attempt_and_confirm(&mut self, extra: &[&Rule]) -> Result<Option<String>> {
        let lost = self.attempt(extra)?;
        if lost.is_some()
            && let Some(finding) = self.attempt(&[])?
        {
            return Err(Error(Reason::Unsteady(finding)));
        }
        Ok(lost)
    }

    /// Proves the rules that the file already has, or gives a finding that they hide.
    fn adopt(&mut self, rules: Vec<&'a Rule>) -> Result<Option<String>> {
        let lost = if rules.is_empty() { None } else { self.attempt_and_confirm(&rules)? };
        self.existing = rules;
        Ok(lost)
    }

    /// Adds rules until no more are called for. False when the rounds ran out first.
    fn extend(&mut self) -> Result<bool> {
        for round in 0..=ROUNDS {
            let mut settled = self.rules();
            // The blocks that a dropped rule matched point to a finding that must stay, so any
            // other rule for them would lose it too.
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
    fn sift(&mut self, mut additions: Vec<Addition>, lost: Option<String>) -> Result<()> {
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

    fn finish(mut self, file: &File, settled: bool) -> Result<Proof> {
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
        let usage = Usage::new(&self.history.whole_testbed(), &rules, true);
        let update = Update::new(file, &self.plan.additions, &usage, &account)?;
        let summary = update.summary().to_owned();
        Ok(Proof { update: Some(update), summary, status: Status::failing_if(!gone) })
    }
}
