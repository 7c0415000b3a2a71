//! The findings that rules are tried on, indexed by the names that the runtime sees.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::dialect::Dialect;
use super::rule::{Reach, Rule};
use super::subject::{self, Case, Subject};
use super::syntax::Listing;
use super::template;
use crate::model::{Finding, OwnedFrame, Owner};
use crate::names::{file_name, qualified_name};

/// What should become of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intent {
    /// It is a vendor's, and should go.
    Hide,
    /// It was chosen with `--include`.
    Include,
    /// The file already says that it is suppressed on purpose. It gets no new rule.
    Tolerate,
    Keep,
}

impl Intent {
    pub(super) fn wants_rule(self) -> bool {
        matches!(self, Self::Hide | Self::Include)
    }
}

/// Which findings a file may hide.
pub(crate) struct Policy {
    pub(super) dialect: Dialect,
    /// Ids, since the ordinal of a fingerprint passes to another finding once its own is hidden.
    included: HashSet<String>,
    /// Fingerprints, which outlast changes to the code.
    tolerated: HashSet<String>,
}

/// An `--include` that cannot be followed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum IncludeError {
    #[error("--include {0}: no finding has this id; `sanlog triage --format json` lists the ids")]
    Unknown(String),
    #[error("--include {0}: this finding needs a file of its own; add --tool {1}")]
    OtherTool(String, crate::model::Tool),
    #[error("--include {0}: no suppression file can hide this {1}")]
    Unsuppressible(String, String),
}

impl Policy {
    /// The vendors' findings, those of `findings` that `include` names by id or fingerprint, and
    /// those that `existing` labels as suppressed on purpose.
    pub(crate) fn new(
        dialect: Dialect,
        findings: &[Finding],
        include: &[String],
        existing: &Listing,
    ) -> Result<Self, IncludeError> {
        let by_name: HashMap<&String, &Finding> =
            findings.iter().flat_map(|f| [(&f.fingerprint, f), (&f.id, f)]).collect();
        let choose = |id: &String| {
            let finding = by_name.get(id).ok_or_else(|| IncludeError::Unknown(id.clone()))?;
            match suppressible_by(finding) {
                Some(own) if own == dialect => Ok(finding.id.clone()),
                Some(other) => Err(IncludeError::OtherTool(id.clone(), other.tool())),
                None => Err(IncludeError::Unsuppressible(id.clone(), finding.kind.clone())),
            }
        };
        Ok(Self {
            dialect,
            included: include.iter().map(choose).collect::<Result<_, _>>()?,
            tolerated: existing.entries.iter().flat_map(|entry| entry.on_purpose.clone()).collect(),
        })
    }

    pub(super) fn of(&self, finding: &Finding) -> Intent {
        if finding.tool == self.dialect.tool() && finding.verdict == self.dialect.noise() {
            Intent::Hide
        } else if self.included.contains(&finding.id) {
            Intent::Include
        } else if self.tolerated.contains(&finding.fingerprint) {
            Intent::Tolerate
        } else {
            Intent::Keep
        }
    }
}

/// The dialect in which some rule could hide `finding`.
pub(super) fn suppressible_by(finding: &Finding) -> Option<Dialect> {
    Dialect::of(finding.tool).filter(|&dialect| {
        finding.records().iter().any(|record| !subject::kinds(dialect, finding, record).is_empty())
    })
}

/// A finding, what should become of it, and where its cases are.
pub(super) struct Item<'a> {
    pub(super) finding: &'a Finding,
    pub(super) intent: Intent,
    pub(super) cases: Range<usize>,
}

/// A case that a rule matches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub(super) case: usize,
    /// False when it depends on names that the log does not print.
    pub(super) sure: bool,
    /// The number of the innermost frame that matches.
    pub(super) depth: usize,
    /// The widest sort of name that matches.
    pub(super) reach: Reach,
}

/// Findings, ready to have rules tried on them.
pub(crate) struct Testbed<'a> {
    pub(super) dialect: Dialect,
    pub(super) items: Vec<Item<'a>>,
    pub(super) cases: Vec<Case<'a>>,
    /// Each distinct name, and at the same position in `uses` the cases that offer it.
    names: Vec<Cow<'a, str>>,
    uses: Vec<Vec<(usize, Subject)>>,
}

impl<'a> Testbed<'a> {
    pub(crate) fn new(findings: impl IntoIterator<Item = &'a Finding>, policy: &Policy) -> Self {
        let dialect = policy.dialect;
        let (mut items, mut cases) = (Vec::new(), Vec::new());
        for finding in findings {
            let start = cases.len();
            for record in finding.records() {
                let kinds = subject::kinds(dialect, finding, record).into_iter();
                cases.extend(kinds.map(|kind| Case { finding: items.len(), record, kind }));
            }
            items.push(Item { finding, intent: policy.of(finding), cases: start..cases.len() });
        }
        let (names, uses) = index(&cases, dialect).into_iter().unzip();
        Self { dialect, items, cases, names, uses }
    }

    pub(super) fn item_of(&self, case: usize) -> &Item<'a> {
        &self.items[self.cases[case].finding]
    }

    /// The functions, and the file names of the libraries, that the findings show the project to call.
    pub(super) fn called(&self) -> BTreeSet<String> {
        let mut called = BTreeSet::new();
        for record in self.items.iter().flat_map(|item| item.finding.records()) {
            called.extend(record.exposure.iter().flat_map(|it| it.called.iter().cloned()));
            for stack in &record.stacks {
                // A standard library's wrapper may stand between the two.
                let acting =
                    Vec::from_iter(stack.frames.iter().filter(|it| it.owner != Owner::System));
                let is_call = |pair: &&[&OwnedFrame]| {
                    [pair[0].owner, pair[1].owner] == [Owner::Vendor, Owner::Project]
                };
                for callee in acting.windows(2).filter(is_call).map(|pair| &pair[0].symbol) {
                    called.extend(callee.function.as_deref().map(qualified_name));
                    called.extend(callee.module_name().map(str::to_owned));
                }
            }
        }
        called
    }

    pub(super) fn must_stay(&self, hit: &Hit) -> bool {
        self.item_of(hit.case).intent == Intent::Keep
    }

    /// For each rule, the cases that it matches, in order.
    pub(super) fn hits(&self, rules: &[&Rule]) -> Vec<Vec<Hit>> {
        let templates: Vec<&str> = rules.iter().map(|rule| &*rule.template).collect();
        let mut hits = vec![Vec::new(); rules.len()];
        template::search(&templates, &self.names, |rule, name| {
            let uses = self.uses[name].iter().filter(|(_, at)| at.kind == rules[rule].kind);
            hits[rule].extend(uses.map(|&(case, Subject { sure, depth, reach, .. })| Hit {
                case,
                sure,
                depth,
                reach,
            }));
        });
        for hits in &mut hits {
            hits.sort_unstable_by_key(|hit| (hit.case, !hit.sure, hit.depth));
            hits.dedup_by(|later, best| {
                let same = later.case == best.case;
                if same {
                    best.reach = best.reach.max(later.reach);
                }
                same
            });
        }
        hits
    }

    /// As [`Self::hits`], for rules that were not made from this testbed. A library built with
    /// debug information is never named in a log, so one that no frame names may still be behind
    /// the functions and files that bear its name.
    pub(super) fn hits_and_guesses(&self, rules: &[&Rule]) -> Vec<Vec<Hit>> {
        let mut hits = self.hits(rules);
        let (unseen, stems): (Vec<usize>, Vec<Rule>) = (0..rules.len())
            .filter(|&index| hits[index].is_empty())
            .filter_map(|index| {
                let template = rules[index].library_stem().filter(|stem| stem.len() > 2)?.into();
                Some((index, Rule { kind: rules[index].kind, template }))
            })
            .unzip();
        for (index, guesses) in unseen.into_iter().zip(self.hits(&Vec::from_iter(&stems))) {
            let guesses = guesses.into_iter().filter(|hit| hit.reach < Reach::Library);
            hits[index].extend(guesses.map(|hit| Hit { sure: false, ..hit }));
        }
        hits
    }
}

type Index<'a> = HashMap<Cow<'a, str>, Vec<(usize, Subject)>>;

fn index<'a>(cases: &[Case<'a>], dialect: Dialect) -> Index<'a> {
    let mut modules: HashMap<&str, BTreeSet<&str>> = HashMap::default();
    for (_, vendor, module) in cases.iter().flat_map(|case| vendor_frames(case, dialect)) {
        modules.entry(vendor).or_default().extend(module.map(file_name));
    }

    let mut index = Index::default();
    for (position, case) in cases.iter().enumerate() {
        let mut offer = |name, subject| index.entry(name).or_default().push((position, subject));
        case.subjects(dialect, &mut offer);
        // A frame that prints a source file may lie in any library of its vendor.
        let mut done = BTreeSet::new();
        for (depth, vendor, _) in
            vendor_frames(case, dialect).filter(|(.., module)| module.is_none())
        {
            for module in done.insert(vendor).then(|| &modules[vendor]).into_iter().flatten() {
                for kind in case.kinds_at(depth, Reach::Library) {
                    let subject = Subject { kind, reach: Reach::Library, depth, sure: false };
                    offer(subject::module_path(module), subject);
                }
            }
        }
    }
    index
}

/// The number, vendor and printed module of each frame that is a vendor's.
fn vendor_frames<'a>(
    case: &Case<'a>,
    dialect: Dialect,
) -> impl Iterator<Item = (usize, &'a str, Option<&'a str>)> {
    let frames = case.stacks(dialect).flat_map(|stack| stack.iter().enumerate());
    frames.filter(|(_, frame)| frame.owner == Owner::Vendor).filter_map(|(depth, frame)| {
        Some((depth, frame.vendor.as_deref()?, frame.printed().module.as_deref()))
    })
}

/// Which of some rules add nothing to the others. Each is given by the cases it matches, and the
/// earlier ones are the first to go.
pub(super) fn spare(rules: &[Vec<usize>]) -> Vec<bool> {
    let mut covers: HashMap<usize, usize> = HashMap::default();
    for &case in rules.iter().flatten() {
        *covers.entry(case).or_default() += 1;
    }
    let decide = |cases: &Vec<usize>| {
        let spare = cases.iter().all(|case| covers[case] > 1);
        for &case in cases.iter().filter(|_| spare) {
            covers.entry(case).and_modify(|count| *count -= 1);
        }
        spare
    };
    rules.iter().map(decide).collect()
}
