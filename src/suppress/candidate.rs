//! The rules that could hide one case, best first.

use std::cmp::Reverse;

use super::dialect::Dialect;
use super::rule::{Reach, Rule};
use super::subject::{Case, is_one_time};
use crate::knowledge::SUPPRESSIONS;
use crate::model::{Finding, OwnedFrame, Owner, Symbol};
use crate::names::{base_name, qualified_name};

/// A rule that would hide a case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Candidate {
    pub(super) rule: Rule,
    pub(super) reach: Reach,
    /// The function or library that it names, if that can also hand something to its caller.
    pub(super) giver: Option<String>,
}

/// The candidates for `case` of `finding`. Only one that was `included` gets rules that name the
/// project's code.
pub(super) fn candidates(
    case: &Case<'_>,
    finding: &Finding,
    included: bool,
    dialect: Dialect,
) -> Vec<Candidate> {
    let mut list = List { case, is_included: included, candidates: Vec::new() };
    if case.record.garbled || case.kind == "alloc_dealloc_mismatch" {
        return list.candidates;
    }
    if dialect == Dialect::Ubsan {
        list.add_site(included);
    } else if let ("odr_violation", Some(global)) = (case.kind, &case.record.global) {
        list.add(Rule::exact(case.kind, global), Reach::Function);
    } else {
        for stack in case.stacks(dialect) {
            if included {
                list.add_project(stack);
            }
            list.add_vendor(stack, finding);
        }
        // Frames below the top, such as a vendor's thread pool, also lie under the project's races.
        list.candidates.sort_by_key(|c| (c.reach == Reach::Library, c.rule.kind != "race_top"));
    }
    list.candidates
}

struct List<'a> {
    case: &'a Case<'a>,
    is_included: bool,
    candidates: Vec<Candidate>,
}

impl List<'_> {
    fn add(&mut self, rule: Rule, reach: Reach) {
        self.candidates.push(Candidate { rule, reach, giver: None });
    }

    /// Marks the candidates that `add` adds as naming `giver`.
    fn add_for(&mut self, giver: Option<String>, add: impl FnOnce(&mut Self)) {
        let start = self.candidates.len();
        add(self);
        self.candidates[start..].iter_mut().for_each(|it| it.giver.clone_from(&giver));
    }

    fn add_function(&mut self, depth: usize, symbol: &Symbol, reach: Reach) {
        let Some(function) = symbol.function.as_deref().filter(|name| is_usable(name)) else {
            return;
        };
        for kind in self.case.kinds_at(depth, reach) {
            self.add(Rule::exact(kind, function), reach);
        }
    }

    fn add_library(&mut self, depth: usize, symbol: &Symbol) {
        for kind in self.case.kinds_at(depth, Reach::Library) {
            if let Some(rule) = symbol.module.as_deref().and_then(|path| Rule::library(kind, path))
            {
                self.add(rule, Reach::Library);
            }
        }
    }

    /// UBSan matches the failing place alone. A file needs no symbolizer, so it comes first,
    /// except in the project, where the file's other bugs should still show.
    fn add_site(&mut self, included: bool) {
        let top = self.case.frames(Dialect::Ubsan).next().map(OwnedFrame::printed);
        let site = self.case.record.site.as_deref();
        if let Some(file) = site.and_then(|site| site.file.as_deref()) {
            self.add(Rule::file(self.case.kind, file), Reach::File);
        }
        for symbol in top.into_iter().chain(site) {
            self.add_function(0, symbol, Reach::Function);
            self.add_library(0, symbol);
        }
        self.candidates.sort_by_key(|c| (c.reach == Reach::Library, included.then_some(c.reach)));
    }

    fn add_project(&mut self, stack: &[OwnedFrame]) {
        for (depth, frame) in stack.iter().enumerate().filter(|(_, f)| f.owner == Owner::Project) {
            self.add_function(depth, frame.printed(), Reach::Function);
            if frame.printed().function.is_none() {
                self.add_library(depth, frame.printed());
            }
        }
    }

    fn add_vendor(&mut self, stack: &[OwnedFrame], finding: &Finding) {
        // A rule for a frame that calls the project would also hide the project's own leaks.
        let inner = stack.iter().take_while(|frame| frame.owner != Owner::Project);
        let mut frames: Vec<_> =
            inner.enumerate().filter(|(_, f)| f.owner == Owner::Vendor).collect();
        let is_leak = self.case.kind == "leak";
        let exposure = self.case.record.exposure.clone().unwrap_or_default();
        let name_of = |frame: &OwnedFrame| {
            frame.printed().function.as_deref().map(qualified_name).unwrap_or_default()
        };
        let is_maker = |frame: &OwnedFrame| exposure.makers.contains(&name_of(frame));
        for (_, frame) in
            frames.iter().filter(|(_, it)| is_leak && is_one_time(it) && !is_maker(it))
        {
            if let Some(name) = distinctive_name(frame) {
                self.add(Rule::exact("leak", name), Reach::OneTime);
            }
        }

        // The unwinder may have skipped the project's frames, leaving a test framework's next.
        let innermost = frames.first().and_then(|(_, frame)| frame.vendor.as_deref());
        let blamed = finding.vendor.as_ref();
        let involved = [innermost, blamed.map(|vendor| vendor.logged_name())];
        frames.retain(|(_, frame)| involved.contains(&frame.vendor.as_deref()));

        // Inner helpers serve the library's handles too, so an outer function is more particular to a
        // leak. One that hands nothing over is best, and then one that runs once.
        let is_mute = |frame: &OwnedFrame| exposure.mute.contains(&name_of(frame));
        let mut functions = frames.clone();
        if is_leak {
            functions.sort_by_key(|&(depth, it)| {
                (!is_mute(it), !is_one_time(it), is_maker(it), Reverse(depth))
            });
        }
        for (depth, frame) in functions.into_iter().filter(|(_, it)| distinctive_name(it).is_some())
        {
            let is_safe = !is_leak
                || self.is_included
                || is_mute(frame)
                || is_one_time(frame) && !is_maker(frame);
            let add = |list: &mut Self| list.add_function(depth, frame.printed(), Reach::Function);
            self.add_for((!is_safe).then(|| name_of(frame)), add);
        }

        let blamed_module = blamed.and_then(|vendor| vendor.module.as_deref());
        frames.sort_by_key(|(_, frame)| frame.printed().module_name() != blamed_module);
        frames.dedup_by_key(|(_, frame)| &frame.printed().module);
        for (depth, frame) in frames {
            let giver = frame.printed().module_name().filter(|_| is_leak && !self.is_included);
            self.add_for(giver.map(str::to_owned), |list| list.add_library(depth, frame.printed()));
        }
    }
}

/// False for `main`, and for allocators and their wrappers, which serve every caller.
fn is_usable(function: &str) -> bool {
    function != "main" && !SUPPRESSIONS.allocators.matches(base_name(function).to_lowercase())
}

/// The frame's function, unless it is a plain word such as `init`, which the project may use too.
fn distinctive_name(frame: &OwnedFrame) -> Option<&str> {
    let is_mark = |c: char| c.is_uppercase() || c.is_numeric() || "_:".contains(c);
    frame
        .printed()
        .function
        .as_deref()
        .filter(|name| qualified_name(name).chars().skip(1).any(is_mark))
}
