//! Compares sanlog's verdicts with the known answers.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::Deserialize;

use crate::manifest::{Case, Library, Origin, Owner};
use crate::process::Ended;

const USER: &str = "user-bug";
const VENDOR: &str = "vendor-leak";
const REVIEW: &str = "needs-review";

/// The part of sanlog's JSON result that is scored.
#[derive(Deserialize)]
pub(crate) struct Report {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    verdict: String,
    fix: Option<String>,
}

impl Report {
    pub(crate) fn read(sanlog: &Ended) -> Result<Self> {
        serde_json::from_str(&sanlog.output)
            .map_err(|_| anyhow!("{}", sanlog.errors.lines().next().unwrap_or("no JSON")))
    }

    fn advises(&self, call: &str) -> bool {
        let in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let findings = self.findings.iter().filter(|finding| finding.verdict != VENDOR);
        let mut fixes = findings.filter_map(|finding| finding.fix.as_deref());
        fixes.any(|fix| fix.split(|letter| !in_name(letter)).any(|word| word == call))
    }
}

/// A case has exactly one of these.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// The set of verdicts is the expected one.
    Right,
    Undecided,
    /// A vendor's leak is called the user's.
    WronglyBlamed,
    /// The user has a leak, and no finding is a `user-bug` or `needs-review`.
    Hidden,
    /// Any other set of verdicts.
    OtherwiseWrong,
    /// sanlog hung or wrote no JSON.
    NoResult,
}

impl Outcome {
    const ALL: [Self; 6] = [
        Self::Right,
        Self::Undecided,
        Self::WronglyBlamed,
        Self::Hidden,
        Self::OtherwiseWrong,
        Self::NoResult,
    ];

    fn of(owner: Owner, verdicts: &BTreeSet<&str>) -> Self {
        let is = |expected: &[&str]| *verdicts == expected.iter().copied().collect();
        let [user, vendor, review] = [USER, VENDOR, REVIEW].map(|it| verdicts.contains(it));
        match owner {
            Owner::User | Owner::Integer if is(&[USER]) => Self::Right,
            Owner::Integer if is(&[REVIEW]) || is(&[USER, REVIEW]) => Self::Right,
            Owner::Vendor if is(&[VENDOR]) => Self::Right,
            Owner::Both if is(&[USER, VENDOR]) => Self::Right,
            Owner::User | Owner::Integer | Owner::Both if !user && !review => Self::Hidden,
            Owner::Vendor if user => Self::WronglyBlamed,
            Owner::Both if !vendor && !review => Self::WronglyBlamed,
            _ if review => Self::Undecided,
            _ => Self::OtherwiseWrong,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Undecided => "undecided",
            Self::WronglyBlamed => "wrongly blamed",
            Self::Hidden => "hidden",
            Self::OtherwiseWrong => "otherwise wrong",
            Self::NoResult => "no result",
        }
    }
}

pub(crate) struct Score {
    outcome: Outcome,
    /// There is a `vendor-leak` finding, though only the user leaks. Counted beside the outcome.
    partly_hidden: bool,
    /// Whether a fix names the release call, if the manifest has one.
    release_named: Option<bool>,
    /// The verdicts, or why there are none.
    detail: String,
    time: Duration,
}

impl Score {
    pub(crate) fn new(case: &Case, report: Result<Report>, time: Duration) -> Self {
        let advises = |call| report.as_ref().is_ok_and(|report| report.advises(call));
        let release_named = case.release.as_deref().map(advises);
        let (outcome, partly_hidden, detail) = match &report {
            Err(error) => (Outcome::NoResult, false, format!("{error:#}")),
            Ok(report) => {
                let verdicts = report.findings.iter().map(|it| it.verdict.as_str()).collect();
                let only_user = matches!(case.owner(), Owner::User | Owner::Integer);
                (
                    Outcome::of(case.owner(), &verdicts),
                    only_user && verdicts.contains(VENDOR),
                    format!("[{}]", Vec::from_iter(verdicts).join(", ")),
                )
            }
        };
        Self { outcome, partly_hidden, release_named, detail, time }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (outcome, seconds) = (self.outcome.name(), self.time.as_secs_f64());
        write!(out, "{outcome:<15} {seconds:>5.1} s  {}", self.detail)?;
        if self.partly_hidden {
            write!(out, ", partly hidden")?;
        }
        if self.release_named == Some(false) {
            write!(out, ", release not named")?;
        }
        Ok(())
    }
}

pub(crate) struct Row<'a> {
    pub(crate) case: &'a Case,
    pub(crate) library: &'a Library,
    pub(crate) score: &'a Score,
}

/// Prints a Markdown table.
pub(crate) fn print_totals(rows: &[Row]) {
    if rows.is_empty() {
        return;
    }
    let outcomes = Outcome::ALL.map(Outcome::name).join(" | ");
    println!("| | cases | {outcomes} | partly hidden | release named |");
    println!("|{}", " --- |".repeat(Outcome::ALL.len() + 4));
    let total = |label: &str, chosen: &dyn Fn(&Row) -> bool| {
        let count = |has: &dyn Fn(&Score) -> bool| {
            rows.iter().filter(|row| chosen(row) && has(row.score)).count()
        };
        let outcomes = Outcome::ALL.map(|it| count(&|score| score.outcome == it).to_string());
        println!(
            "| {label} | {} | {} | {} | {} of {} |",
            count(&|_| true),
            outcomes.join(" | "),
            count(&|score| score.partly_hidden),
            count(&|score| score.release_named == Some(true)),
            count(&|score| score.release_named.is_some()),
        );
    };
    total("all", &|_| true);
    total("libraries without an entry", &|row| !row.library.entry);
    total("made-up libraries", &|row| row.library.origin == Origin::MadeUp);
    total("Debian's libraries", &|row| row.library.origin == Origin::Debian);
    for names in BTreeSet::from_iter(rows.iter().filter_map(|row| row.case.names)) {
        total(&format!("{} names", words(names)), &|row| row.case.names == Some(names));
    }
    for kind in BTreeSet::from_iter(rows.iter().map(|row| row.case.kind)) {
        total(&words(kind), &|row| row.case.kind == kind);
    }
    println!();
}

/// `OutParameter` as "out parameter".
fn words(variant: impl fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !text.is_empty() {
            text.push(' ');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}
