//! Addresses that a person has shortened or replaced, to paste a report.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{is_a, tag, tag_no_case};
use nom::character::complete::{alpha1, alphanumeric1, satisfy};
use nom::combinator::{not, opt, value, verify};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded};

use super::atoms::{Parsed, address};
use super::wording::WORDING;
use crate::model::Address;

/// An address, or `None` for what stands in the place of one.
#[inline]
pub(super) fn any_address(input: &[u8]) -> Parsed<'_, Option<Address>> {
    // Several parsers try it on each line that starts with a path.
    not(satisfy(|first| first == '/' || first.is_ascii_lowercase())).parse(input)?;
    alt((address.map(Some), value(None, alt((stand_in, dots))))).parse(input)
}

/// ` at 0x7208`, which may be absent.
pub(super) fn at_address(input: &[u8]) -> Parsed<'_, Option<Address>> {
    opt(preceded(tag(" at "), any_address)).map(Option::flatten).parse(input)
}

/// `0x..`, `0x7f…a0`, `0xXXXX`, `<addr>` or `ADDR`
pub(super) fn stand_in(input: &[u8]) -> Parsed<'_, ()> {
    let bracketed = || value((), delimited(tag("<"), address_word, tag(">")));
    let part = alt((value((), alphanumeric1), value((), is_a("?*")), dots, bracketed()));
    let capitals = verify(address_word, |word: &[u8]| word.iter().all(u8::is_ascii_uppercase));
    alt((value((), (tag_no_case("0x"), many0_count(part))), bracketed(), value((), capitals)))
        .parse(input)
}

/// `addr`
fn address_word(input: &[u8]) -> Parsed<'_, &[u8]> {
    let is_listed = |word: &[u8]| {
        WORDING.address_words.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
    };
    verify(alpha1, is_listed).parse(input)
}

/// `..`, `...`, `…` or `[...]`
pub(super) fn dots(input: &[u8]) -> Parsed<'_, ()> {
    let bare = || value((), alt((tag("…"), preceded(tag("."), is_a(".")))));
    alt((bare(), delimited(tag("["), bare(), tag("]")))).parse(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_address_has_no_value() {
        for text in [
            "0x",
            "0x..",
            "0x...",
            "0x…",
            "0x7f...a0",
            "0x…5740",
            "0x7fXXXX",
            "0x????",
            "0x[...]",
            "0x<addr>",
            "0xADDR",
            "<addr>",
            "<ADDRESS>",
            "ADDR",
            "...",
        ] {
            let line = format!("{text} in f");
            assert_eq!(any_address(line.as_bytes()), Ok((&b" in f"[..], None)), "{text}");
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        assert_eq!(any_address(b"0x10."), Ok((&b"."[..], Some(Address(16)))));
        for text in ["<null>", "address", "ADDRESSES", "./a.c"] {
            assert!(any_address(text.as_bytes()).is_err(), "{text}");
        }
    }
}
