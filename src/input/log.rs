//! What `input` hands to the scanner: plain text, and the tests that its container names.

use std::io::{self, Read};

use super::lookahead::read_fn;
use crate::model::Outcome;

/// A log, read piece by piece. Every [`Read`] is a log that has only text and no test boundaries.
pub(crate) trait Log {
    /// The next piece. Text goes to the start of `into`, which must not be empty.
    fn next_piece(&mut self, into: &mut [u8]) -> io::Result<Piece>;
}

#[derive(Debug, PartialEq)]
pub(crate) enum Piece {
    /// This many bytes of text were written to the buffer.
    Text(usize),
    /// A test starts or ends. This never comes in the middle of a line.
    Test(TestBoundary),
    End,
}

/// The start or end of a test, known from outside its text: a JUnit `<testcase>`, a Bazel path.
#[derive(Debug, PartialEq)]
pub(crate) enum TestBoundary {
    Begin(String),
    End(Outcome),
}

impl TestBoundary {
    pub(super) fn begin(name: &str) -> Self {
        Self::Begin(name.trim().replace(['\n', '\r'], " "))
    }
}

impl<R: Read> Log for R {
    fn next_piece(&mut self, into: &mut [u8]) -> io::Result<Piece> {
        self.read(into).map(|count| if count == 0 { Piece::End } else { Piece::Text(count) })
    }
}

/// A closure as a log.
pub(crate) fn log_fn(next: impl FnMut(&mut [u8]) -> io::Result<Piece>) -> impl Log {
    struct LogFn<F>(F);
    impl<F: FnMut(&mut [u8]) -> io::Result<Piece>> Log for LogFn<F> {
        fn next_piece(&mut self, into: &mut [u8]) -> io::Result<Piece> {
            self.0(into)
        }
    }
    LogFn(next)
}

/// The text of `log`, without its tests.
pub(crate) fn text_of(log: &mut dyn Log) -> impl Read {
    read_fn(move |into| {
        loop {
            match log.next_piece(into)? {
                Piece::Text(count) => return Ok(count),
                Piece::Test(_) => {}
                Piece::End => return Ok(0),
            }
        }
    })
}
