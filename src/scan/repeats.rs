//! The reports that a log has had so far, as a tree of their lines.
//!
//! One bug that fails a thousand tests prints a thousand reports that differ only in their process
//! ids and addresses. Comparing a line is far cheaper than parsing it, and a triage only counts the
//! repeats. Forgetting a report, or missing a repeat, only costs time.

use std::num::NonZeroU32;

use foldhash::HashMap;

use super::likeness::{Template, TemplateId, Templates};
use crate::knowledge::Dialect;
use crate::model::event::Event;
use crate::parse::{Lead, Progress, leading_pid};

/// The tree stops growing at this size.
const MAX_BYTES: usize = 3 << 20;
/// The most lines that are tried at one place.
const MAX_BRANCHES: usize = 64;

#[derive(Default)]
pub(super) struct Repeats {
    nodes: Vec<Node>,
    templates: Templates,
    /// The latest of the first lines with one [`Template::key`].
    roots: HashMap<(Opening, u64), StepId>,
    /// What a report gives that ends at a step, once two have.
    pub(super) events: HashMap<StepId, Event>,
}

/// The number of a step, from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StepId(NonZeroU32);

/// How the first line of a report is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Opening {
    pub(super) dialect: Dialect,
    pub(super) lead: Lead,
    /// True for UBSan's `FILE:LINE: runtime error: `.
    pub(super) is_check: bool,
}

/// What is known of a line of a report, after all those on the way to it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// True when other text came between it and the line before.
    pub(super) after_gap: bool,
    /// True when it names the report's process, as `==PID==` does.
    pub(super) has_pid: bool,
    /// True when it is known to mean nothing to the other readers. `==7==ABORTING` also ends a case.
    pub(super) is_quiet: bool,
    /// How the report stands after it.
    pub(super) progress: Progress,
}

struct Node {
    step: Step,
    line: TemplateId,
    /// The latest of the steps that have come after it.
    next: Option<StepId>,
    /// The step that had come in its place before.
    other: Option<StepId>,
}

impl Repeats {
    /// The known first line that `line` repeats.
    pub(super) fn first(&self, opening: Opening, line: &[u8]) -> Option<StepId> {
        let latest = self.roots.get(&(opening, Template::key(line))).copied();
        self.branches(latest).find(|&id| self.line(id).matches(line))
    }

    /// The step after `earlier` whose line is next, in a report of the process `pid`. `cut` gives the
    /// next line and a value to return, if that may be the line of a step which has so many bytes.
    #[inline(always)]
    pub(super) fn follow<'t, T>(
        &self,
        earlier: StepId,
        (pid, after_gap): (Option<u32>, bool),
        cut: impl Fn(&Step, usize) -> Option<(&'t [u8], T)>,
    ) -> Option<(StepId, T)> {
        for id in self.after(earlier) {
            let (step, known) = (&self.nodes[id.index()].step, self.line(id));
            if let Some((text, value)) = cut(step, known.text.len())
                && known.matches(text)
                && step.after_gap == after_gap
                && (!step.has_pid || leading_pid(text) == pid)
            {
                return Some((id, value));
            }
        }
        None
    }

    /// The steps that have come after `id`.
    #[inline]
    pub(super) fn after(&self, id: StepId) -> impl Iterator<Item = StepId> {
        self.branches(self.nodes[id.index()].next)
    }

    #[inline]
    fn branches(&self, latest: Option<StepId>) -> impl Iterator<Item = StepId> {
        std::iter::successors(latest, |id| self.nodes[id.index()].other)
    }

    #[inline]
    pub(super) fn step(&self, id: StepId) -> Step {
        self.nodes[id.index()].step
    }

    #[inline]
    pub(super) fn line(&self, id: StepId) -> Template<'_> {
        self.templates.get(self.nodes[id.index()].line)
    }

    pub(super) fn add_first(
        &mut self,
        opening: Opening,
        line: &[u8],
        step: Step,
    ) -> Option<StepId> {
        let key = (opening, Template::key(line));
        let id = self.add(line, step, self.roots.get(&key).copied())?;
        self.roots.insert(key, id);
        Some(id)
    }

    pub(super) fn add_after(&mut self, earlier: StepId, line: &[u8], step: Step) -> Option<StepId> {
        let id = self.add(line, step, self.nodes[earlier.index()].next)?;
        self.nodes[earlier.index()].next = Some(id);
        Some(id)
    }

    fn add(&mut self, line: &[u8], step: Step, other: Option<StepId>) -> Option<StepId> {
        let bytes = self.templates.bytes() + size_of_val(&self.nodes[..]) + line.len();
        (bytes < MAX_BYTES && self.branches(other).count() < MAX_BRANCHES).then_some(())?;
        self.nodes.push(Node { step, line: self.templates.add(line), next: None, other });
        NonZeroU32::new(self.nodes.len() as u32).map(StepId)
    }

    pub(super) fn set_quiet(&mut self, id: StepId, is_quiet: bool) {
        self.nodes[id.index()].step.is_quiet = is_quiet;
    }

    /// Takes note that the scan now looks for markers which known lines were not searched for.
    pub(super) fn doubt_quiet_lines(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.step.is_quiet = false);
    }
}

impl StepId {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}
