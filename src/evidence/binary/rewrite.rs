//! Copies a log, with its bare frames resolved and every other byte as it was.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::memmem;
use regex::bytes::Regex;

use super::Symbolizer;
use crate::model::Symbol;
use crate::parse::frame;

/// A longer line is no frame, and is copied in pieces.
const LONGEST_LINE: u64 = 1 << 20;
/// The tables of frames and streams start afresh at this size, so that memory stays level.
const MOST_REMEMBERED: usize = 1 << 16;

/// The end of `(module+0x1f)`, and the build id after it.
static MODULE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\+0x[[:xdigit:]]+\)( \(BuildId: [[:xdigit:]]+\))?"));
/// What changes from one prefix of a stream to the next: colours and times.
static FLEETING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m|\d+([.:,]\d+)*[.:]\d+"));

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("the pattern is valid")
}

/// Which side of a copy failed.
#[derive(Debug)]
pub(crate) enum CopyError {
    Read(io::Error),
    Write(io::Error),
}

pub(crate) struct Rewriter<'s> {
    symbolizer: &'s Symbolizer,
    /// By the text after a frame's address.
    resolved: HashMap<Vec<u8>, Option<Rc<[Symbol]>>>,
    numbers: Numbers,
}

impl<'s> Rewriter<'s> {
    pub(crate) fn new(symbolizer: &'s Symbolizer) -> Self {
        Self { symbolizer, resolved: HashMap::default(), numbers: Numbers::default() }
    }

    /// Copies `log` to `out`, which is flushed whenever the log might make it wait.
    pub(crate) fn copy(
        &mut self,
        log: &mut dyn Read,
        out: &mut dyn Write,
    ) -> Result<(), CopyError> {
        let mut log = BufReader::with_capacity(64 << 10, log);
        let mut line = Vec::new();
        loop {
            if memchr::memchr(b'\n', log.buffer()).is_none() {
                out.flush().map_err(CopyError::Write)?;
            }
            line.clear();
            let read = log.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            self.line(&line, out).map_err(CopyError::Write)?;
            if read.map_err(CopyError::Read)? == 0 {
                return Ok(());
            }
        }
    }

    fn line(&mut self, line: &[u8], out: &mut dyn Write) -> io::Result<()> {
        match FrameLine::find(line) {
            Some(frame) => self.frame(&frame, out),
            None => match self.summary(line) {
                Some((replaced, text)) => splice(out, line, replaced, text.as_bytes()),
                None => out.write_all(line),
            },
        }
    }

    fn frame(&mut self, frame: &FrameLine<'_>, out: &mut dyn Write) -> io::Result<()> {
        let FrameLine { line, digits, body, .. } = frame;
        let module = module_range(&line[*body..]).map(|range| body + range.start..body + range.end);
        let calls = module.as_ref().and_then(|module| self.resolve(&line[*body..module.end]));
        let added = calls.as_ref().map_or(0, |calls| calls.len() - 1);
        let number = self.numbers.next(&line[..digits.start], frame.number.into(), added);
        let (Some(module), Some(calls)) = (module, calls) else {
            if number == usize::from(frame.number) {
                return out.write_all(line);
            }
            return splice(out, line, digits.clone(), number.to_string().as_bytes());
        };
        for (index, call) in calls.iter().enumerate() {
            out.write_all(&line[..digits.start])?;
            write!(out, "{}", number + index)?;
            out.write_all(&line[digits.end..*body])?;
            write_call(out, call, &line[module.clone()], frame.has_address)?;
            out.write_all(&line[module.end..])?;
            if index < added && !line.ends_with(b"\n") {
                out.write_all(b"\n")?;
            }
        }
        Ok(())
    }

    /// The part of a SUMMARY line that names a module, and the text to put there.
    fn summary(&mut self, line: &[u8]) -> Option<(Range<usize>, String)> {
        static START: LazyLock<memmem::Finder<'_>> =
            LazyLock::new(|| memmem::Finder::new("SUMMARY: "));
        let start = START.find(line)?;
        memmem::find(&line[start..], b"Sanitizer: ")?;
        let module =
            module_range(&line[start..]).map(|range| start + range.start..start + range.end)?;
        // The function comes after the place, and runs to a colour code or the end of the line.
        let after = &line[module.end..];
        let after = &after[..after.iter().position(u8::is_ascii_control).unwrap_or(after.len())];
        let printed = after.trim_ascii_start().strip_prefix(b"in ");
        let place = &line[module.clone()];
        let as_frame = printed.map_or(place.to_vec(), |name| [b"in ", name, b" ", place].concat());
        let calls = self.resolve(&as_frame)?;

        let function = calls[0].function.as_ref().map(|name| format!(" in {name}"));
        let function = function.unwrap_or_default();
        let end = module.end + if printed.is_some() || after == b" " { after.len() } else { 0 };
        Some(match source(&calls[0]) {
            Some(source) => (module.start..end, source + &function),
            None => (module.end..end, function),
        })
    }

    fn resolve(&mut self, text: &[u8]) -> Option<Rc<[Symbol]>> {
        if let Some(known) = self.resolved.get(text) {
            return known.clone();
        }
        let calls = self.symbolizer.resolve(&frame::symbol(text.trim_ascii_start()));
        let calls = calls.map(|calls| calls.into_iter().map(on_one_line).collect());
        if self.resolved.len() == MOST_REMEMBERED {
            self.resolved.clear();
        }
        self.resolved.insert(text.to_vec(), calls.clone());
        calls
    }
}

/// A frame, behind whatever prefix.
struct FrameLine<'l> {
    line: &'l [u8],
    number: u16,
    /// Where the number stands.
    digits: Range<usize>,
    /// Where the text after the number and the address starts.
    body: usize,
    /// False in TSan's form.
    has_address: bool,
}

impl<'l> FrameLine<'l> {
    /// Searches from the right, since a prefix may have a `#12` of its own.
    fn find(line: &'l [u8]) -> Option<Self> {
        memchr::memrchr_iter(b'#', line).find_map(|hash| {
            let (head, rest) = frame::head(&line[hash..])?;
            let has_address = head.address.is_some();
            let is_tsan = || line[..hash].ends_with(b" ") && MODULE_END.is_match(rest);
            if !has_address && !is_tsan() {
                return None;
            }
            let length = line[hash + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let body = line[..line.len() - rest.len()].trim_ascii_end().len();
            let digits = hash + 1..hash + 1 + length;
            Some(Self { line, number: head.number.try_into().ok()?, digits, body, has_address })
        })
    }
}

/// Makes room for inlined calls in the numbering of each stream's current stack.
#[derive(Default)]
struct Numbers {
    /// By the stream's prefix.
    stacks: HashMap<Vec<u8>, OpenStack>,
    latest: OpenStack,
}

#[derive(Clone, Copy, Default)]
struct OpenStack {
    /// The number that the log should give the next frame.
    expected: usize,
    added: usize,
}

impl Numbers {
    /// The new number of a frame that is about to be followed by `added` more.
    fn next(&mut self, prefix: &[u8], printed: usize, added: usize) -> usize {
        let stream = FLEETING.replace_all(prefix, b"").into_owned();
        let shift = match self.stacks.get(&stream) {
            Some(stack) if printed >= stack.expected => stack.added,
            // The prefix may hold a counter, or the first frame may have followed other output.
            _ if printed == self.latest.expected => self.latest.added,
            _ => 0,
        };
        self.latest = OpenStack { expected: printed + 1, added: shift + added };
        if self.stacks.len() == MOST_REMEMBERED {
            self.stacks.clear();
        }
        self.stacks.insert(stream, self.latest);
        printed + shift
    }
}

/// Where the only `(module+0x1f)` in `text` stands, with its build id.
fn module_range(text: &[u8]) -> Option<Range<usize>> {
    let mut ends = MODULE_END.find_iter(text);
    let end = ends.next().filter(|_| ends.next().is_none())?;
    // A path may have parentheses of its own.
    let mut depth = 1;
    let start = text[..end.start()].iter().rposition(|byte| {
        depth += i32::from(*byte == b')') - i32::from(*byte == b'(');
        depth == 0
    })?;
    Some(start..end.end())
}

/// Writes what follows a frame's address, as the runtime would have.
fn write_call(
    out: &mut dyn Write,
    call: &Symbol,
    module: &[u8],
    addressed: bool,
) -> io::Result<()> {
    let source = source(call);
    if addressed {
        call.function.iter().try_for_each(|function| write!(out, " in {function}"))?;
        if let Some(source) = source {
            return write!(out, " {source}");
        }
    } else {
        for part in [&call.function, &source] {
            write!(out, " {}", part.as_deref().unwrap_or("<null>"))?;
        }
    }
    out.write_all(b" ")?;
    out.write_all(module)
}

fn source(call: &Symbol) -> Option<String> {
    let numbers = call.line.iter().chain(&call.column);
    Some(numbers.fold(call.file.clone()?, |text, number| format!("{text}:{number}")))
}

/// A binary's names must not add lines or terminal codes to the log.
fn on_one_line(mut call: Symbol) -> Symbol {
    for text in call.function.iter_mut().chain(&mut call.file) {
        // Counting has no early exit, and so is done many bytes at a time.
        if text.bytes().filter(|byte| !(b' '..=b'~').contains(byte)).count() > 0 {
            *text = text.replace(char::is_control, "?");
        }
    }
    call
}

fn splice(out: &mut dyn Write, line: &[u8], replaced: Range<usize>, text: &[u8]) -> io::Result<()> {
    [&line[..replaced.start], text, &line[replaced.end..]].iter().try_for_each(|p| out.write_all(p))
}
