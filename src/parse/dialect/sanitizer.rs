//! The lines that all sanitizers share, and the choice among the parsers of their own.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while1};
use nom::character::complete::{space0, u32 as decimal};
use nom::combinator::{map_opt, opt, rest, success, value, verify};
use nom::multi::many1;
use nom::sequence::{delimited, preceded, separated_pair, terminated};

use super::{asan, lsan, tsan, ubsan};
use crate::knowledge::{Dialect, RUNTIMES};
use crate::model::{Access, Tool};
use crate::parse::atoms::{Parsed, address, find, read};
use crate::parse::frame_start::{custom_start, frame_start};
use crate::parse::line::{Detail, FrameLine, FrameStyle, Line, Tagged};
use crate::parse::phrases::Phrases;
use crate::parse::wording::WORDING;

/// A text from each line that can start a report, or be the first that is left of a cut one.
pub(super) const OPENERS: [&str; 12] = [
    "Sanitizer: ",
    "ERROR: libFuzzer: ",
    "SUMMARY: libFuzzer: ",
    "==ERROR: ",
    ubsan::OPENER,
    "irect leak of ",
    "Suppressions used:",
    "READ of size ",
    "WRITE of size ",
    "Read of size ",
    "Write of size ",
    " is located ",
];

pub(super) fn line<'a>(input: &'a [u8], phrases: &Phrases<'a>) -> Option<Tagged<'a>> {
    let (text, mut pid) = match input {
        [b'=', b'=', ..] => opt(pid_prefix).parse(input).ok()?,
        _ => (input, None),
    };
    // Half of most reports are these lines, and the steps below would copy each several times.
    if let Some(row) = asan::shadow_row(text) {
        return Some(Tagged::new(pid, text, row));
    }
    if text.first()?.is_ascii_uppercase()
        && let Some(legend) = asan::legend(text)
    {
        return Some(Tagged::new(pid, text, legend));
    }
    let strict = common_line(text)
        .or_else(|| phrases.line(Dialect::Sanitizer, text))
        .or_else(|| read(rare_line, text))
        .or_else(|| pid.and(read(cut_error, text)));
    let loose = strict.is_none();
    let mut line = strict.or_else(|| read(loose_line, text))?;
    match &mut line {
        Line::Header { tool: Tool::Tsan, text, .. } => {
            pid = pid.or(read(find("(pid=", decimal), text)?);
        }
        // Inside another sanitizer's runtime, UBSan may sum up under that one's name.
        Line::Summary { tool, text } if phrases.starts_with_check(text) => *tool = Tool::Ubsan,
        _ => {}
    }
    Some(Tagged { pid, text, line, loose })
}

/// `==123==`, or `==app==123==` under `log_exe_name=1`.
fn pid_prefix(input: &[u8]) -> Parsed<'_, u32> {
    let pid = || terminated(decimal, tag("=="));
    let program = terminated(take_till1(|byte| byte == b'=' || byte == b' '), tag("=="));
    delimited(tag("=="), alt((pid(), preceded(program, pid()))), space0).parse(input)
}

/// The lines with a fixed start. Most lines of a dense log are these, so the first byte picks
/// the few parsers to try.
fn common_line(input: &[u8]) -> Option<Line<'_>> {
    match *input.first()? {
        b'#' => read(frame, input),
        b'0'..=b'9' | b'=' => {
            let addressed = alt((asan::located, lsan::object, ubsan::address_note));
            read(alt((addressed, ubsan::memory_row, asan::lanes, lsan::table_row)), input)
        }
        b'A' => {
            let places = alt((asan::address_is, asan::undescribed));
            read(alt((places, asan::access, tsan::access, tsan::similar_leaks)), input)
        }
        b'C' => read(tsan::lock_cycle, input),
        b'D' | b'I' => read(lsan::record, input),
        b'E' => read(alt((preceded(tag("ERROR: "), lsan::header), error)), input),
        b'L' => read(alt((tsan::location, lsan::header)), input),
        b'M' => read(alt((tsan::mutex, tsan::access)), input),
        b'O' => read(lsan::omission, input),
        b'P' | b'R' | b'W' => read(alt((asan::access, tsan::access, warning)), input),
        b'S' => read(alt((summary, lsan::table_header)), input),
        b'T' => read(alt((tsan::thread, asan::thread, signal_cause)), input),
        b'[' => read(alt((asan::variable, asan::odr_global, tsan::lost_stack)), input),
        b'(' => read(asan::inlined_frame, input),
        b'\'' => read(asan::literal, input),
        _ => None,
    }
}

/// The lines that start with a path, a register's name, a hex digit or a shortened address.
fn rare_line(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let addressed = alt((asan::located, ubsan::address_note));
    alt((registers, ubsan::memory_row, ubsan::source_note, addressed)).parse(input)
}

/// The lines that a person has shortened, and the frames of a `stack_trace_format`.
fn loose_line(input: &[u8]) -> Parsed<'_, Line<'_>> {
    alt((lsan::shortened_record, shortened_header, ubsan::bare_error, custom_frame)).parse(input)
}

/// `AddressSanitizer: SEGV on unknown address 0x0008`, or `WARNING: ThreadSanitizer: data race`
fn shortened_header(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let text = verify(rest, |text: &[u8]| WORDING.bare_headers.matches(text));
    let tsan = preceded(tag("WARNING: ThreadSanitizer: "), verify(rest, is_tsan_kind));
    alt((separated_pair(tool, tag(": "), text), tsan.map(|text| (Tool::Tsan, text))))
        .map(|(tool, text)| Line::header(tool, text))
        .parse(input)
}

fn is_tsan_kind(text: &[u8]) -> bool {
    WORDING.tsan_headers.matches(text)
}

/// `1 main /src/a.c:4:10`, or `0x55d0 in main /src/a.c:4:10`. gdb's `main () at a.c:4` is none.
fn custom_frame(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let is_frame = |text: &[u8]| {
        let has = |part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
        let last = text.rsplit(|&byte| byte == b' ').next().unwrap_or(text);
        let has_line = last.contains(&b'.') && last.contains(&b':') && !has(") at ");
        let is_located = has_line || has("+0x") || has("<null>") || has("<unknown module>");
        is_located && !text.starts_with(b"#")
    };
    (custom_start, verify(rest, is_frame))
        .map(|(start, text)| Line::Frame(FrameLine::new(FrameStyle::Sanitizer, start, text)))
        .parse(input)
}

/// `AddressSanitizer`
fn tool(input: &[u8]) -> Parsed<'_, Tool> {
    let name = alt((
        value(Tool::Asan, tag("Address")),
        value(Tool::Lsan, tag("Leak")),
        value(Tool::Ubsan, tag("UndefinedBehavior")),
        value(Tool::Tsan, tag("Thread")),
        value(Tool::Msan, tag("Memory")),
        value(Tool::Hwasan, tag("HWAddress")),
        value(Tool::Rtsan, tag("Realtime")),
        value(Tool::Tysan, tag("Type")),
        value(Tool::Nsan, tag("NumericalStability")),
    ));
    alt((terminated(name, tag("Sanitizer")), value(Tool::Libfuzzer, tag("libFuzzer")))).parse(input)
}

/// The first sanitizer that `line` names.
pub(crate) fn named_tool(line: &[u8]) -> Option<Tool> {
    (0..line.len()).find_map(|at| read(tool, &line[at..]))
}

/// `ERROR: AddressSanitizer: heap-use-after-free on address 0x5020 at pc 0x55d0 …`
fn error(input: &[u8]) -> Parsed<'_, Line<'_>> {
    preceded(tag("ERROR: "), separated_pair(tool, tag(": "), rest))
        .map(|(tool, text)| Line::header(tool, text))
        .parse(input)
}

/// `ERROR: AddressSani`, where the log ends.
fn cut_error(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let named = |start: &[u8]| {
        let mut all = RUNTIMES.sanitizers.iter();
        let start = start.strip_suffix(b":").unwrap_or(start);
        Some(all.find(|sanitizer| sanitizer.full_name.as_bytes().starts_with(start))?.tool)
    };
    preceded(tag("ERROR: "), map_opt(rest, named)).map(|tool| Line::header(tool, b"")).parse(input)
}

/// `WARNING: ThreadSanitizer: data race (pid=123)`
fn warning(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let is_report = |(tool, text): &(Tool, &[u8])| {
        WORDING.report_warnings.get(tool).is_some_and(|warnings| warnings.matches(text))
    };
    preceded(tag("WARNING: "), verify(separated_pair(tool, tag(": "), rest), is_report))
        .map(|(tool, text)| Line::header(tool, text))
        .parse(input)
}

/// `SUMMARY: AddressSanitizer: heap-use-after-free /src/a.c:4:10 in main`
fn summary(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (input, tool) = delimited(tag("SUMMARY: "), tool, tag(": ")).parse(input)?;
    alt((lsan::total, rest.map(|text| Line::Summary { tool, text }))).parse(input)
}

/// `#1 0x55d0 in main /src/a.c:4:10`
#[inline]
fn frame(input: &[u8]) -> Parsed<'_, Line<'_>> {
    (frame_start, rest)
        .map(|(start, text)| Line::Frame(FrameLine::new(FrameStyle::Sanitizer, start, text)))
        .parse(input)
}

/// `The signal is caused by a READ memory access.`
fn signal_cause(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let access = |write| Some(Access { write, size: None });
    let direction = alt((
        value(access(false), tag("a READ")),
        value(access(true), tag("a WRITE")),
        success(None),
    ));
    preceded(tag("The signal is caused by "), direction)
        .map(|access| Line::note(Detail::SignalAccess(access)))
        .parse(input)
}

/// `rax = 0x0000000000000000  rbx = 0x00007ffd43fa1ef0`, or `x[0] = 0x…` on AArch64.
fn registers(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let name = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"[]".contains(&byte));
    let name = verify(name, |name: &[u8]| name[0].is_ascii_lowercase());
    many1(terminated(separated_pair(name, tag(" = "), address), space0))
        .map(Line::Registers)
        .parse(input)
}
