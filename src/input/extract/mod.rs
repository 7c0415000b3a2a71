//! Takes the text of tests out of XML and JSON. What a format does not explain passes through,
//! so a file that is cut, or only looks like the format, loses nothing.

mod json;
mod piglit;
mod xml;

use std::collections::{BTreeSet, VecDeque};
use std::io;

pub(super) use self::json::JsonLines;
pub(super) use self::piglit::Piglit;
pub(super) use self::xml::Xml;
use super::log::{Log, Piece, TestBoundary};
use super::lookahead::Lookahead;
use crate::model::{Outcome, Problem};

/// A format from which text is taken piece by piece.
pub(super) trait Extract {
    /// Turns the next piece of `input` into text.
    fn step(&mut self, input: &mut Lookahead<'_>, text: &mut Text) -> io::Result<Progress>;
}

#[derive(PartialEq)]
pub(super) enum Progress {
    More,
    /// Whatever is left of the input is plain text.
    Done,
}

/// Text on its way to the scanner.
#[derive(Default)]
pub(super) struct Text {
    bytes: Vec<u8>,
    mid_line: bool,
    /// Each with the offset in `bytes` at which it stands.
    boundaries: VecDeque<(usize, TestBoundary)>,
    /// Each a message, and whether findings may be missing.
    problems: BTreeSet<(&'static str, bool)>,
}

impl Text {
    fn push(&mut self, bytes: &[u8]) {
        self.mid_line = bytes.last().map_or(self.mid_line, |&byte| byte != b'\n');
        self.bytes.extend_from_slice(bytes);
    }

    fn end_line(&mut self) {
        if self.mid_line {
            self.push(b"\n");
        }
    }

    /// Adds `bytes` as lines of their own.
    fn push_lines(&mut self, bytes: &[u8]) {
        self.end_line();
        self.push(bytes);
        self.end_line();
    }

    fn begin_test(&mut self, name: &str) {
        self.push_boundary(TestBoundary::begin(name));
    }

    fn end_test(&mut self, outcome: Outcome) {
        self.push_boundary(TestBoundary::End(outcome));
    }

    fn push_boundary(&mut self, boundary: TestBoundary) {
        self.end_line();
        self.boundaries.push_back((self.bytes.len(), boundary));
    }

    /// How many bytes and boundaries there are to hand over.
    fn len(&self) -> usize {
        self.bytes.len() + self.boundaries.len()
    }

    fn error(&mut self, message: &'static str) {
        self.problems.insert((message, true));
    }

    fn note(&mut self, message: &'static str) {
        self.problems.insert((message, false));
    }
}

/// The log inside an XML or JSON input.
pub(super) struct Extracted<'a, 'b, E> {
    input: &'a mut Lookahead<'b>,
    format: E,
    progress: Progress,
    text: Text,
    delivered: usize,
}

impl<'a, 'b, E: Extract> Extracted<'a, 'b, E> {
    pub(super) fn new(input: &'a mut Lookahead<'b>, format: E) -> Self {
        Self { input, format, progress: Progress::More, text: Text::default(), delivered: 0 }
    }

    pub(super) fn into_problems(self, name: &str) -> impl Iterator<Item = Problem> {
        self.text.problems.into_iter().map(move |(message, incomplete)| {
            if incomplete { Problem::error(name, message) } else { Problem::note(name, message) }
        })
    }

    /// Extracts what has arrived, and waits for more only while there is nothing to hand over.
    fn refill(&mut self) -> io::Result<()> {
        const BATCH: usize = 64 * 1024;
        self.text.bytes.clear();
        self.delivered = 0;
        while self.progress == Progress::More && self.text.len() < BATCH {
            self.progress = self.format.step(self.input, &mut self.text)?;
            if self.text.len() > 0 && !self.input.buffered().contains(&b'\n') {
                break;
            }
        }
        Ok(())
    }
}

impl<E: Extract> Log for Extracted<'_, '_, E> {
    fn next_piece(&mut self, into: &mut [u8]) -> io::Result<Piece> {
        if self.delivered == self.text.len() {
            self.refill()?;
        }
        let Text { bytes, boundaries, .. } = &mut self.text;
        let end = boundaries.front().map_or(bytes.len(), |&(at, _)| at);
        if self.delivered < end {
            let count = into.len().min(end - self.delivered);
            into[..count].copy_from_slice(&bytes[self.delivered..][..count]);
            self.delivered += count;
            return Ok(Piece::Text(count));
        }
        match boundaries.pop_front() {
            Some((_, boundary)) => Ok(Piece::Test(boundary)),
            None => self.input.next_piece(into),
        }
    }
}
