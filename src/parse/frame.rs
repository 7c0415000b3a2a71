//! A sanitizer's stack frame, in all its forms.
//!
//! Neither functions nor paths are quoted and both may hold spaces, so the text is read from the
//! right, and the split between the two is the likeliest one.

use nom::Parser;
use nom::bytes::complete::tag;
use nom::character::complete::{space0, space1, u32 as decimal};
use nom::combinator::opt;
use nom::sequence::terminated;

use super::atoms::{Parsed, address};
use crate::model::{Address, Symbol};
use crate::names::{demangle, is_absolute, is_mangled};

/// The start of a frame's line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Head {
    pub(crate) number: u32,
    pub(crate) address: Option<Address>,
}

/// How the text of a frame is laid out. Only the sanitizers number their frames reliably.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Sanitizer,
    /// ROCm's `(inlined by)` line.
    Inlined,
    Valgrind,
    Compute,
    Glibc,
    Backward,
    Debugger,
}

impl Style {
    pub(super) const COUNT: usize = Self::Debugger as usize + 1;

    pub(super) fn symbol(self, text: &str) -> Symbol {
        match self {
            Self::Sanitizer | Self::Inlined => read(text),
            Self::Valgrind => super::valgrind::symbol(text),
            Self::Compute => super::compute::symbol(text),
            Self::Glibc => super::glibc::symbol(text),
            Self::Backward => super::glibc::backward_symbol(text),
            Self::Debugger => super::glibc::debugger_symbol(text),
        }
    }
}

/// `#N 0xADDR` at the start of `line`, and the text after it. ThreadSanitizer has no address.
#[inline]
pub(crate) fn head(line: &[u8]) -> Option<(Head, &[u8])> {
    fn parser(input: &[u8]) -> Parsed<'_, Head> {
        (tag("#"), decimal, space1, opt(terminated(address, space0)))
            .map(|(_, number, _, address)| Head { number, address })
            .parse(input)
    }
    parser(line).ok().map(|(rest, head)| (head, rest))
}

/// Reads everything after a frame's address.
pub(crate) fn symbol(text: &[u8]) -> Symbol {
    read(&String::from_utf8_lossy(text))
}

fn read(text: &str) -> Symbol {
    let mut symbol = Symbol::default();
    let text = text.trim();
    let named = text.strip_prefix("in ");
    let rest = take_module(named.unwrap_or(text), &mut symbol);
    // Beside a module only ThreadSanitizer, which writes no `in`, gives a source file too.
    let (function, source) = match named {
        Some(_) if rest.len() + "in ".len() < text.len() => (rest, ""),
        None if is_absolute(rest) => ("", rest),
        _ => split_source(rest),
    };
    symbol.function = function_name(function.strip_suffix(" at").unwrap_or(function));
    take_source(source, &mut symbol);
    symbol
}

/// Reads `LOCATION in FUNCTION`, the order of a SUMMARY line and of UBSan's locations.
pub(super) fn site(text: &str) -> Symbol {
    // Runtimes before 2015 wrote no `in`.
    let old = || text.rsplit_once(' ').filter(|(location, _)| split_line(location).1.is_some());
    let text = text.trim().strip_suffix(" in").unwrap_or(text.trim());
    let (location, function) = text.split_once(" in ").or_else(old).unwrap_or((text, ""));
    let mut symbol = Symbol { function: function_name(function), ..Symbol::default() };
    let source = take_module(location, &mut symbol);
    if !source.starts_with("0x") {
        take_source(source, &mut symbol);
    }
    symbol
}

/// A function's name, unless it is a way to say that there is none.
pub(super) fn function_name(text: &str) -> Option<String> {
    let text = text.trim();
    let name = text.rsplit_once("+0x").filter(|(_, hex)| is_hex(hex)).map_or(text, |(f, _)| f);
    known(name).map(|name| if is_mangled(name) { demangle(name) } else { name.to_owned() })
}

/// Reads `FILE:LINE:COLUMN` or `FILE(LINE,COLUMN)` into `symbol`.
pub(super) fn take_source(text: &str, symbol: &mut Symbol) {
    let (file, line, column) = split_line(text.trim());
    if let Some(file) = known(file) {
        symbol.file = Some(file.to_owned());
        (symbol.line, symbol.column) = (line.filter(|&n| n > 0), column.filter(|&n| n > 0));
    }
}

fn known(text: &str) -> Option<&str> {
    const NOTHING: [&str; 8] =
        ["", "<null>", "??", "???", "<unknown>", "<unavailable>", "<compiler-generated>", "..."];
    (!NOTHING.contains(&text)).then_some(text)
}

fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Reads a trailing `(MODULE+0xOFFSET) (BuildId: HEX)` into `symbol`, and returns the rest.
fn take_module<'t>(mut text: &'t str, symbol: &mut Symbol) -> &'t str {
    if let Some((before, id)) = text.rsplit_once("(BuildId:") {
        symbol.build_id = id.trim().strip_suffix(')').filter(|id| is_hex(id)).map(str::to_owned);
        text = before.trim_end();
    }
    let Some((before, inside)) = last_parentheses(text) else { return text };
    if let Some((module, offset)) = inside.rsplit_once("+0x").filter(|(_, hex)| is_hex(hex)) {
        // macOS adds the architecture: `libx.dylib:arm64`.
        let plain = |(_, arch): &(&str, &str)| !arch.contains(['/', '\\', '.']);
        let module = module.rsplit_once(':').filter(plain).map_or(module, |(name, _)| name);
        symbol.module = known(module).filter(|&name| name != "<unknown module>").map(Into::into);
        symbol.offset = u64::from_str_radix(offset, 16).ok().map(Address);
    } else if inside != "<unknown module>" && !inside.strip_prefix("0x").is_some_and(is_hex) {
        return text;
    }
    before.trim_end()
}

/// The text before and inside the parentheses that end `text`.
pub(super) fn last_parentheses(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_suffix(')')?;
    let mut depth = 0_usize;
    let open = text.bytes().rposition(|byte| {
        depth += usize::from(byte == b')');
        let opens = byte == b'(' && depth == 0;
        depth -= usize::from(byte == b'(' && depth > 0);
        opens
    })?;
    Some((&text[..open], &text[open + 1..]))
}

fn split_line(text: &str) -> (&str, Option<u32>, Option<u32>) {
    fn last_number(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(rest, digits)| Some((rest, digits.parse().ok()?)))
    }
    if let Some((file, inside)) = last_parentheses(text) {
        let (line, column) = inside.split_once(',').unwrap_or((inside, ""));
        if let Ok(line) = line.parse() {
            return (file, Some(line), column.parse().ok());
        }
    }
    match last_number(text).map(|(rest, last)| (rest, last_number(rest), last)) {
        Some((_, Some((file, line)), column)) => (file, Some(line), Some(column)),
        Some((file, None, line)) => (file, Some(line), None),
        None => (text, None, None),
    }
}

/// Splits `FUNCTION FILE:LINE`. A line that was cut short may have no file.
fn split_source(text: &str) -> (&str, &str) {
    let Some(last_space) = text.rfind(' ') else {
        return if split_line(text).1.is_some() { ("", text) } else { (text, "") };
    };
    let starts_path = |&at: &usize| {
        let rest = &text[at + 1..];
        is_absolute(rest) && !rest.starts_with("/ ") || rest.starts_with("../")
    };
    if let Some(space) = text.match_indices(' ').map(|(at, _)| at).find(starts_path) {
        return (&text[..space], &text[space + 1..]);
    }
    let last = &text[last_space + 1..];
    let has_line = split_line(last).1.is_some();
    let is_file =
        has_line || known(last).is_none() || last.contains(['/', '.']) && !last.contains(')');
    if !is_file {
        return (text, "");
    }
    // A relative path with spaces starts after the parameters, or after a plain C name.
    let function = &text[..last_space];
    let end = match function.rfind(')') {
        _ if !last.contains('/') => last_space,
        Some(close) => close + 1 + qualifiers_length(&function[close + 1..]),
        None if function.contains(['<', ':']) || function.starts_with("operator") => last_space,
        None => {
            function.strip_suffix(" at").map_or(function.find(' '), |_| None).unwrap_or(last_space)
        }
    };
    text.split_at(end)
}

/// The length of the words that may follow a function's parameters.
fn qualifiers_length(text: &str) -> usize {
    const WORDS: [&str; 7] = ["const", "volatile", "&", "&&", "noexcept", "at", "[clone"];
    let mut words = text.split(' ');
    let glued = words.next().map_or(0, str::len);
    let qualifiers = words.take_while(|word| WORDS.contains(word) || word.ends_with(']'));
    glued + qualifiers.map(|word| word.len() + 1).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(symbol: &Symbol) -> String {
        let text = |part: &Option<String>| part.clone().unwrap_or_default();
        let line = symbol.line.map(|line| line.to_string());
        [text(&symbol.function), text(&symbol.file), text(&line), text(&symbol.module)].join("|")
    }

    #[test]
    fn every_frame_form_is_split_rightly() {
        for (text, expected) in [
            (
                "in ns::f(int, char const*) /src/a.cpp:20:60",
                "ns::f(int, char const*)|/src/a.cpp|20|",
            ),
            ("in grow ../../src/lib.c:69", "grow|../../src/lib.c|69|"),
            ("in f /src/a.cpp", "f|/src/a.cpp||"),
            ("in leak (/opt/libv.so.1+0x115d) (BuildId: b7d5)", "leak|||/opt/libv.so.1"),
            (" (/usr/lib/libstdc++.so.6+0xab33a)", "|||/usr/lib/libstdc++.so.6"),
            (" (<unknown module>)", "|||"),
            ("put /src/r.c:2:23 (app+0xe4598) (BuildId: 364f)", "put|/src/r.c|2|app"),
            ("pthread_create <null> (app+0x61e91)", "pthread_create|||app"),
            ("<null> <null> (0x000000401000)", "|||"),
            ("in wrap_malloc+0xa0 (libasan.dylib:x86_64h+0x4aed0)", "wrap_malloc|||libasan.dylib"),
            (r"in f C:\Program Files (x86)\x\a.cpp:12", r"f|C:\Program Files (x86)\x\a.cpp|12|"),
            (r" (C:\Program Files (x86)\k.dll+0x180016fd3)", r"|||C:\Program Files (x86)\k.dll"),
            ("in go m.c(20,60)", "go|m.c|20|"),
            ("in Pool::at(int) const my dir/pool.h:4", "Pool::at(int) const|my dir/pool.h|4|"),
            ("in main my dir/main.c:4", "main|my dir/main.c|4|"),
            ("in main /my dir/main.c:4", "main|/my dir/main.c|4|"),
            ("in scale(float*) at src/k.hip:7:3", "scale(float*)|src/k.hip|7|"),
            ("in scale at src/k.hip:0:0", "scale|src/k.hip||"),
            ("in ?? at ??:0:0", "|||"),
            ("in cut(int, unsigned lo", "cut(int, unsigned lo|||"),
            ("in _Z4stepi a.cpp:3", "step(int)|a.cpp|3|"),
        ] {
            assert_eq!(parts(&symbol(text.as_bytes())), expected, "{text}");
        }
    }

    #[test]
    fn a_summary_names_the_location_first() {
        for (text, expected) in [
            ("/src/a.c:4:10 in f(int, char)", "f(int, char)|/src/a.c|4|"),
            ("(/bin/app+0x4f) (BuildId: ab) in f", "f|||/bin/app"),
            ("a.c:5:10 in ", "|a.c|5|"),
            ("/src/a.c:277 old_style", "old_style|/src/a.c|277|"),
        ] {
            assert_eq!(parts(&site(text)), expected, "{text}");
        }
    }
}
