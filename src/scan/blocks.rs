//! Reads a log as blocks of whole lines, without colour, and keeps some of the text before each.

use std::io;
use std::ops::Range;

use memchr::{memchr3, memrchr2};

use crate::input::{Log, Piece, TestBoundary, WideText};

/// How many bytes before a failure are searched for its command and other clues.
pub(super) const LOOKBACK: usize = 128 << 10;
/// So many of those are copied in front of a block's lines. The rest stay in a second buffer.
pub(super) const OVERLAP: usize = 4 << 10;
/// A longer line is read in pieces.
pub(super) const MAX_LINE: usize = 4 << 20;
/// The last piece of a long line is at least this long, so that a report's header that follows
/// unterminated output stays whole.
const LAST_PIECE: usize = 64 << 10;
/// Small enough that a block is still in the processor's cache when it is searched.
const READ_SIZE: usize = 128 << 10;
/// A buffer grows past this only for a long line.
const BUFFER: usize = LOOKBACK + OVERLAP + READ_SIZE;

pub(super) struct Blocks<'a> {
    log: &'a mut dyn Log,
    buffer: Vec<u8>,
    /// The buffer that was filled before, and how much of it was handed out.
    earlier: (Vec<u8>, usize),
    /// The start of a line that is not yet whole. Before it lies text that was handed out.
    pending: Range<usize>,
    /// Where the buffer starts in the log.
    offset: u64,
    finished: bool,
    wide: WideText,
    /// The error that ended the input.
    pub(super) error: Option<io::Error>,
}

/// The lines that were just read, together with the text that precedes them.
pub(super) struct Block<'a> {
    /// At least the last [`OVERLAP`] bytes before the lines, and the lines.
    pub(super) text: &'a [u8],
    /// Nothing if `text` starts the log. Otherwise at least [`LOOKBACK`] bytes of whole lines, whose last
    /// [`OVERLAP`] bytes are the first of `text`.
    pub(super) earlier: &'a [u8],
    /// Where the new lines start in `text`.
    pub(super) start: usize,
    /// Where `text` starts in the log.
    pub(super) offset: u64,
    /// True when the block is a piece of a line that is too long.
    pub(super) is_partial_line: bool,
}

/// What comes next in a log.
pub(super) enum Next<'a> {
    Lines(Block<'a>),
    Test(TestBoundary),
}

impl<'a> Blocks<'a> {
    pub(super) fn new(log: &'a mut dyn Log) -> Self {
        Self {
            log,
            buffer: vec![0; BUFFER],
            earlier: (Vec::new(), 0),
            pending: 0..0,
            offset: 0,
            finished: false,
            wide: WideText::default(),
            error: None,
        }
    }

    /// Whether some of the log was UTF-16, and so could not be read.
    pub(super) fn changed_encoding(&self) -> bool {
        self.wide.is_found()
    }

    pub(super) fn next(&mut self) -> Option<Next<'_>> {
        while !self.finished {
            let wanted = self.make_room();
            let old_end = self.pending.end;
            match self.log.next_piece(&mut self.buffer[old_end..old_end + wanted]) {
                Ok(Piece::Text(count)) => self.pending.end += count,
                Ok(Piece::Test(boundary)) => return Some(Next::Test(boundary)),
                Ok(Piece::End) => self.finished = true,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.finished, self.error) = (true, Some(error)),
            }
            if let Some(last) = memrchr2(b'\n', b'\r', &self.buffer[old_end..self.pending.end]) {
                return Some(self.take_block(old_end + last + 1, false));
            }
            if self.pending.len() == MAX_LINE {
                return Some(self.take_block(self.pending.end - LAST_PIECE, true));
            }
        }
        (!self.pending.is_empty()).then(|| self.take_block(self.pending.end, false))
    }

    /// Makes room for the next read, and returns its size.
    fn make_room(&mut self) -> usize {
        if self.pending.start >= LOOKBACK {
            let (kept, (next, length)) = (self.pending.start - OVERLAP, &mut self.earlier);
            if next.len() < self.buffer.len() {
                *next = vec![0; self.buffer.len()];
            }
            next[..self.pending.end - kept].copy_from_slice(&self.buffer[kept..self.pending.end]);
            std::mem::swap(&mut self.buffer, next);
            (*length, self.pending) = (self.pending.start, OVERLAP..self.pending.end - kept);
            self.offset += kept as u64;
        }
        let wanted = READ_SIZE.min(MAX_LINE - self.pending.len());
        self.buffer.resize(self.buffer.len().max(self.pending.end + wanted), 0);
        wanted
    }

    fn take_block(&mut self, end: usize, is_partial_line: bool) -> Next<'_> {
        let start = self.pending.start;
        let clean_end = start + strip_escapes(&mut self.buffer[start..end], &mut self.wide);
        if clean_end < end {
            self.buffer.copy_within(end..self.pending.end, clean_end);
        }
        self.pending = clean_end..self.pending.end - (end - clean_end);
        Next::Lines(Block {
            text: &self.buffer[..clean_end],
            earlier: &self.earlier.0[..self.earlier.1],
            start,
            offset: self.offset,
            is_partial_line,
        })
    }
}

/// Removes terminal escape sequences, turns the no-break spaces of a web page into plain ones,
/// and returns the new length. Compilers colour single words, so this must come before any search.
/// The same pass shows `wide` the zero bytes.
fn strip_escapes(text: &mut [u8], wide: &mut WideText) -> usize {
    let special = |text: &[u8]| memchr3(0x1b, 0xc2, 0, text).unwrap_or(text.len());
    let mut from = special(text);
    let mut to = from;
    while from < text.len() {
        // How many bytes to drop, and how many after them to keep in any case.
        let (dropped, kept) = match text[from..] {
            [0x1b, ..] => (escape_length(&text[from..]), 0),
            [0, ..] => (0, wide.skip(&text[from..])),
            [_, 0xa0, ..] => {
                text[from + 1] = b' ';
                (1, 1)
            }
            _ => (0, 1),
        };
        from += dropped;
        let plain = kept + special(&text[from + kept..]);
        text.copy_within(from..from + plain, to);
        from += plain;
        to += plain;
    }
    to
}

/// The length of the sequence that starts `text`. It never takes a line break with it, whereas a
/// terminal's parser, such as `anstream`'s, drops all the lines after an unterminated `ESC ]`.
fn escape_length(text: &[u8]) -> usize {
    let run = |from: usize, inside: fn(u8) -> bool| {
        from + text[from..].iter().take_while(|&&byte| inside(byte)).count()
    };
    match text.get(1) {
        Some(b'[') => {
            let end = run(2, |byte| (0x20..0x40).contains(&byte));
            end + usize::from(text.get(end).is_some_and(|byte| (0x40..0x7f).contains(byte)))
        }
        // Hyperlinks and titles end with BEL or with `ESC \`, which is then the next sequence.
        Some(b']' | b'_') => match run(2, |byte| byte >= 0x20) {
            end if text.get(end) == Some(&0x07) => end + 1,
            end if text[end..].starts_with(b"\x1b\\") => end,
            _ => 2,
        },
        Some(b'(' | b')') if text.get(2).is_some_and(u8::is_ascii_alphanumeric) => 3,
        Some(b'\\' | b'7' | b'8' | b'M') => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::Trickle;

    #[test]
    fn each_block_has_the_text_before_it() {
        let line = |n: usize| {
            format!("{n}{}\n", "x".repeat(if n.is_multiple_of(999) { n * 50 } else { n % 99 }))
        };
        let log = String::from_iter((0..8000).map(line)).into_bytes();
        for size in [1000, 50_000, usize::MAX] {
            let (mut source, mut read) = (Trickle { log: &log, size }, 0);
            let mut blocks = Blocks::new(&mut source);
            while let Some(Next::Lines(Block { text, earlier, start, offset, .. })) = blocks.next()
            {
                assert_eq!(offset as usize + start, read);
                assert!(offset == 0 || start >= OVERLAP && earlier.len() >= LOOKBACK);
                assert!(offset == 0 || log[..offset as usize + OVERLAP].ends_with(earlier));
                assert!(matches!(earlier, [] | [.., b'\n']));
                read = offset as usize + text.len();
                assert!(log[..read].ends_with(text));
            }
            assert_eq!(read, log.len());
        }
    }

    #[test]
    fn escapes_go_and_text_stays() {
        for (coloured, plain) in [
            ("\x1b[1m\x1b[31ma\x1b[0m\x1b[Kb\n", "ab\n"),
            ("\x1b]8;;https://example.org\x1b\\link\x1b]8;;\x07!", "link!"),
            ("\x1b]never ends\nnext", "never ends\nnext"),
            ("a\u{a0}b \u{a9}", "a b \u{a9}"),
            ("cut \x1b[3\nnext\x1b", "cut \nnext"),
        ] {
            let mut text = coloured.as_bytes().to_vec();
            let length = strip_escapes(&mut text, &mut WideText::default());
            assert_eq!(&text[..length], plain.as_bytes());
        }
    }
}
