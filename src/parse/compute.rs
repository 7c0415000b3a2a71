//! The lines of NVIDIA's compute-sanitizer and of cuda-memcheck before it.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::combinator::{opt, value};
use nom::sequence::{delimited, preceded};

use super::atoms::{Parsed, address, after, number};
use super::frame::{self, Head, Style};
use super::{Line, Phrases, Tagged, memory};
use crate::knowledge::Dialect;
use crate::model::event::Loss;
use crate::model::{Address, Block, Place, StackRole, Symbol, Tool};
use crate::names::is_absolute;

const TOOL: Tool = Tool::ComputeSanitizer;

pub(super) fn line<'a>(input: &'a [u8], phrases: &Phrases<'a>) -> Option<Tagged<'a>> {
    let rest = input.strip_prefix(b"=========")?;
    let text = rest.trim_ascii_start();
    if rest.is_empty() {
        return Some(Tagged { pid: None, text, line: Line::Break });
    }
    // Other programs rule their output with `=`, and end the rule with it too.
    if !rest.starts_with(b" ") || rest.ends_with(b"==") {
        return None;
    }
    let line = match phrases.meaning(Dialect::Compute, text) {
        Some(meaning) => Line::of(meaning, TOOL, text),
        None => match alt((frame, module, nearest, accessed, leak_record)).parse(text) {
            Ok((_, line)) => line,
            // A heading that no phrase knows is a report if a stack follows it.
            Err(_) if rest.len() == text.len() + 1 => Line::Header { tool: TOOL, kind: None, text },
            Err(_) => Line::Filler,
        },
    };
    Some(Tagged { pid: None, text, line })
}

fn frame(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let verb = || alt((tag("Read"), tag("Write")));
    let (text, role) = alt((
        value(None, alt((tag("at "), tag("Device Frame:"), tag("Host Frame:")))),
        value(Some(StackRole::Previous), (tag("and "), verb(), tag(" access at "))),
        value(Some(StackRole::Previous), (verb(), tag(" Thread "), take_until("at "), tag("at "))),
    ))
    .parse(input)?;
    Ok((&[], Line::Frame { head: Head::default(), text, style: Style::Compute, role }))
}

/// Before CUDA 12.3 a host frame's module stood on the next line: `in /lib/libcuda.so.1`.
fn module(input: &[u8]) -> Parsed<'_, Line<'_>> {
    tag("in ").parse(input).map(|(module, _)| (module, Line::Module(module)))
}

/// `and is 1 bytes after the nearest allocation at ADDR of size 4,000 bytes`
fn nearest(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (rest, (_, distance, side)) =
        (tag("and is "), opt((number, tag(" bytes "))), memory::side).parse(input)?;
    // Unlike the other tools, it calls the first byte past the end 1 byte after.
    let distance = distance.map_or(0, |(distance, _)| match side {
        memory::Side::After => distance.saturating_sub(1),
        _ => distance,
    });
    let block = memory::block(side, distance, after(rest, " of size ", number));
    let place = Place::Heap(Block { start: after(rest, " at ", address), ..block });
    Ok((&[], Line::Place { place: place.into(), address: None, role: None }))
}

fn accessed(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let start = alt((tag("Access to "), tag("Access at "), tag("Address ")));
    preceded(start, address).map(Line::Accessed).parse(input)
}

fn leak_record(input: &[u8]) -> Parsed<'_, Line<'_>> {
    delimited(tag("Leaked "), number, tag(" bytes"))
        .map(|bytes| Line::LeakRecord { tool: TOOL, loss: Some(Loss::Direct), bytes, blocks: 1 })
        .parse(input)
}

/// Reads any of these, the first two from CUDA 12.3 on:
///
/// ```text
/// f(int)+0xb0 in a.cu:9
/// f(int) in a.cu:13 [0x8d96] in app
/// 0x70 in /src/a.cu:9:f(int)
/// /src/a.cu:13:f(int) [0x8d96]
/// /lib/libcuda.so.1 (cuLaunchKernel + 0x2c5) [0x2c5]
/// ```
pub(super) fn symbol(text: &str) -> Symbol {
    let mut symbol = Symbol::default();
    let mut text = text.trim();
    if text.ends_with(" hazards]") {
        text = text.rsplit_once(" [").map_or(text, |(frame, _)| frame);
    }
    if let Some((before, after)) = text.rsplit_once("[0x") {
        let (offset, module) = after.split_once(']').unwrap_or((after, ""));
        symbol.module = module.strip_prefix(" in ").map(str::to_owned);
        symbol.offset = u64::from_str_radix(offset, 16).ok().map(Address);
        text = before.trim_end();
    } else if text.starts_with("0x") {
        text = text.split_once(" in ").map_or("", |(_, rest)| rest);
    }
    let old_source = text.match_indices(':').find_map(|(colon, _)| {
        let (line, function) = text[colon + 1..].split_once(':')?;
        line.parse::<u32>().ok().map(|_| (function, &text[..colon + 1 + line.len()]))
    });
    let (function, source) = match old_source.or_else(|| text.rsplit_once(" in ")) {
        Some(parts) => parts,
        None if is_absolute(text) || text.starts_with("./") => {
            let (module, call) = text.split_once(" (").unwrap_or((text, ""));
            symbol.module = Some(module.to_owned());
            (call.split_once(" + 0x").map_or("", |(function, _)| function), "")
        }
        None => (text, ""),
    };
    symbol.function = frame::function_name(function);
    frame::take_source(source, &mut symbol);
    symbol
}
