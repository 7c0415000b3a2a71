//! The findings that a project has accepted for now, and the file that holds them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize, Serializer};

use super::route::Route;
use crate::model::{Cause, Finding, Location, Report, Tool, Verdict};
use crate::results::identity::digest;
use crate::results::load::{BASELINE_VERSION, ReportError, Versions, parse};

/// How many of a finding's tests are stored.
const MAX_TESTS: usize = 8;

/// The findings that a project has accepted for now. It serialises to the JSON of
/// `--format baseline`, which holds no address, line or path that an edit or a machine would change.
///
/// ```
/// use sanlog::{Baseline, Gate, Rules, Status, Triage};
///
/// let rules = Rules::builtin();
/// let triage = Triage::new(&rules);
/// let read = |log: &str| triage.read("test.log", log.as_bytes());
/// let baseline = Baseline::of(&read("src/a.c:3:9: runtime error: division by zero"));
///
/// let mut report = read("src/a.c:7:9: runtime error: division by zero");
/// triage.compare(&mut report, &baseline);
/// assert_eq!(Gate::default().status(&report), Status::Pass);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    pub(super) entries: Vec<Entry>,
    /// The saved result that it was read from, whose findings are the entries. It stays one.
    pub(super) saved: Option<Report>,
}

#[derive(Serialize, Deserialize)]
struct File<E> {
    baseline_version: u32,
    findings: E,
}

/// One finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) kind: String,
    pub(super) verdict: Verdict,
    pub(super) tool: Tool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    pub(super) fingerprint: String,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) tests: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) routes: Vec<Route>,
}

impl Baseline {
    /// Accepts the findings of `report`, but for those that no baseline can excuse: a required
    /// sanitizer's absence, and a report that shows no place.
    pub fn of(report: &Report) -> Self {
        let findings = report.findings.iter().filter(|finding| !finding.is_unmet_requirement());
        let entries = findings.map(|finding| (Entry::of(finding), is_report(finding)));
        let entries = entries.filter(|(entry, is_report)| !is_report || !entry.routes.is_empty());
        let mut entries: Vec<_> = entries.map(|(entry, _)| entry).collect();
        for entry in &mut entries {
            entry.routes = entry.routes.iter().map(Route::to_store).collect();
            entry.tests = entry.tests.iter().take(MAX_TESTS).cloned().collect();
        }
        entries.sort_by(|a, b| a.place().cmp(&b.place()));
        Self { entries, saved: None }
    }

    /// Reads what `--format baseline` or `--format json` saved, in this or any earlier release.
    ///
    /// # Errors
    ///
    /// If `json` is something else, or comes from a release with a newer format.
    pub fn from_json(json: &[u8]) -> Result<Self, ReportError> {
        let (versions, text) = Versions::read(json)?;
        if versions.baseline_version.is_none() {
            return Ok(Self::whole(Report::from_json(json)?));
        }
        let File::<Vec<Entry>> { findings: mut entries, .. } = parse(&text)?;
        // People edit the file, and may leave a route without its calls.
        entries.iter_mut().for_each(|entry| entry.routes.retain(|it| !it.calls().is_empty()));
        Ok(Self { entries, saved: None })
    }

    /// How many findings it accepts.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it accepts none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn whole(saved: Report) -> Self {
        Self { entries: saved.findings.iter().map(Entry::of).collect(), saved: Some(saved) }
    }

    /// The finding of the entry at `position`, as far as it is stored.
    pub(super) fn finding(&self, position: usize) -> Finding {
        if let Some(saved) = &self.saved {
            return saved.findings[position].clone();
        }
        let Entry { kind, verdict, tool, cause, fingerprint, tests, routes } =
            self.entries[position].clone();
        let mut calls = routes.first().into_iter().flat_map(Route::calls);
        let call = calls.clone().find(|call| call.library.is_none()).or(calls.next());
        let location = call.cloned().map(|call| Location {
            function: call.function.or(call.library),
            file: call.file.clone(),
            path: call.file,
            line: call.line,
            source: call.code,
            module: call.binary,
        });
        Finding {
            id: digest(&[&fingerprint, &position.to_string()], 5),
            fingerprint,
            cause,
            tests,
            location: location.unwrap_or_default(),
            reason: "The baseline has it.".to_owned(),
            ..Finding::new(verdict, tool, kind)
        }
    }
}

impl Serialize for Baseline {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.saved {
            Some(saved) => saved.serialize(out),
            None => {
                File { baseline_version: BASELINE_VERSION, findings: &self.entries }.serialize(out)
            }
        }
    }
}

impl Entry {
    fn of(finding: &Finding) -> Self {
        let &Finding { verdict, tool, cause, .. } = finding;
        let Finding { kind, fingerprint, tests, .. } = finding;
        let (kind, fingerprint, tests) = (kind.clone(), fingerprint.clone(), tests.clone());
        Self { kind, verdict, tool, cause, fingerprint, tests, routes: Route::all_of(finding) }
    }

    /// The order of the file: by source file and function, so that a diff shows only what changed.
    fn place(&self) -> impl Ord + '_ {
        let mut calls = self.routes.first().into_iter().flat_map(Route::calls);
        let own = calls.find(|call| call.library.is_none());
        (own.map(|call| (&call.file, &call.function)), &self.kind, &self.routes, &self.fingerprint)
    }
}

/// Whether a finding comes from a checker's report, which ought to show a place. A failed link or
/// a message has none, and is known by its fingerprint.
pub(super) fn is_report(finding: &Finding) -> bool {
    finding.kind == "memory-leak" || finding.cut || finding.memory.is_some()
}
