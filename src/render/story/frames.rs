//! Which frames of a stack are worth showing, and how each reads.

use std::collections::BTreeSet;

use super::position;
use crate::model::{Finding, Location, OwnedFrame, Owner, StackRole, Symbol, Trace};
use crate::names::{file_name, normal_path};
use crate::render::words::{self, count};

/// How many frames are shown of a stack in which none is the project's.
const FOREIGN_FRAMES: usize = 5;

/// A line of a shortened stack.
pub(in crate::render) enum Row<'a> {
    Frame(&'a OwnedFrame),
    /// A heading, or a count of what is left out.
    Note(String),
}

/// One word for what a stack shows.
pub(in crate::render) fn label(stack: &Trace) -> &'static str {
    let poisoned = stack.label.as_ref().is_some_and(|label| label.contains("poisoned"));
    match stack.role {
        StackRole::Fault => "at",
        StackRole::Previous => "earlier",
        StackRole::Allocation => "allocated",
        StackRole::Free if poisoned => "poisoned",
        StackRole::Free => "freed",
        StackRole::Variable => "local of",
        StackRole::Thread => "thread",
        StackRole::Launch => "launched",
        StackRole::Other => "also",
    }
}

/// The innermost frame, the function that the project called, and the project's first `own`
/// frames. What lies between them is counted, and so are the project's further frames.
pub(in crate::render) fn shorten(stack: &Trace, own: usize) -> Vec<Row<'_>> {
    let frames = &stack.frames;
    // Of the runtime's frames, only the last tells anything: it is `memcpy` or `operator new`.
    let runtime = frames.iter().take_while(|frame| frame.owner == Owner::Sanitizer).count();
    let frames = &frames[runtime.saturating_sub(1)..];
    let runs: Vec<&[OwnedFrame]> = frames.chunk_by(|a, b| a.symbol == b.symbol).collect();
    let owned_by = |owner| runs.iter().enumerate().filter(move |(_, run)| run[0].owner == owner);
    let mut kept: BTreeSet<usize> = owned_by(Owner::Project).take(own).map(|(at, _)| at).collect();
    let end = match kept.first() {
        Some(&first) => {
            kept.extend([0, first.saturating_sub(1)]);
            kept.extend(owned_by(Owner::Vendor).map(|(at, _)| at).take(1).filter(|&at| at < first));
            owned_by(Owner::Project).next_back().map_or(0, |(last, _)| last + 1)
        }
        None => {
            kept.extend(0..runs.len().min(FOREIGN_FRAMES));
            runs.len()
        }
    };

    // The verdict on a vendor's leak rests on this frame, and its reason names it.
    kept.extend(runs[..end].iter().position(|run| run[0].one_time));

    // For these roles one word is too little: which thread, and did it read or write?
    let vague = matches!(stack.role, StackRole::Previous | StackRole::Thread | StackRole::Other);
    let heading = stack.label.as_deref().filter(|_| vague);
    let mut rows = Vec::from_iter(heading.map(|heading| Row::Note(heading.to_owned())));
    let mut next = 0;
    for at in kept {
        rows.extend(between(&runs[next..at]));
        rows.push(Row::Frame(&runs[at][0]));
        rows.extend(repeats(runs[at]));
        next = at + 1;
    }
    rows.extend(between(&runs[next..end]));
    rows
}

/// Frames that were not picked. A lone one takes no more room than its count.
fn between<'a>(runs: &[&'a [OwnedFrame]]) -> Option<Row<'a>> {
    if let [[only]] = runs {
        return Some(Row::Frame(only));
    }
    let first = &runs.first()?[0];
    let frames = count(runs.iter().map(|run| run.len()).sum::<usize>(), "more frame");
    let alike = runs.iter().all(|run| run[0].vendor == first.vendor);
    Some(Row::Note(match first.vendor.as_ref().filter(|_| alike) {
        Some(vendor) => format!("... {frames} in {vendor}"),
        None => format!("... {frames}"),
    }))
}

/// The frame's function, or `?` when the log has none.
pub(in crate::render) fn name(symbol: &Symbol) -> String {
    let Some(function) = &symbol.function else { return "?".to_owned() };
    let name = words::function(function);
    name.strip_prefix("__interceptor_").map_or_else(|| name.clone(), str::to_owned)
}

/// Whose frame it is, unless it is the project's.
pub(in crate::render) fn owner(frame: &OwnedFrame) -> Option<String> {
    match (frame.owner, &frame.vendor) {
        (Owner::Project, _) => None,
        (Owner::Vendor, Some(vendor)) => Some(vendor.to_string()),
        (owner, _) => Some(owner.to_string()),
    }
}

/// Whether `symbol` is the place that `location` names.
pub(in crate::render) fn is_at(symbol: &Symbol, location: &Location) -> bool {
    symbol.file.is_some() && symbol.file == location.file && symbol.line == location.line
}

/// The line of the project's code that a frame is at, where the checkout had it.
pub(in crate::render) fn source(frame: &OwnedFrame) -> Option<&str> {
    frame.statement.as_ref()?.text.as_deref()
}

/// Every frame of a stack. A run of equal ones is counted.
pub(in crate::render) fn whole(stack: &Trace) -> Vec<Row<'_>> {
    let heading = stack.label.as_deref().map(|heading| Row::Note(heading.to_owned()));
    let runs = stack.frames.chunk_by(|a, b| a.symbol == b.symbol);
    heading
        .into_iter()
        .chain(runs.flat_map(|run| [Some(Row::Frame(&run[0])), repeats(run)]).flatten())
        .collect()
}

fn repeats<'a>(run: &[OwnedFrame]) -> Option<Row<'a>> {
    (run.len() > 1).then(|| Row::Note(format!("... {}", count(run.len() - 1, "more time"))))
}

/// The project's root as a log spells it, known from a finding whose location has both forms. It
/// serves the results of earlier releases, whose frames lack their `path`.
pub(in crate::render) struct Root(Option<String>);

impl Root {
    pub(in crate::render) fn of(finding: &Finding) -> Self {
        Self(finding.location.root())
    }

    /// The `file` of `frame` from the root on, if it is below it.
    pub(in crate::render) fn relative(&self, frame: &OwnedFrame, file: &str) -> String {
        let file = normal_path(frame.path.as_deref().unwrap_or(file));
        let below = self.0.as_ref().and_then(|root| file.strip_prefix(root.as_str()));
        below.map_or_else(|| file.clone(), str::to_owned)
    }

    /// Where a frame is. Only the project's own files are worth their folders.
    pub(in crate::render) fn position(&self, frame: &OwnedFrame) -> String {
        let symbol = &frame.symbol;
        match (&symbol.file, symbol.module_name(), symbol.offset) {
            (Some(file), ..) if frame.owner == Owner::Project => {
                position(&self.relative(frame, file), symbol.line)
            }
            (Some(file), ..) => position(file_name(file), symbol.line),
            (None, Some(module), Some(offset)) => format!("{module}+{offset}"),
            (None, module, _) => module.unwrap_or_default().to_owned(),
        }
    }
}
