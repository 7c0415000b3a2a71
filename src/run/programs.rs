//! Which of the programs that ran are the project's, and which sanitizers checked them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::census::{Binary, Census, Start};
use super::runner::shorten;
use crate::evidence::Environment;
use crate::evidence::binary::Loader;
use crate::judge::Inspection;
use crate::knowledge::{PROGRAMS, RUNNER_LOGS, RUNTIMES, Rules, Sanitizer, is_match};
use crate::model::{Basis, Checked, Finding, Program, Tool};
use crate::names::file_name;
use crate::prose::list;

/// How many programs a sentence names.
const NAMES: usize = 12;

pub(super) struct Programs<'c> {
    census: &'c Census,
    /// For each binary, whether it is a program of the project.
    is_own: Vec<bool>,
    /// For each binary, whether UBSan's checks are in a library that it needs.
    delegates: Vec<bool>,
}

/// Why a sanitizer did not check a process.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Lack {
    Absent,
    /// The option, and where it is set.
    SwitchedOff(String),
}

impl<'c> Programs<'c> {
    pub(super) fn of(
        census: &'c Census,
        checkout: Option<&Path>,
        environment: &Environment,
    ) -> Self {
        let is_own: Vec<_> =
            census.binaries.iter().map(|it| is_own(it, checkout, environment)).collect();
        let mut loader = None;
        let delegates = census.binaries.iter().map(|Binary { path, checks }| {
            let is_idle = checks
                .as_ref()
                .is_some_and(|it| it.runtimes.contains(&Tool::Ubsan) && it.compiled.is_empty());
            let Some(ubsan) = RUNTIMES.of_tool(Tool::Ubsan).filter(|_| is_idle) else {
                return false;
            };
            let loader = loader.get_or_insert_with(|| Loader::new(environment, &[]));
            let process = loader.read(path).map(|program| loader.load(program));
            process.is_ok_and(|it| {
                it.files().flat_map(|file| &file.imports).any(|name| ubsan.calls.matches(name))
            })
        });
        Self { census, is_own, delegates: delegates.collect() }
    }

    /// Whether a start ran the project's code: its own program, or an interpreter with its library.
    pub(super) fn counts(&self, start: &Start) -> bool {
        self.is_own[start.program] || !start.libraries.is_empty()
    }

    /// What checked the programs, and a finding for each sanitizer that is `required` and did not.
    pub(super) fn checked(
        &self,
        required: &[Tool],
        exempt: &[String],
        rules: &Rules,
    ) -> (Checked, Vec<Finding>) {
        let all = || RUNTIMES.sanitizers.iter();
        let required = || all().filter(|sanitizer| required.contains(&sanitizer.tool));
        let mut checked = Checked {
            required: required().map(|it| it.flag.clone()).collect(),
            ..Checked::default()
        };
        let mut programs = BTreeMap::new();
        let mut lacking: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
        for start in self.census.starts.iter().filter(|start| self.counts(start)) {
            let path = shorten(&self.census.binaries[start.program].path).display().to_string();
            let is_named =
                |glob: &String| is_match(glob, &path) || is_match(glob, file_name(&path));
            let program = programs.entry(path.clone()).or_insert_with(|| Program {
                exempt: !self.is_own[start.program] || exempt.iter().any(is_named),
                path: path.clone(),
                runs: 0,
                sanitizers: all().map(|sanitizer| sanitizer.flag.clone()).collect(),
                lacks: BTreeSet::new(),
            });
            program.runs += 1;
            for sanitizer @ Sanitizer { flag, tool, .. } in all() {
                let Some(lack) = self.lack(start, sanitizer) else {
                    checked.sanitizers.insert(flag.clone());
                    continue;
                };
                program.sanitizers.remove(flag);
                if checked.required.contains(flag) && !program.exempt {
                    program.lacks.insert(flag.clone());
                    lacking.entry((*tool, lack)).or_default().insert(path.clone());
                }
            }
        }
        checked.programs = programs.into_values().collect();

        let mut found = Vec::new();
        for sanitizer in required() {
            let lacks = lacking.iter().filter(|((tool, _), _)| *tool == sanitizer.tool);
            let before = found.len();
            found.extend(lacks.map(|((_, lack), programs)| mismatch(sanitizer, lack, programs)));
            if found.len() == before && !checked.sanitizers.contains(&sanitizer.flag) {
                let fact =
                    format!("No program that was seen to start had {} at work.", sanitizer.name);
                found.push(
                    inspection("run-nothing-checked", sanitizer).because(Basis::Binary, fact),
                );
            }
        }
        (checked, found.into_iter().map(|inspection| inspection.finding(rules)).collect())
    }

    fn lack(&self, start: &Start, sanitizer: &'static Sanitizer) -> Option<Lack> {
        let (files, tool) = (start.libraries.iter().chain([&start.program]), sanitizer.tool);
        let checks =
            || files.clone().filter_map(|&file| self.census.binaries[file].checks.as_ref());
        let is_there = match sanitizer.calls.is_empty() {
            true => start.runtimes.contains(&tool),
            false => {
                checks().any(|it| it.compiled.contains(&tool))
                    || tool == Tool::Ubsan && self.delegates[start.program]
            }
        };
        let off = |switch: &String| match start.settings.switches.get(&**switch) {
            Some((on, variable)) => (!on).then(|| format!("{switch}=0 in {variable}")),
            None => checks()
                .any(|it| it.switched_off.contains(&**switch))
                .then(|| format!("{switch}=0 compiled in")),
        };
        if is_there {
            sanitizer.switches.iter().find_map(off).map(Lack::SwitchedOff)
        } else {
            Some(Lack::Absent)
        }
    }
}

/// A finding's target tells those of one rule apart.
fn inspection(rule: &'static str, sanitizer: &Sanitizer) -> Inspection {
    Inspection::new(rule, format!("-fsanitize={}", sanitizer.flag)).about(sanitizer)
}

fn mismatch(sanitizer: &Sanitizer, lack: &Lack, programs: &BTreeSet<String>) -> Inspection {
    let names = list(programs, NAMES);
    let how_many = match programs.first() {
        Some(only) if programs.len() == 1 => file_name(only).to_owned(),
        _ => format!("{} programs", programs.len()),
    };
    let (found, fact) = match lack {
        Lack::Absent => (
            inspection("run-not-instrumented", sanitizer),
            format!("None of its checks is in {names}."),
        ),
        Lack::SwitchedOff(option) => {
            let found =
                Inspection::new("run-switched-off", option).about(sanitizer).with("option", option);
            (found, format!("Seen at the start of {names}: {option}."))
        }
    };
    found.with("programs", names).with("how-many", how_many).because(Basis::Binary, fact)
}

/// Whether a program is the project's. One that nothing marks as someone else's is.
fn is_own(
    Binary { path, checks }: &Binary,
    checkout: Option<&Path>,
    environment: &Environment,
) -> bool {
    let Some(checks) = checks else { return false };
    let text = path.to_string_lossy();
    let (name, has) = (file_name(&text), |files: &[String]| has_above(path, files));
    if PROGRAMS.probes.matches(&*text) {
        return false;
    } else if !checks.runtimes.is_empty() {
        return true;
    }
    let is_tool = PROGRAMS.runs_scripts(name) || PROGRAMS.tools.matches(name);
    // A project may itself be a shell or an interpreter, but then it is built here.
    let is_built = has(&RUNNER_LOGS.build_folders);
    if is_tool && !is_built || PROGRAMS.installed.matches(&*text) || has(&PROGRAMS.environments) {
        return false;
    }
    let home = environment.variable("HOME").map(PathBuf::from).unwrap_or_default();
    let is_wide = |folder: &&Path| folder.parent().is_none() || home.starts_with(folder);
    // Tools lie beside the `bin` folder that is on the path, or in a hidden folder at home.
    let mut prefixes = environment
        .search_path()
        .map(|bin| bin.ancestors().nth(bin.ends_with("bin").into()).map(Path::to_owned));
    let is_on_path =
        prefixes.any(|it| it.is_some_and(|prefix| !is_wide(&&*prefix) && path.starts_with(prefix)));
    let is_hidden = path.strip_prefix(&home).is_ok_and(|it| it.to_string_lossy().starts_with('.'));
    is_built
        || checkout.filter(|root| !is_wide(root)).is_some_and(|root| path.starts_with(root))
        || !(PROGRAMS.system.matches(&*text) || is_on_path || is_hidden)
}

/// Whether a folder around `path` holds one of `files`.
fn has_above(path: &Path, files: &[String]) -> bool {
    path.ancestors().skip(1).any(|folder| files.iter().any(|file| folder.join(file).exists()))
}
