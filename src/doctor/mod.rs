//! LinkLineKind from binaries and the environment whether a sanitized program can run and report.

mod environment;
mod facts;
mod inventory;
mod knowledge;
mod loader;
mod options;
mod runtimes;

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::{DirEntry, WalkDir};

use self::facts::{Facts, Kind};
pub(crate) use self::inventory::Inventory;
use self::knowledge::Sanitizer;
use self::loader::{Loader, Process};
use self::options::Settings;
use crate::evidence::binary::file::OpenError;
use crate::knowledge::Rules;
use crate::model::{Finding, Input, Problem, Report};

/// Inspects the binaries at or below `paths`, as if run with `preload` added to `LD_PRELOAD`.
pub(crate) fn examine(paths: &[PathBuf], preload: &[String], rules: &Rules) -> (Inventory, Report) {
    let mut doctor = Doctor {
        rules,
        loader: Loader::new(preload),
        settings: Settings::from_environment(),
        findings: Vec::new(),
        problems: BTreeSet::new(),
    };
    let mut seen = HashSet::new();
    let mut given: Vec<_> = paths.iter().flat_map(|path| doctor.gather(path)).collect();
    given.retain(|facts| seen.insert(Rc::as_ptr(facts)));
    let processes = doctor.check_all(&given);

    let inputs = given.iter().map(|file| Input { job: None, name: file.to_string(), lines: 0 });
    let report = Report {
        inputs: inputs.collect(),
        findings: doctor.findings,
        problems: doctor.problems.into_iter().collect(),
        ..Report::default()
    };
    (Inventory::of(&given, &processes), Report::merge([report]))
}

struct Doctor<'r> {
    rules: &'r Rules,
    loader: Loader,
    settings: Settings,
    findings: Vec<Finding>,
    problems: BTreeSet<Problem>,
}

impl Doctor<'_> {
    /// The binary at `path`, or those in that folder.
    fn gather(&mut self, path: &Path) -> Vec<Rc<Facts>> {
        if !path.is_dir() {
            let facts = self.loader.read(path);
            return facts.map_err(|error| self.fail(path, error)).into_iter().collect();
        }
        let mut found = Vec::new();
        let entries = WalkDir::new(path).sort_by_file_name().into_iter();
        // Links come last, so that a library is listed under its real name.
        let mut entries: Vec<_> = entries.filter_entry(|entry| !is_scaffolding(entry)).collect();
        entries.sort_by_key(|entry| entry.as_ref().is_ok_and(DirEntry::path_is_symlink));
        for entry in entries {
            match entry.map(|entry| (self.loader.read(entry.path()), entry)) {
                Ok((Ok(facts), _)) if facts.kind != Kind::DebugFile => found.push(facts),
                Ok((Err(error @ (OpenError::Damaged(_) | OpenError::Unreadable(_))), entry)) => {
                    self.fail(entry.path(), error);
                }
                Ok(_) => {}
                Err(error) => self.fail(path, error),
            }
        }
        if found.is_empty() {
            self.fail(path, "holds no ELF executable, library, object or archive");
        }
        found
    }

    fn check_all(&mut self, given: &[Rc<Facts>]) -> Vec<Process> {
        let (programs, others): (Vec<_>, Vec<_>) =
            given.iter().cloned().partition(|facts| facts.kind == Kind::Executable);
        let mut processes: Vec<_> = programs.into_iter().map(|p| self.loader.load(p)).collect();

        // A library that a program loads is judged there, where its runtime may be.
        let files = || processes.iter().flat_map(Process::files);
        let loaded: HashSet<_> = files().map(std::ptr::from_ref).collect();
        let runtimes: Vec<_> = files().filter(|file| file.runtime().is_some()).collect();
        let mut loose = Vec::new();
        for facts in others.into_iter().filter(|facts| !loaded.contains(&Rc::as_ptr(facts))) {
            self.check_version(&facts, &runtimes);
            loose.push(self.loader.load(facts));
        }
        processes.append(&mut loose);

        for process in &processes {
            self.check_runtimes(process);
            self.check_surroundings(process);
        }
        self.check_options(&processes);
        processes
    }

    fn find(&mut self, diagnosis: Diagnosis) {
        let Diagnosis { rule, target, values, evidence } = diagnosis;
        self.findings.push(self.rules.finding(rule, &target, &values, evidence));
    }

    /// A warning, which leaves the exit status alone.
    fn note(&mut self, about: impl Display, message: impl ToString) {
        self.problems.insert(Problem::note(about.to_string(), message));
    }

    fn fail(&mut self, path: &Path, message: impl ToString) {
        self.problems.insert(Problem::error(path.display().to_string(), message));
    }
}

/// Folders where build systems keep the programs with which they probed the compiler.
fn is_scaffolding(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_probe = name.starts_with(|first: char| first.is_ascii_digit())
        && entry.path().parent().is_some_and(|parent| parent.ends_with("CMakeFiles"))
        && !name.ends_with(".dir");
    entry.depth() > 0 && (is_probe || name == "meson-private" || name == ".git")
}

/// What a rule needs to become a finding.
struct Diagnosis {
    rule: &'static str,
    target: String,
    values: Vec<(&'static str, String)>,
    evidence: Vec<String>,
}

impl Diagnosis {
    fn new(rule: &'static str, target: impl Display) -> Self {
        Self { rule, target: target.to_string(), values: Vec::new(), evidence: Vec::new() }
    }

    fn with(mut self, name: &'static str, value: impl Display) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    fn about(self, sanitizer: &Sanitizer) -> Self {
        self.with("sanitizer", &sanitizer.name).with("flag", &sanitizer.flag)
    }

    fn because(mut self, evidence: impl Display) -> Self {
        self.evidence.push(evidence.to_string());
        self
    }
}
