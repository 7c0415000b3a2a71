//! JSON for the result itself and for the formats built on it.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use crate::escape::acts;

/// Values nested deeper than this share a line, so that a frame or a shadow row takes one.
const INDENTED_LEVELS: usize = 6;

/// Writes `value` as an indented document.
pub(crate) fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write_indented(value, INDENTED_LEVELS, out)
}

fn write_indented(value: &impl Serialize, levels: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut out = Escaping { out, pending: Vec::new() };
    let layout = Layout { levels, depth: 0, filled: false };
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, layout))?;
    out.write_all(b"\n")?;
    out.pass_lines()
}

/// Escapes what would act on a terminal or a CI runner. All of that can only stand inside strings,
/// so a reader of the JSON still gets the log's own text.
struct Escaping<'o> {
    out: &'o mut dyn Write,
    pending: Vec<u8>,
}

impl Escaping<'_> {
    const CHUNK: usize = 16 << 10;

    /// Passes on what is pending, which must end outside a string.
    #[cold]
    fn pass_lines(&mut self) -> io::Result<()> {
        // No early exit, so that the compiler can test many bytes at a time. The bytes before the
        // bracket are the last of `##`, `##vso` and `##teamcity`.
        let pairs = self.pending.iter().zip(self.pending.get(1..).unwrap_or_default());
        let is_suspect = |before: u8, byte: u8| {
            (byte >= 0x7f)
                | (byte == b'[')
                    & ((before == b'#') | (before | 0x20 == b'o') | (before | 0x20 == b'y'))
        };
        let mut copied = 0;
        if pairs.fold(false, |found, (&before, &byte)| found | is_suspect(before, byte)) {
            let text = str::from_utf8(&self.pending).map_err(io::Error::other)?;
            for (at, next) in text.char_indices() {
                if acts(&text[..at], next) {
                    write!(self.out, "{}\\u{:04x}", &text[copied..at], u32::from(next))?;
                    copied = at + next.len_utf8();
                }
            }
        }
        self.out.write_all(&self.pending[copied..])?;
        self.pending.clear();
        Ok(())
    }
}

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    /// [`Layout`] calls it before each new line.
    #[inline]
    fn flush(&mut self) -> io::Result<()> {
        if self.pending.len() >= Self::CHUNK { self.pass_lines() } else { Ok(()) }
    }
}

/// Indents the outer levels.
struct Layout {
    levels: usize,
    depth: usize,
    /// Whether the innermost open array or object has a member.
    filled: bool,
}

impl Layout {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.filled = false;
        out.write_all(bracket)
    }

    #[inline(always)]
    fn member<W: Write + ?Sized>(&self, out: &mut W, first: bool) -> io::Result<()> {
        match (first, self.depth <= self.levels) {
            (true, true) => new_line(out, self.depth),
            (true, false) => Ok(()),
            (false, true) => out.write_all(b",").and_then(|()| new_line(out, self.depth)),
            (false, false) => out.write_all(b", "),
        }
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if self.filled && self.depth < self.levels {
            new_line(out, self.depth)?;
        }
        self.filled = true;
        out.write_all(bracket)
    }
}

#[inline]
fn new_line<W: Write + ?Sized>(out: &mut W, depth: usize) -> io::Result<()> {
    const START: &[u8; 1 + 2 * INDENTED_LEVELS] = b"\n            ";
    out.flush()?;
    out.write_all(&START[..1 + 2 * depth])
}

impl Formatter for Layout {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    #[inline(always)]
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.filled = true;
        self.member(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    #[inline(always)]
    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    #[inline(always)]
    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn every_byte_is_written_as_its_number() {
        let (bytes, mut out) = (Vec::from_iter(0..=u8::MAX), Vec::new());
        write_indented(&bytes, 0, &mut out).unwrap();
        assert_eq!(String::from_utf8_lossy(&out), format!("{bytes:?}\n"));
    }

    #[test]
    fn deep_values_share_a_line_and_escapes_read_back() {
        let value = json!({"a": [], "b": [{"c": [1, 2], "d": "##[error]\u{9b}é[0]"}, {}]});
        let mut out = Vec::new();
        write_indented(&value, 2, &mut out).unwrap();
        let expected = r###"{
  "a": [],
  "b": [
    {"c": [1, 2], "d": "##\u005berror]\u009bé[0]"},
    {}
  ]
}
"###;
        assert_eq!(String::from_utf8_lossy(&out), expected);
        assert_eq!(serde_json::from_slice::<Value>(&out).unwrap(), value);
    }
}
