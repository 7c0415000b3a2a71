//! The sanitizers' descriptions of addresses, and their shadow dumps.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::combinator::{opt, value};
use nom::sequence::{delimited, preceded};

use super::Line;
use super::atoms::{Parsed, address, after, hex_digit, hex_value, number, split, text};
use crate::model::{Address, Block, Place, ShadowRow, StackRole};

/// Where an address lies against an object.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Before,
    Inside,
    After,
}

pub(super) fn side(input: &[u8]) -> Parsed<'_, Side> {
    alt((
        value(Side::Before, alt((tag("before"), tag("to the left of")))),
        value(Side::After, alt((tag("after"), tag("to the right of")))),
        value(Side::Inside, (tag("inside"), opt(tag(" of")))),
    ))
    .parse(input)
}

/// A block of `size` bytes, with an address `distance` bytes to this side of it.
pub(super) fn block(side: Side, distance: u64, size: Option<u64>) -> Block {
    let offset = match side {
        Side::Before => i64::try_from(distance).ok().map(|distance| -distance),
        Side::Inside => distance.try_into().ok(),
        Side::After => size.and_then(|size| size.checked_add(distance)?.try_into().ok()),
    };
    Block { size, offset, ..Block::default() }
}

/// `ADDR is located 4 bytes after 40-byte region [ADDR,ADDR)`, or the same of a variable.
pub(super) fn located(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (rest, (at, _, distance, _, side, _)) =
        (address, tag(" is located "), number, tag(" bytes "), side, (tag(" "), opt(tag("a "))))
            .parse(input)?;
    let (rest, size) = opt((number, tag("-byte ")).map(|(size, _)| size)).parse(rest)?;
    let size = size.or_else(|| after(rest, " of size ", number));
    let mut block = block(side, distance, size);
    block.start = after(rest, "[", address).or_else(|| after(rest, "(", address));
    let place = match split(rest, " variable ") {
        None => Place::Heap(block),
        Some((scope, name)) => {
            block.name = quoted(name).or_else(|| split(name, " ").map(|(name, _)| text(name)));
            block.defined_in = split(name, "' defined in ").and_then(|(_, file)| quoted(file));
            if scope == b"local" { Place::Stack(block) } else { Place::Global(block) }
        }
    };
    Ok((&[], Line::Place { place: place.into(), address: Some(at), role: None }))
}

/// The descriptions that start with `Address ADDR is`.
pub(super) fn address_is(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (rest, at) = delimited(tag("Address "), address, tag(" is ")).parse(input)?;
    let (place, role) = if rest.starts_with(b"a wild pointer") {
        (Place::Wild, None)
    } else if rest.ends_with(b" area.") {
        (Place::Shadow, None)
    } else {
        tag("located ").parse(rest)?;
        let heads_frame = rest.ends_with(b"in frame");
        (Place::Stack(Block::default()), heads_frame.then_some(StackRole::Variable))
    };
    Ok((&[], Line::Place { place: place.into(), address: Some(at), role }))
}

/// `[32, 44) 'name' (line 4) <== Memory access at offset 44 overflows this variable`
pub(super) fn variable(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (rest, (_, begin, _, end, _)) =
        (tag("["), number, tag(", "), number, tag(") ")).parse(input)?;
    let Some(hit) = after(rest, "<== Memory access at offset ", number) else {
        return Ok((&[], Line::Filler));
    };
    let offset = (i128::from(hit) - i128::from(begin)).try_into().ok();
    let block =
        Block { size: end.checked_sub(begin), offset, name: quoted(rest), ..Block::default() };
    Ok((&[], Line::Variable(block.into())))
}

/// ThreadSanitizer's `Location is …`.
pub(super) fn location_is(input: &[u8]) -> Parsed<'_, Line<'_>> {
    let (rest, _) = tag("Location is ").parse(input)?;
    let size = after(rest, " of size ", number);
    let block = Block { size, start: after(rest, " at ", address), ..Block::default() };
    let (place, role) = if let Some(name) = rest.strip_prefix(b"global ") {
        (Place::Global(Block { name: quoted(name), ..block }), None)
    } else if rest.starts_with(b"heap block") {
        (Place::Heap(block), Some(StackRole::Allocation))
    } else if rest.ends_with(b":") {
        return Ok((&[], Line::Heading(StackRole::Other)));
    } else {
        (Place::Stack(block), None)
    };
    Ok((&[], Line::Place { place: place.into(), address: None, role }))
}

fn quoted(input: &[u8]) -> Option<String> {
    let parsed: Parsed<'_, _> = preceded(tag("'"), take_until("'")).parse(input);
    parsed.ok().map(|(_, inside)| text(inside))
}

/// `=>0x502000000000: fa fa 00[05]fa …`, where brackets take the place of two spaces.
pub(super) fn shadow_row(input: &[u8]) -> Option<ShadowRow> {
    let (rest, label): (_, Address) = address(input.strip_prefix(b"=>").unwrap_or(input)).ok()?;
    let cells = rest.strip_prefix(b":")?.first_chunk::<48>()?;
    let mut row = ShadowRow { address: label, bytes: [0; 16], marked: None };
    let (cells, _) = cells.as_chunks::<3>();
    // One test for all the digits, since a branch on each would be most of the work.
    let mut all = 0;
    for (byte, cell) in row.bytes.iter_mut().zip(cells) {
        let (high, low) = (hex_value(cell[1]), hex_value(cell[2]));
        (*byte, all) = (high << 4 | low, all | high | low);
    }
    if input.starts_with(b"=>") {
        row.marked = (0..).zip(cells).find(|(_, cell)| cell[0] == b'[').map(|(column, _)| column);
    }
    (all < 16).then_some(row)
}

/// `Heap left redzone:       fa`
pub(super) fn legend(input: &[u8]) -> Option<Line<'_>> {
    let [label @ .., b' ', high, low] = input else { return None };
    let byte = hex_digit(*high)? << 4 | hex_digit(*low)?;
    let label = label.trim_ascii_end().strip_suffix(b":")?;
    Some(Line::Legend { label, byte })
}
