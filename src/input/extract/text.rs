//! The buffer into which a format writes the text and the tests that it finds.

use std::collections::{BTreeSet, VecDeque};

use crate::input::log::TestBoundary;
use crate::model::Outcome;

/// Extracted text that the scanner has not read yet.
#[derive(Default)]
pub(in crate::input) struct TextBuffer {
    pub(super) bytes: Vec<u8>,
    pub(super) mid_line: bool,
    /// Each with the offset in `bytes` at which it stands.
    pub(super) boundaries: VecDeque<(usize, TestBoundary)>,
    /// Each a message, and whether findings may be missing.
    pub(super) problems: BTreeSet<(&'static str, bool)>,
}

impl TextBuffer {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.mid_line = bytes.last().map_or(self.mid_line, |&byte| byte != b'\n');
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn end_line(&mut self) {
        if self.mid_line {
            self.push(b"\n");
        }
    }

    /// Adds `bytes` as lines of their own.
    pub(super) fn push_lines(&mut self, bytes: &[u8]) {
        self.end_line();
        self.push(bytes);
        self.end_line();
    }

    pub(super) fn begin_test(&mut self, name: &str) {
        self.push_boundary(TestBoundary::begin(name));
    }

    pub(super) fn end_test(&mut self, outcome: Outcome) {
        self.push_boundary(TestBoundary::End(outcome));
    }

    fn push_boundary(&mut self, boundary: TestBoundary) {
        self.end_line();
        self.boundaries.push_back((self.bytes.len(), boundary));
    }

    /// How many bytes and boundaries there are to hand over.
    pub(super) fn len(&self) -> usize {
        self.bytes.len() + self.boundaries.len()
    }

    pub(super) fn error(&mut self, message: &'static str) {
        self.problems.insert((message, true));
    }

    pub(super) fn note(&mut self, message: &'static str) {
        self.problems.insert((message, false));
    }
}
