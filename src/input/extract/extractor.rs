//! The trait that each XML or JSON format implements, and the adapter that reads one as a log.

use std::io;

use super::text::TextBuffer;
use crate::input::log::{Log, Piece};
use crate::input::lookahead::Lookahead;
use crate::model::Problem;

/// A format from which text is taken piece by piece.
pub(in crate::input) trait Extract {
    /// Turns the next piece of `input` into text.
    fn step(&mut self, input: &mut Lookahead<'_>, text: &mut TextBuffer) -> io::Result<Progress>;
}

#[derive(PartialEq)]
pub(in crate::input) enum Progress {
    More,
    /// Whatever is left of the input is plain text.
    Done,
}

/// The log inside an XML or JSON input.
pub(in crate::input) struct ExtractedLog<'a, 'b, E> {
    input: &'a mut Lookahead<'b>,
    format: E,
    progress: Progress,
    text: TextBuffer,
    delivered: usize,
}

impl<'a, 'b, E: Extract> ExtractedLog<'a, 'b, E> {
    pub(in crate::input) fn new(input: &'a mut Lookahead<'b>, format: E) -> Self {
        Self { input, format, progress: Progress::More, text: TextBuffer::default(), delivered: 0 }
    }

    pub(in crate::input) fn into_problems(self, name: &str) -> impl Iterator<Item = Problem> {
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

impl<E: Extract> Log for ExtractedLog<'_, '_, E> {
    fn next_piece(&mut self, into: &mut [u8]) -> io::Result<Piece> {
        if self.delivered == self.text.len() {
            self.refill()?;
        }
        let TextBuffer { bytes, boundaries, .. } = &mut self.text;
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
