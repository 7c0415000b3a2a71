//! A report that is still being read.

use super::fault::FaultDraft;
use super::frame::{Head, Style};
use super::leaks::LeakDraft;
use super::{Interner, Line, Tagged, text};
use crate::knowledge::Rules;
use crate::model::event::{Body, Suppressions, UsedSuppression};
use crate::model::{Frame, Tool};

/// The most frames kept of one stack. The sanitizers print at most 256, and Valgrind 500.
pub(crate) const MAX_FRAMES: usize = 1024;

/// How well a line suits a report, where several are open. The order is worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// It is out of order there, but would be lost otherwise.
    Forced,
    /// Nothing speaks against it.
    Possible,
    /// It is the line that the report waits for.
    Expected,
    /// It names the report's own process, address or kind.
    Certain,
}

/// What stands before a report's first line, past the known prefixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    Nothing,
    /// Perhaps an unknown prefix, or output that lacked its line break.
    Text,
    /// A sentence or a quotation.
    Prose,
}

impl Lead {
    pub(crate) fn of(before: &[u8]) -> Self {
        match before {
            [] => Self::Nothing,
            [.., b'a'..=b'z', b' '] | [.., b'"' | b'\'' | b'`' | b'(' | b'['] => Self::Prose,
            _ => Self::Text,
        }
    }
}

pub(crate) enum Draft {
    Fault(Box<FaultDraft>),
    Leaks(LeakDraft),
    Table(Suppressions, bool),
}

impl Draft {
    /// The report that `tagged` starts. A header that may be only quoted is dropped in the end
    /// unless more of a report follows.
    pub(crate) fn start(
        tagged: &Tagged<'_>,
        lead: Lead,
        rules: &Rules,
        interner: &mut Interner,
    ) -> Option<Self> {
        let leaks = |tool, sure| Some(Self::Leaks(LeakDraft::new(tool, tagged.pid, sure)));
        match tagged.line {
            Line::LeakHeader => leaks(Tool::Lsan, lead == Lead::Nothing || tagged.pid.is_some()),
            Line::LeakRecord { tool, loss: Some(_), .. } => leaks(tool, true),
            Line::LeakTotal { blocks: 1.., .. } => leaks(Tool::Lsan, true),
            Line::TableHeader => Some(Self::Table(Suppressions::default(), false)),
            _ => FaultDraft::start(tagged, lead, rules, interner).map(|f| Self::Fault(f.into())),
        }
    }

    /// Whether the line can be the next of this report, and how surely.
    pub(crate) fn fit(&self, tagged: &Tagged<'_>) -> Option<Fit> {
        let (pid, fit) = match self {
            Self::Fault(draft) => (draft.fault.pid, draft.fit(&tagged.line)?),
            Self::Leaks(draft) => (draft.leaks.pid, draft.fit(&tagged.line)?),
            Self::Table(..) => {
                let fits = matches!(tagged.line, Line::TableRow { .. } | Line::Filler);
                (None, fits.then_some(Fit::Certain)?)
            }
        };
        match pid.zip(tagged.pid) {
            Some((ours, theirs)) => (ours == theirs).then_some(Fit::Certain),
            None => Some(fit),
        }
    }

    /// Takes in a line that fits, or the one that started the report.
    pub(crate) fn push(&mut self, tagged: Tagged<'_>, number: u64, interner: &mut Interner) {
        let Tagged { text: printed, line, .. } = tagged;
        match (self, line) {
            (Self::Fault(draft), line) => draft.push(line, printed, interner),
            (Self::Leaks(draft), line) => draft.push(line, number, interner),
            (Self::Table(table, _), Line::TableRow { count, bytes, template }) => {
                table.used.push(UsedSuppression { template: text(template), count, bytes });
            }
            (Self::Table(table, ended), _) => *ended = !table.used.is_empty(),
        }
    }

    /// How many lines of other text may follow before the report counts as over. A program's
    /// threads go on printing while the runtime symbolizes, so an unfinished report waits long.
    pub(crate) fn patience(&self) -> u32 {
        match self {
            Self::Fault(draft) => draft.patience(),
            Self::Leaks(draft) if draft.ended => 0,
            Self::Leaks(_) => 1000,
            Self::Table(_, ended) => u32::from(!ended),
        }
    }

    /// Whether more lines must come for the report to be whole.
    pub(crate) fn is_unfinished(&self) -> bool {
        match self {
            Self::Fault(draft) => draft.is_unfinished(),
            Self::Leaks(draft) => !draft.ended,
            Self::Table(..) => false,
        }
    }

    pub(crate) fn pid(&self) -> Option<u32> {
        match self {
            Self::Fault(draft) => draft.fault.pid,
            Self::Leaks(draft) => draft.leaks.pid,
            Self::Table(..) => None,
        }
    }

    pub(crate) fn garble(&mut self) {
        match self {
            Self::Fault(draft) => draft.fault.garbled = true,
            Self::Leaks(draft) => draft.leaks.garbled = true,
            Self::Table(..) => {}
        }
    }

    /// Whether frames or stacks were left out to keep within the limits.
    pub(crate) fn overflowed(&self) -> bool {
        match self {
            Self::Fault(draft) => draft.frames.overflowed,
            Self::Leaks(draft) => draft.frames.overflowed,
            Self::Table(..) => false,
        }
    }

    /// The event, unless the lines turned out to be no report.
    pub(crate) fn finish(self) -> Option<Body> {
        match self {
            Self::Fault(draft) => draft.finish().map(Body::Fault),
            Self::Leaks(draft) => draft.finish().map(Body::Leaks),
            Self::Table(table, _) => (!table.used.is_empty()).then_some(Body::Suppressions(table)),
        }
    }
}

/// Follows the numbering of the stack that is being read.
#[derive(Default)]
pub(super) struct Frames {
    /// The number that the next frame should have; `None` where no stack is due.
    pub(super) next: Option<u32>,
    pub(super) overflowed: bool,
}

impl Frames {
    pub(super) fn fit(&self, head: Head, style: Style, text: &[u8]) -> Option<Fit> {
        if style != Style::Sanitizer {
            return Some(Fit::Expected);
        }
        // Without an address, only its ending tells a frame from `#2 of 5 done`.
        if head.address.is_none() && !text.last().is_some_and(|&b| b == b')' || b.is_ascii_digit())
        {
            return None;
        }
        match self.next {
            Some(next) if next == head.number => Some(Fit::Expected),
            // People cut frames out of what they paste.
            Some(next) if next < head.number => Some(Fit::Possible),
            _ => Some(Fit::Forced),
        }
    }

    pub(super) fn push(
        &mut self,
        stack: &mut Vec<Frame>,
        head: Head,
        frame: impl FnOnce() -> Frame,
    ) {
        self.next = Some(head.number.saturating_add(1));
        if stack.len() < MAX_FRAMES {
            stack.push(frame());
        } else {
            self.overflowed = true;
        }
    }
}

/// Gives the last frame of `stack` the module that was printed on a line of its own.
pub(super) fn set_module(stack: &mut [Frame], module: &[u8], interner: &mut Interner) {
    if let Some(frame) = stack.last_mut() {
        frame.symbol = interner.in_module(&frame.symbol, module);
    }
}
