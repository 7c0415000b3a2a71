//! Joins frames into the stack that is being read.

use super::fit::Fit;
use crate::model::Frame;
use crate::parse::intern::Interner;
use crate::parse::line::{FrameLine, FrameStyle};

/// The most frames kept of one stack. The sanitizers print at most 256, and Valgrind 500.
pub(crate) const MAX_FRAMES: usize = 1024;

/// Follows the numbering of the frames, which shows when another process has cut in.
#[derive(Default)]
pub(super) struct StackReader {
    /// The number that the next frame should have; `None` where no stack is due.
    next_number: Option<u32>,
    /// True once frames or stacks were left out to keep within the limits.
    pub(super) overflowed: bool,
}

impl StackReader {
    pub(super) fn expect_stack(&mut self) {
        self.next_number = Some(0);
    }

    pub(super) fn expect_no_stack(&mut self) {
        self.next_number = None;
    }

    /// Whether a stack is due and none of it has come.
    pub(super) fn awaits_first_frame(&self) -> bool {
        self.next_number == Some(0)
    }

    pub(super) fn fit(&self, frame: &FrameLine<'_>) -> Option<Fit> {
        if frame.style != FrameStyle::Sanitizer {
            return Some(Fit::Expected);
        }
        // Without an address, only its ending tells a frame from `#2 of 5 done`.
        if frame.start.address.is_none() && !matches!(frame.text, [.., b')' | b'0'..=b'9']) {
            return None;
        }
        match self.next_number {
            Some(next) if next == frame.start.number => Some(Fit::Expected),
            // People cut frames out of what they paste.
            Some(next) if next < frame.start.number => Some(Fit::Possible),
            _ => Some(Fit::Forced),
        }
    }

    pub(super) fn push(
        &mut self,
        stack: &mut Vec<Frame>,
        frame: &FrameLine<'_>,
        interner: &mut Interner,
    ) {
        self.next_number = Some(frame.start.number.saturating_add(1));
        if stack.len() < MAX_FRAMES {
            let symbol = interner.frame(frame.style, frame.text);
            stack.push(Frame { address: frame.start.address, symbol });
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
