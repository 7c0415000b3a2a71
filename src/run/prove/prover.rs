//! Decides which tests run again, and what their records stand for.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;

use super::amend::{self, Site};
use super::experiment::{Conditions, Failure, Laboratory};
use super::memory::Memory;
use super::subjects::Subject;
use crate::judge::{self, Firmness, Standing};
use crate::knowledge::{Proven, allocation_site};
use crate::model::event::{Leak, Leaks};
use crate::model::proof::Proof;
use crate::model::{Address, Problem, Tool, Verdict};
use crate::run::launch::Launch;

/// After this many tests with one leak have failed or hung, the others with it are not tried.
const MOST_FAILURES: usize = 3;
/// How often a test runs that leaks less than it did at first, as one with threads may.
const MOST_TRIES: usize = 3;

/// What tells one process's report from another's, wherever it was logged.
type Identity = (Option<u32>, Vec<(u64, u64, Option<Address>)>);

fn identity(report: &Leaks) -> Identity {
    let record =
        |it: &Leak| (it.bytes, it.blocks, it.frames.last().and_then(|frame| frame.address));
    (report.pid, report.records.iter().map(record).collect())
}

/// The leak reports of a run.
#[derive(Default)]
pub(in crate::run) struct Reports(Mutex<IndexMap<Identity, Leaks>>);

impl Reports {
    pub(in crate::run) fn note(&self, report: &Leaks) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if report.tool == Tool::Lsan && !report.records.is_empty() {
            all.entry(identity(report)).or_insert_with(|| report.clone());
        }
    }

    pub(super) fn take(&self) -> Vec<Leaks> {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner))
            .into_values()
            .collect()
    }
}

/// What is to be judged in the place of some reports.
#[derive(Default)]
pub(super) struct Amendments(HashMap<Identity, Leaks>);

impl Amendments {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn apply(&self, report: &mut Leaks) {
        if let Some(amended) = self.0.get(&identity(report)) {
            // A runner may print a report and also log it, on other lines.
            let line = report.records[0].line;
            *report = amended.clone();
            let first = report.records.iter().map(|it| it.line).min().unwrap_or(line);
            report.records.iter_mut().for_each(|it| it.line = it.line - first + line);
        }
    }
}

/// A report with a record that is not settled.
struct Case {
    report: Leaks,
    standings: Vec<Standing>,
    /// For each site with such a record, all that the site leaked. Other tests may show the same.
    questions: BTreeMap<Site, Question>,
}

type Question = Vec<Proven>;

pub(super) struct Prover<'a> {
    laboratory: Laboratory<'a>,
    /// For the questions that were settled as a library's, the records that were traced.
    answers: BTreeMap<Question, Vec<Leak>>,
    failures: BTreeMap<Question, Vec<String>>,
    pub(super) amendments: Amendments,
    pub(super) memory: Memory,
    /// How many subjects had a leak in doubt, and how many of them ran again.
    counts: [usize; 2],
}

impl<'a> Prover<'a> {
    pub(super) fn new(laboratory: Laboratory<'a>) -> Self {
        let (answers, failures, amendments, memory, counts) = Default::default();
        Self { laboratory, answers, failures, amendments, memory, counts }
    }

    pub(super) fn settle(&mut self, Subject { name, launch, reports }: Subject<'_>) {
        let cases = Vec::from_iter(reports.into_iter().filter_map(|report| self.case(report)));
        self.counts[0] += usize::from(!cases.is_empty());
        let questions = || cases.iter().flat_map(|case| case.questions.values());
        let Some(open) = questions().find(|it| !self.answers.contains_key(*it)) else {
            return cases.iter().for_each(|case| self.answer(case));
        };
        let earlier = self.failures.get(open).filter(|all| all.len() >= MOST_FAILURES);
        let result = match earlier.filter(|_| questions().all(|it| self.failures.contains_key(it)))
        {
            Some(reasons) => {
                Err(format!("only in other tests with this leak, where {}", reasons[0]))
            }
            None => self.rerun(launch, &cases),
        };
        match result {
            Ok(again) => cases.iter().for_each(|case| self.conclude(case, &again, &name)),
            Err(why) => {
                questions()
                    .for_each(|it| self.failures.entry(it.clone()).or_default().push(why.clone()));
                cases.iter().for_each(|case| self.amend(case, case.report.clone(), &why));
            }
        }
    }

    /// What was run again, if anything.
    pub(super) fn note(&self) -> Option<Problem> {
        let untraced = if self.laboratory.tracer.is_some() {
            ""
        } else {
            ", with whole stacks only: tracing needs x86-64 Linux"
        };
        let what = match self.counts {
            [0, _] => return None,
            [1, _] => "the 1 test or command".to_owned(),
            [open, rerun] => format!("{rerun} of the {open} tests"),
        };
        Some(Problem::note("--prove", format!("ran again {what} with a leak in doubt{untraced}")))
    }

    fn standings(&self, report: &Leaks) -> Vec<Standing> {
        let triage = self.laboratory.triage;
        judge::standings(
            report,
            triage.rules,
            &mut triage.machine.inquiry(&triage.rules.entries.conventions),
        )
    }

    fn case(&self, report: Leaks) -> Option<Case> {
        let standings = self.standings(&report);
        let mut questions = BTreeMap::new();
        for (site, records) in amend::by_site(&report) {
            if records.iter().any(|&at| standings[at].firmness < Firmness::Settled) {
                let mut question = Vec::from_iter(
                    records.iter().map(|&at| Proven::of(&report.records[at], standings[at].depth)),
                );
                question.sort();
                questions.insert(site, question);
            }
        }
        (!questions.is_empty()).then_some(Case { report, standings, questions })
    }

    fn rerun(&mut self, launch: &Launch, cases: &[Case]) -> Result<Vec<Leaks>, String> {
        self.counts[1] += 1;
        let mut conditions = Conditions { whole_stacks: true, ignores_stacks: false };
        let (mut reports, mut tries) = (Vec::new(), 0);
        let lacks =
            |again: &[Leaks], case: &Case| !again.iter().any(|it| amend::covers(&case.report, it));
        while tries < MOST_TRIES && cases.iter().any(|case| lacks(&reports, case)) {
            match self.laboratory.run(launch, conditions) {
                Ok(mut again) => {
                    // A block that only a thread's stack points to then looks leaked, and is not.
                    if conditions.ignores_stacks {
                        let sites = cases
                            .iter()
                            .flat_map(|it| amend::by_site(&it.report).into_keys())
                            .collect();
                        again.iter_mut().for_each(|report| amend::restrict(report, &sites));
                    }
                    reports.extend(again);
                    (conditions.ignores_stacks, tries) = (true, tries + 1);
                }
                Err(Failure::Deadlock) if conditions.whole_stacks => {
                    conditions.whole_stacks = false
                }
                Err(Failure::Deadlock) => return Err("it hung in libgcc's unwinder".into()),
                Err(Failure::Other(why)) => return Err(why),
            }
        }
        Ok(reports)
    }

    /// `again` has the reports of the rerun of the test called `name`.
    fn conclude(&mut self, case: &Case, again: &[Leaks], name: &str) {
        let closest = again
            .iter()
            .min_by_key(|it| (!amend::covers(&case.report, it), amend::distance(&case.report, it)));
        let closest = closest
            .filter(|it| amend::distance(&case.report, it).0 < amend::by_site(&case.report).len());
        let amended =
            closest.map_or_else(|| case.report.clone(), |it| amend::replaced(&case.report, it));
        let (standings, sites) = (self.standings(&amended), amend::by_site(&amended));
        let like = Arc::new(Proof::Like(name.to_owned()));
        for (site, question) in &case.questions {
            let traced = Vec::from_iter(
                sites
                    .get(site)
                    .into_iter()
                    .flatten()
                    .map(|&at| (&amended.records[at], &standings[at])),
            );
            self.memory.note(question, &traced);
            // A frame that the first run took for the project's must not tell for another test.
            let is_theirs =
                |(_, it): &(_, &Standing)| it.verdict == Verdict::VendorLeak && it.is_traced;
            if traced.iter().all(is_theirs) && question.iter().all(|it| !it.stack.is_empty()) {
                let theirs = traced.iter().map(|&(record, standing)| Leak {
                    frames: record.frames[..standing.depth].to_vec(),
                    proof: Some(Arc::clone(&like)),
                    ..record.clone()
                });
                self.answers.insert(question.clone(), theirs.collect());
            }
        }
        for (_, records) in sites.iter().filter(|(site, _)| !case.questions.contains_key(site)) {
            let traced = records.iter().filter(|&&at| standings[at].is_traced);
            self.memory.note(
                &[],
                &Vec::from_iter(traced.map(|&at| (&amended.records[at], &standings[at]))),
            );
        }
        self.amend(case, amended, "it did not show this leak");
    }

    /// Amends a case by what other tests have shown.
    fn answer(&mut self, Case { report, questions, .. }: &Case) {
        let kept = report.records.iter().filter(|it| !questions.contains_key(&allocation_site(it)));
        let line = report.records[0].line;
        let answers = questions
            .values()
            .flat_map(|it| &self.answers[it])
            .map(|it| Leak { line, ..it.clone() });
        let amended = amend::with_records(report, kept.cloned().chain(answers).collect());
        self.amendments.0.insert(identity(report), amended);
    }

    /// The guesses of the first run that are still in `amended` get `why` as their reason.
    fn amend(&mut self, case: &Case, mut amended: Leaks, why: &str) {
        let guesses = case
            .report
            .records
            .iter()
            .zip(&case.standings)
            .filter(|(_, it)| it.firmness == Firmness::Guessed);
        let guesses: HashMap<_, _> = guesses.map(|(record, _)| (record.line, record)).collect();
        amend::excuse(&mut amended, why, |record| guesses.get(&record.line) == Some(&record));
        self.amendments.0.insert(identity(&case.report), amended);
    }
}
