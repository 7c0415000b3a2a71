//! Where an address lies against an object, which all checkers word alike.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::{opt, value};
use nom::sequence::separated_pair;

use crate::model::Block;
use crate::parse::atoms::{Parsed, number};

#[derive(Clone, Copy)]
pub(super) enum Position {
    /// This many bytes before the first byte.
    Before(u64),
    /// This many bytes from the first byte.
    Inside(u64),
    /// This many bytes from the first byte past the end.
    After(u64),
}

impl Position {
    /// An object of `size` bytes, with the address at this position.
    pub(super) fn in_block(self, size: Option<u64>) -> Block {
        let offset = match self {
            Self::Before(distance) => i64::try_from(distance).ok().map(|distance| -distance),
            Self::Inside(distance) => distance.try_into().ok(),
            Self::After(distance) => size.and_then(|n| n.checked_add(distance)?.try_into().ok()),
        };
        Block { size, offset, ..Block::default() }
    }
}

/// `4 bytes after`, `0 bytes to the left of` or `3 bytes inside of`
pub(super) fn position(input: &[u8]) -> Parsed<'_, Position> {
    type Side = fn(u64) -> Position;
    let side = alt((
        value(Position::Before as Side, alt((tag("before"), tag("to the left of")))),
        value(Position::After as Side, alt((tag("after"), tag("to the right of")))),
        value(Position::Inside as Side, (tag("inside"), opt(tag(" of")))),
    ));
    separated_pair(number, tag(" bytes "), side).map(|(distance, side)| side(distance)).parse(input)
}
