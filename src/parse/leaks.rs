//! Joins lines into a leak report.

use super::draft::{Fit, Frames, set_module};
use super::{Interner, Line};
use crate::model::event::{Leak, Leaks, Loss};
use crate::model::{Frame, Tool};

/// A longer report is handed over in parts. LeakSanitizer stops at 5,000 records.
const MAX_RECORDS: usize = 100_000;

pub(crate) struct LeakDraft {
    pub(super) leaks: Leaks,
    pub(super) frames: Frames,
    pub(super) ended: bool,
    /// False while the header might be prose.
    sure: bool,
    /// True while the frames are those of blocks that are still reachable.
    skipping: bool,
}

impl LeakDraft {
    pub(super) fn new(tool: Tool, pid: Option<u32>, sure: bool) -> Self {
        let leaks =
            Leaks { tool, pid, records: Vec::new(), omits: false, cut: false, garbled: false };
        Self { leaks, frames: Frames::default(), ended: false, sure, skipping: false }
    }

    pub(super) fn fit(&self, line: &Line<'_>) -> Option<Fit> {
        let awaits_frames = self.frames.next == Some(0);
        match line {
            Line::Frame { head, style, text, .. } if !self.leaks.records.is_empty() => {
                self.frames.fit(*head, *style, text)
            }
            Line::LeakRecord { .. } if self.leaks.records.len() >= MAX_RECORDS => None,
            Line::LeakRecord { .. } if awaits_frames => Some(Fit::Possible),
            Line::LeakRecord { .. } => Some(Fit::Expected),
            Line::LeakTotal { bytes, .. } if *bytes == self.bytes() => Some(Fit::Certain),
            Line::LeakTotal { .. } | Line::Omission => Some(Fit::Expected),
            Line::Heading(_) | Line::Module(_) | Line::Filler | Line::Break | Line::End => {
                Some(Fit::Possible)
            }
            _ => None,
        }
    }

    pub(super) fn push(&mut self, line: Line<'_>, number: u64, interner: &mut Interner) {
        let records = &mut self.leaks.records;
        let record =
            |loss, bytes, blocks| Leak { line: number, loss, bytes, blocks, frames: vec![] };
        match (line, records.last_mut().filter(|_| !self.skipping)) {
            (Line::LeakRecord { loss, bytes, blocks, .. }, _) => {
                records.extend(loss.map(|loss| record(loss, bytes, blocks)));
                (self.skipping, self.sure, self.frames.next) = (loss.is_none(), true, Some(0));
            }
            (Line::Frame { head, text, style, .. }, Some(leak)) => {
                if self.frames.fit(head, style, text) == Some(Fit::Forced) {
                    // Another process's stack, whose heading is lost among ours.
                    self.leaks.garbled = true;
                    if head.number > 0 {
                        return;
                    }
                    let loss = leak.loss;
                    records.push(record(loss, 0, 0));
                }
                if let Some(leak) = records.last_mut() {
                    let frame =
                        || Frame { address: head.address, symbol: interner.frame(style, text) };
                    self.frames.push(&mut leak.frames, head, frame);
                }
            }
            (Line::Module(module), Some(leak)) => set_module(&mut leak.frames, module, interner),
            (Line::LeakTotal { bytes, blocks }, last) => {
                // Only the end of the report is here. In a mix, another report has the records.
                if last.is_none() && !self.leaks.garbled {
                    records.push(record(Loss::Direct, bytes, blocks));
                    self.leaks.cut = true;
                }
                (self.ended, self.sure) = (true, !self.leaks.records.is_empty());
            }
            (Line::Omission, _) => self.leaks.omits = true,
            (Line::End, _) => self.ended = true,
            _ => {}
        }
    }

    fn bytes(&self) -> u64 {
        self.leaks.records.iter().fold(0, |sum, leak| sum.saturating_add(leak.bytes))
    }

    pub(super) fn finish(mut self) -> Option<Leaks> {
        // Valgrind prints no totals under `--quiet`.
        let whole = self.ended || self.leaks.tool == Tool::Valgrind;
        self.leaks.cut |= !whole || self.frames.overflowed;
        self.sure.then_some(self.leaks)
    }
}
