//! Takes the text of tests out of XML and JSON. What a format does not explain passes through,
//! so a file that is cut, or only looks like the format, loses nothing.

mod json;
mod piglit;
mod xml;

use std::collections::BTreeSet;
use std::io::{self, Read};

pub(super) use self::json::JsonLines;
pub(super) use self::piglit::Piglit;
pub(super) use self::xml::Xml;
use super::lookahead::Lookahead;
use super::test_log::{begin_line, end_line};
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
        self.push_lines(begin_line(name).as_bytes());
    }

    fn end_test(&mut self, outcome: Outcome) {
        self.push_lines(end_line(outcome).as_bytes());
    }

    fn error(&mut self, message: &'static str) {
        self.problems.insert((message, true));
    }

    fn note(&mut self, message: &'static str) {
        self.problems.insert((message, false));
    }
}

/// The text of an input, as a reader.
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
        while self.progress == Progress::More && self.text.bytes.len() < BATCH {
            self.progress = self.format.step(self.input, &mut self.text)?;
            if !self.text.bytes.is_empty() && !self.input.buffered().contains(&b'\n') {
                break;
            }
        }
        Ok(())
    }
}

impl<E: Extract> Read for Extracted<'_, '_, E> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.delivered == self.text.bytes.len() {
            self.refill()?;
        }
        let mut ready = &self.text.bytes[self.delivered..];
        if ready.is_empty() {
            return self.input.read(into);
        }
        ready.read(into).inspect(|count| self.delivered += count)
    }
}
