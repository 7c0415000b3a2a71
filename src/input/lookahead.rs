//! A buffered reader that can look ahead by any amount.

use std::io::{self, BufRead, ErrorKind, Read};

const CHUNK: usize = 32 * 1024;

/// Looking ahead never fails: an error ends the input, and is returned once the bytes before it
/// have been read. With nothing buffered, a large read goes straight to the source.
pub(super) struct Lookahead<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    ended: bool,
    error: Option<io::Error>,
}

impl<'a> Lookahead<'a> {
    pub(super) fn new(source: &'a mut dyn Read) -> Self {
        Self { source, buffer: Vec::new(), start: 0, end: 0, ended: false, error: None }
    }

    /// The bytes that can be had without waiting.
    pub(super) fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Waits for more bytes. False at the end of the input.
    pub(super) fn extend(&mut self) -> bool {
        if self.buffer.len() - self.end < CHUNK / 2 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.buffer.resize(self.buffer.len().max(self.end + CHUNK), 0);
        }
        let mut buffer = std::mem::take(&mut self.buffer);
        let count = self.read_source(&mut buffer[self.end..]);
        self.buffer = buffer;
        self.end += count;
        count > 0
    }

    /// At least `length` bytes, unless the input ends sooner.
    pub(super) fn peek(&mut self, length: usize) -> &[u8] {
        while self.buffered().len() < length && self.extend() {}
        self.buffered()
    }

    /// Calls `find` on the bytes ahead, piece by piece, and returns the offset of its first match
    /// without consuming anything. `None` if the input ends first or the offset would pass `limit`.
    pub(super) fn find_ahead(
        &mut self,
        limit: usize,
        mut find: impl FnMut(&[u8]) -> Option<usize>,
    ) -> Option<usize> {
        let mut searched = 0;
        loop {
            let window = &self.buffered()[..self.buffered().len().min(limit)];
            if let Some(offset) = find(&window[searched..]) {
                return Some(searched + offset);
            }
            searched = window.len();
            if searched == limit || !self.extend() {
                return None;
            }
        }
    }

    /// Drops bytes for as long as `unwanted` holds.
    pub(super) fn skip_while(&mut self, unwanted: impl Fn(u8) -> bool) {
        loop {
            let count = self.peek(1).iter().take_while(|&&byte| unwanted(byte)).count();
            if count == 0 {
                return;
            }
            self.consume(count);
        }
    }

    /// The error that ended the input, unless it has been returned already.
    pub(super) fn take_error(&mut self) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    fn read_source(&mut self, into: &mut [u8]) -> usize {
        while !self.ended {
            match self.source.read(into) {
                Ok(0) => self.ended = true,
                Ok(count) => return count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.error) = (true, Some(error)),
            }
        }
        0
    }
}

impl Read for Lookahead<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.buffered().is_empty() && into.len() >= CHUNK / 4 {
            let count = self.read_source(into);
            return if count == 0 { self.take_error().map(|()| 0) } else { Ok(count) };
        }
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Lookahead<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.peek(1).is_empty() {
            self.take_error()?;
        }
        Ok(self.buffered())
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
    }
}

/// A closure as a reader.
pub(crate) struct ReadFn<F>(F);

pub(crate) fn read_fn<F: FnMut(&mut [u8]) -> io::Result<usize>>(read: F) -> ReadFn<F> {
    ReadFn(read)
}

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for ReadFn<F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if into.is_empty() { Ok(0) } else { self.0(into) }
    }
}
