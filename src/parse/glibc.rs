//! glibc's aborts, and the backtraces of glibc, Backward and gdb that may follow one.

use super::atoms::split;
use super::frame::{self, Head, Style};
use super::{Line, Phrases, Tagged};
use crate::knowledge::Dialect;
use crate::model::{Address, Symbol, Tool};

pub(super) fn line<'a>(input: &'a [u8], phrases: &Phrases<'a>) -> Option<Tagged<'a>> {
    // Up to glibc 2.25 the message stood inside `*** Error in `./app': MESSAGE: ADDR ***`.
    let message = match split(input, ": 0x") {
        Some((message, _)) if input.ends_with(b" ***") => message,
        _ => input,
    };
    let phrase = phrases.meaning(Dialect::Glibc, message);
    let line = phrase.map(|meaning| Line::of(meaning, Tool::Glibc, message));
    line.or_else(|| frame(input)).map(|line| Tagged { pid: None, text: input, line })
}

fn frame(input: &[u8]) -> Option<Line<'_>> {
    let numbered = frame::head(input);
    let (head, text) = numbered.unwrap_or((Head::default(), input));
    let text = text.strip_prefix(b"|").unwrap_or(text).trim_ascii_start();
    let (style, text) = if text.starts_with(b"Object \"") || text.starts_with(b"Source \"") {
        (Style::Backward, text)
    } else if numbered.is_some() {
        (Style::Debugger, split(text, " (").map(|_| text)?)
    } else {
        // `/lib/libc.so.6(abort+0x16a)[0x7f2a]`
        let (text, _) = split(text, "[0x").filter(|(_, rest)| rest.ends_with(b"]"))?;
        let text = text.trim_ascii_end();
        (Style::Glibc, Some(text).filter(|text| !text.is_empty() && !text.contains(&b' '))?)
    };
    Some(Line::Frame { head, text, style, role: None })
}

/// Reads `MODULE(FUNCTION+0xOFFSET)`. With a function, the offset is from that function.
pub(super) fn symbol(text: &str) -> Symbol {
    let (module, call) = frame::last_parentheses(text).unwrap_or((text, ""));
    let offset = call.strip_prefix("+0x").and_then(|hex| u64::from_str_radix(hex, 16).ok());
    Symbol {
        function: frame::function_name(call),
        module: Some(module.to_owned()),
        offset: offset.map(Address),
        ..Symbol::default()
    }
}

/// Reads `Object "MODULE", at ADDR, in FUNCTION` or `Source "FILE", line N, in FUNCTION [ADDR]`.
pub(super) fn backward_symbol(text: &str) -> Symbol {
    let mut parts = text.splitn(3, '"');
    let is_source = parts.next() == Some("Source ");
    let path = parts.next().filter(|path| !path.is_empty()).map(str::to_owned);
    let rest = parts.next().unwrap_or_default();
    let (place, function) = rest.split_once(", in").unwrap_or((rest, ""));
    let function = function.rsplit_once(" [0x").map_or(function, |(function, _)| function);
    let symbol = Symbol { function: frame::function_name(function), ..Symbol::default() };
    if is_source {
        let line = place.strip_prefix(", line ").and_then(|line| line.parse().ok());
        Symbol { file: path, line, ..symbol }
    } else {
        Symbol { module: path, ..symbol }
    }
}

/// Reads gdb's `in FUNCTION (ARGUMENTS) at FILE:LINE` or `… from MODULE`.
pub(super) fn debugger_symbol(text: &str) -> Symbol {
    let text = text.strip_prefix("in ").unwrap_or(text);
    let function = text.split_once(" (").map_or(text, |(function, _)| function);
    let mut symbol = Symbol { function: frame::function_name(function), ..Symbol::default() };
    symbol.module = text.rsplit_once(") from ").map(|(_, module)| module.to_owned());
    frame::take_source(text.rsplit_once(") at ").map_or("", |(_, source)| source), &mut symbol);
    symbol
}
