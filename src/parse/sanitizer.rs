//! The lines of ASan, LSan, UBSan, TSan, MSan and HWASan.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till1, take_while1};
use nom::character::complete::{space0, space1, u32 as decimal};
use nom::combinator::{opt, value};
use nom::sequence::{delimited, preceded, terminated};

use super::atoms::{Parsed, address, after, number, split};
use super::frame::{self, Head, Style};
use super::{Line, Phrases, Tagged, memory};
use crate::knowledge::Dialect;
use crate::model::event::Loss;
use crate::model::{Access, Place, StackRole, Tool};

pub(super) fn line<'a>(input: &'a [u8], phrases: &Phrases<'a>) -> Option<Tagged<'a>> {
    let (input, mut pid) = match input {
        [b'=', b'=', ..] => process(input).map_or((input, None), |(rest, pid)| (rest, Some(pid))),
        _ => (input, None),
    };
    let line = structure(input).or_else(|| {
        let meaning = phrases.meaning(Dialect::Sanitizer, input)?;
        Some(Line::of(meaning, Tool::Asan, input))
    })?;
    if let Line::Header { tool: Tool::Tsan, text, .. } = line {
        pid = pid.or_else(|| after(text, "(pid=", decimal));
    }
    Some(Tagged { pid, text: input, line })
}

/// `==123==` or `==exe==123==`
fn process(input: &[u8]) -> Parsed<'_, u32> {
    let pid = || terminated(decimal, tag("=="));
    let named = preceded((take_till1(|byte| byte == b'=' || byte == b' '), tag("==")), pid());
    delimited(tag("=="), alt((pid(), named)), space0).parse(input)
}

/// The lines that hold values. Most lines of a dense log come here, so the first byte decides.
fn structure(input: &[u8]) -> Option<Line<'_>> {
    if input.first()?.is_ascii_uppercase()
        && let Some(legend) = memory::legend(input)
    {
        return Some(legend);
    }
    let parsed = match *input.first()? {
        b'#' => {
            let (head, text) = frame::head(input)?;
            return Some(Line::Frame { head, text, style: Style::Sanitizer, role: None });
        }
        b'0'..=b'9' | b'=' => match memory::shadow_row(input) {
            Some(row) => return Some(Line::ShadowRow(row)),
            None => alt((memory::located, lanes, table_row)).parse(input),
        },
        b'E' | b'W' => alt((header, access)).parse(input),
        b'R' | b'P' => access(input),
        b'A' => alt((memory::address_is, access, wild)).parse(input),
        b'D' | b'I' => leak_record(input),
        b'L' => alt((memory::location_is, leak_header)).parse(input),
        b'S' => summary.or(tag("Suppressions used:").map(|_| Line::TableHeader)).parse(input),
        b'[' => memory::variable(input),
        b'(' => tag("(inlined by) ").parse(input).map(|(text, _)| {
            (text, Line::Frame { head: Head::default(), text, style: Style::Inlined, role: None })
        }),
        b'a'..=b'z' => register(input).map(|(rest, _)| (rest, Line::Registers)),
        _ => return None,
    };
    parsed.ok().map(|(_, line)| line)
}

fn tool(input: &[u8]) -> Parsed<'_, Tool> {
    let name = alt((
        value(Tool::Asan, tag("Address")),
        value(Tool::Lsan, tag("Leak")),
        value(Tool::Ubsan, tag("UndefinedBehavior")),
        value(Tool::Tsan, tag("Thread")),
        value(Tool::Msan, tag("Memory")),
        value(Tool::Hwasan, tag("HWAddress")),
    ));
    terminated(name, tag("Sanitizer")).parse(input)
}

/// The first sanitizer that `line` names.
pub(crate) fn named_tool(line: &[u8]) -> Option<Tool> {
    (0..line.len()).find_map(|at| tool(&line[at..]).ok()).map(|(_, tool)| tool)
}

fn header(input: &[u8]) -> Parsed<'_, Line<'_>> {
    if let Ok(parsed) = preceded(tag("ERROR: "), leak_header).parse(input) {
        return Ok(parsed);
    }
    let (rest, warning) =
        alt((value(false, tag("ERROR: ")), value(true, tag("WARNING: ")))).parse(input)?;
    let (text, tool) = terminated(tool, tag(": ")).parse(rest)?;
    // The other warnings are about the runtime, and are left to the rules for messages.
    let reports = match tool {
        Tool::Tsan => text.ends_with(b")") && split(text, "(pid=").is_some(),
        Tool::Msan => text.starts_with(b"use-of-"),
        _ => false,
    };
    if warning && !reports {
        return Err(nom::Err::Error(()));
    }
    Ok((&[], Line::Header { tool, kind: None, text }))
}

fn leak_header(input: &[u8]) -> Parsed<'_, Line<'_>> {
    tag("LeakSanitizer: detected memory leaks").map(|_| Line::LeakHeader).parse(input)
}

fn leak_record(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let loss = alt((value(Loss::Direct, tag("Direct")), value(Loss::Indirect, tag("Indirect"))));
    (loss, tag(" leak of "), number, tag(" byte(s) in "), number, tag(" object(s)"))
        .map(|(loss, _, bytes, _, blocks, _)| Line::LeakRecord {
            tool: Tool::Lsan,
            loss: Some(loss),
            bytes,
            blocks,
        })
        .parse(input)
}

fn summary(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (text, tool) = delimited(tag("SUMMARY: "), tool, tag(": ")).parse(input)?;
    let total = (number, tag(" byte(s) leake")).map(|(bytes, _)| Line::LeakTotal {
        bytes,
        blocks: after(text, " in ", number).unwrap_or(0),
    });
    let (_, total) = opt(total).parse(text)?;
    Ok((&[], total.unwrap_or(Line::Summary { tool, text })))
}

/// ASan's `READ of size 4 at ADDR thread T0`, and TSan's `Previous atomic write of size 8 …:`.
fn access(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let verb = alt((
        value(false, alt((tag_no_case("read"), tag("ACCESS")))),
        value(true, tag_no_case("write")),
    ));
    let (rest, (previous, _, write, _, size, address)) = (
        opt(tag("Previous ")),
        opt(tag_no_case("atomic ")),
        verb,
        tag(" of size "),
        number,
        opt(preceded(tag(" at "), address)),
    )
        .parse(input)?;
    let role = if previous.is_some() { StackRole::Previous } else { StackRole::Fault };
    let role = rest.starts_with(b" by ").then_some(role);
    Ok((&[], Line::Access { access: Access { write, size: Some(size) }, address, role }))
}

fn wild(input: &[u8]) -> Parsed<'_, Line<'_>> {
    tag("AddressSanitizer can not describe address")
        .map(|_| Line::Place { place: Place::Wild.into(), address: None, role: None })
        .parse(input)
}

/// The first of a row of GPU lanes: `00 : ADDR 01 : ADDR …`.
fn lanes(input: &[u8]) -> Parsed<'_, Line<'_>> {
    preceded((number, tag(" : ")), address).map(Line::Accessed).parse(input)
}

fn table_row(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (template, (count, _, bytes, _)) = (number, space1, number, tag(" ")).parse(input)?;
    Ok((&[], Line::TableRow { count, bytes, template }))
}

/// `rax = 0x…`, `x[0] = 0x…`
pub(super) fn register(input: &[u8]) -> Parsed<'_, (&[u8], crate::Address)> {
    let name = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"[]".contains(&byte));
    (space0, name, tag(" = "), address).map(|(_, name, _, value)| (name, value)).parse(input)
}
