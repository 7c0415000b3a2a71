//! A place in a block of lines, and the prefilter's hits from there on.

use std::ops::Range;

use memchr::{memchr2, memrchr2};

use super::hit::Hit;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) text: &'a [u8],
    /// The start of a line. After a last line without a break, it is one past the end.
    pub(super) at: usize,
    /// The end of the lines that the prefilter has searched.
    pub(super) end: usize,
    pub(super) hits: &'a [Hit],
}

impl<'a> Cursor<'a> {
    /// Moves past the line here, and returns its place and its hits.
    #[inline]
    pub(super) fn next_line(&mut self) -> (Range<usize>, &'a [Hit]) {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let length = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        (start..start + length, self.advance(length + 1))
    }

    /// Moves on by `bytes`, and returns the hits in them.
    #[inline]
    pub(super) fn advance(&mut self, bytes: usize) -> &'a [Hit] {
        self.at += bytes;
        let passed;
        (passed, self.hits) =
            self.hits.split_at(self.hits.iter().take_while(|hit| hit.at < self.at).count());
        passed
    }

    /// Moves to the line of the next hit that is needed, or to the end, and returns how many lines
    /// that skips.
    #[inline]
    pub(super) fn skip_to_hit(&mut self, is_needless: impl Fn(&Hit) -> bool) -> u64 {
        let rest = &self.text[self.at..self.end];
        let mut passed = self.hits.iter().take_while(|hit| is_needless(hit)).count();
        let length = self.hits.get(passed).map_or(rest.len(), |hit| {
            memrchr2(b'\n', b'\r', &rest[..hit.at - self.at]).map_or(0, |found| found + 1)
        });
        self.at += length;
        passed -= self.hits[..passed].iter().rev().take_while(|hit| hit.at >= self.at).count();
        self.hits = &self.hits[passed..];
        bytecount::count(&rest[..length], b'\n') as u64
    }
}
