//! The lines of Valgrind's memcheck.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::{space0, u32 as decimal};
use nom::combinator::{opt, value};
use nom::sequence::{delimited, preceded};

use super::atoms::{Parsed, address, after, number, split, text};
use super::frame::{self, Head, Style};
use super::{Line, Phrases, Tagged, memory};
use crate::knowledge::Dialect;
use crate::model::event::Loss;
use crate::model::{Block, Place, StackRole, Symbol, Tool};

pub(super) fn line<'a>(input: &'a [u8], phrases: &Phrases<'a>) -> Option<Tagged<'a>> {
    let (input, pid) = process(input).ok()?;
    let line = match alt((frame, described, leak_record)).parse(input) {
        Ok((_, line)) => line,
        Err(_) if input.is_empty() => Line::Break,
        Err(_) => Line::of(phrases.meaning(Dialect::Valgrind, input)?, Tool::Valgrind, input),
    };
    Some(Tagged { pid: Some(pid), text: input, line })
}

/// `==123== `, or `==00:00:00:01.250 123== ` with `--time-stamp=yes`.
fn process(input: &[u8]) -> Parsed<'_, u32> {
    let time = (take_while1(|byte: u8| byte.is_ascii_digit() || b":.".contains(&byte)), tag(" "));
    delimited((tag("=="), opt(time)), decimal, (tag("=="), space0)).parse(input)
}

fn frame(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (text, at) = delimited(alt((tag("at "), tag("by "))), address, tag(": ")).parse(input)?;
    let head = Head { number: 0, address: Some(at) };
    Ok((&[], Line::Frame { head, text, style: Style::Valgrind, role: None }))
}

/// `Address ADDR is 0 bytes after a block of size 9 alloc'd`, and its relatives.
fn described(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (rest, at) = delimited(tag("Address "), address, tag(" is ")).parse(input)?;
    let (place, role) = match (number, tag(" bytes "), memory::side).parse(rest) {
        Ok((rest, (distance, _, side))) => {
            let block = memory::block(side, distance, after(rest, " of size ", number));
            match split(rest, "data symbol \"") {
                Some((_, name)) => {
                    let name = text(name.strip_suffix(b"\"").unwrap_or(name));
                    (Place::Global(Block { name: Some(name), ..block }), None)
                }
                None if rest.ends_with(b"free'd") => (Place::Heap(block), Some(StackRole::Free)),
                None => (Place::Heap(block), Some(StackRole::Allocation)),
            }
        }
        Err(_) if rest.starts_with(b"on thread") => (Place::Stack(Block::default()), None),
        Err(_) => (Place::Wild, None),
    };
    Ok((&[], Line::Place { place: place.into(), address: Some(at), role }))
}

/// `1,052 (112 direct, 940 indirect) bytes in 1 blocks are definitely lost in loss record …`
fn leak_record(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let detail = || opt((tag(" ("), take_until(")"), tag(")")));
    let loss = alt((
        value(Some(Loss::Direct), tag("definitely lost")),
        value(Some(Loss::Indirect), tag("indirectly lost")),
        value(Some(Loss::Possible), tag("possibly lost")),
        value(None, tag("still reachable")),
    ));
    (
        number,
        preceded((detail(), detail(), tag(" bytes in ")), number),
        detail(),
        tag(" blocks are "),
        loss,
    )
        .map(|(bytes, blocks, _, _, loss)| Line::LeakRecord {
            tool: Tool::Valgrind,
            loss,
            bytes,
            blocks,
        })
        .parse(input)
}

/// Reads `f (a.c:10)`, `f (in /lib/libx.so)` or `???`.
pub(super) fn symbol(text: &str) -> Symbol {
    let mut symbol = Symbol::default();
    let located = frame::last_parentheses(text).filter(|(before, _)| before.ends_with(' '));
    let (function, location) = located.unwrap_or((text, ""));
    symbol.function = frame::function_name(function);
    match location.strip_prefix("in ") {
        Some(module) => symbol.module = Some(module.to_owned()),
        None => frame::take_source(location, &mut symbol),
    }
    symbol
}
