//! One line of a log, as the readers of reports, links and markers get it.

use std::ops::Range;

use memchr::{memchr2, memrchr2};

use super::prefix::Stream;

/// One line, without its known prefixes.
pub(super) struct Line<'a> {
    pub(super) text: &'a [u8],
    pub(super) number: u64,
    pub(super) stream: &'a Stream,
    /// True when it holds no literal of a test runner's, and stands in the log just as it is here.
    pub(super) is_quiet: bool,
}

impl<'a> Line<'a> {
    /// Enough of the line around `at` for any pattern, so that a huge line costs no more.
    pub(super) fn around(&self, at: usize) -> &'a [u8] {
        const REACH: usize = 4096;
        &self.text[at.saturating_sub(REACH)..self.text.len().min(at + REACH)]
    }

    /// What stands just before `at`.
    pub(super) fn before(&self, at: usize) -> &'a [u8] {
        const REACH: usize = 1024;
        &self.text[at.saturating_sub(REACH)..at]
    }
}

/// The place of the line of `text` that holds the offset `at`, without its break.
pub(super) fn line_at(text: &[u8], at: usize) -> Range<usize> {
    let start = memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |found| found + 1);
    start..memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}
