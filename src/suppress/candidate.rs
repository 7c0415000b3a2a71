//! The rules that could hide one case, best first.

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
}

/// The candidates for `case` of `finding`. Only one that was `included` gets rules that name the
/// project's code.
pub(super) fn candidates(
    case: &Case<'_>,
    finding: &Finding,
    included: bool,
    dialect: Dialect,
) -> Vec<Candidate> {
    let mut list = List { case, candidates: Vec::new() };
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
    candidates: Vec<Candidate>,
}

impl List<'_> {
    fn add(&mut self, rule: Rule, reach: Reach) {
        self.candidates.push(Candidate { rule, reach });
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
        for (_, frame) in frames.iter().filter(|(_, frame)| is_leak && is_one_time(frame)) {
            if let Some(name) = distinctive_name(frame) {
                self.add(Rule::exact("leak", name), Reach::OneTime);
            }
        }

        // The unwinder may have skipped the project's frames, leaving a test framework's next.
        let innermost = frames.first().and_then(|(_, frame)| frame.vendor.as_deref());
        let blamed = finding.vendor.as_ref();
        let involved = [innermost, blamed.map(|vendor| &*vendor.name)];
        frames.retain(|(_, frame)| involved.contains(&frame.vendor.as_deref()));

        // Inner helpers serve the library's handles too. The function through which the project,
        // the loader or a once-only call entered it is more particular to this leak.
        let is_entry = |depth: usize| {
            stack.get(depth + 1).is_some_and(|f| matches!(f.owner, Owner::Project | Owner::System))
        };
        let entry = frames.iter().find(|(depth, _)| is_leak && is_entry(*depth));
        for &(depth, frame) in entry.into_iter().chain(&frames) {
            if distinctive_name(frame).is_some() {
                self.add_function(depth, frame.printed(), Reach::Function);
            }
        }

        let blamed_module = blamed.and_then(|vendor| vendor.module.as_deref());
        frames.sort_by_key(|(_, frame)| frame.printed().module_name() != blamed_module);
        frames.dedup_by_key(|(_, frame)| &frame.printed().module);
        for (depth, frame) in frames {
            self.add_library(depth, frame.printed());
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
