//! The smallest parsers: numbers, addresses and text.

use nom::Parser;
use nom::bytes::complete::{tag, take_while1};
use nom::combinator::verify;

use crate::model::Address;

/// A parser's result. A line that does not fit is simply not ours, so errors carry nothing.
pub(super) type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

/// Bytes as text; what is not UTF-8 becomes U+FFFD.
pub(crate) fn text(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), Into::into)
}

/// A decimal number. Valgrind and compute-sanitizer put commas between thousands.
pub(super) fn number(input: &[u8]) -> Parsed<'_, u64> {
    let digits = take_while1(|byte: u8| byte.is_ascii_digit() || byte == b',');
    let (_, digits) = verify(digits, |digits: &[u8]| digits[0] != b',').parse(input)?;
    let length = digits.iter().rposition(u8::is_ascii_digit).map_or(0, |last| last + 1);
    let value = (digits.iter().filter(|byte| byte.is_ascii_digit()))
        .fold(0_u64, |sum, digit| sum.saturating_mul(10).saturating_add(u64::from(digit - b'0')));
    Ok((&input[length..], value))
}

/// `0x` and at most 16 hex digits. A dense log is mostly these, so it reads each digit once.
#[inline]
pub(super) fn address(input: &[u8]) -> Parsed<'_, Address> {
    let (digits, _) = tag("0x").parse(input)?;
    let values = digits.iter().map_while(|&byte| hex_digit(byte));
    match values.fold((0, 0), |(count, sum), digit| (count + 1, sum << 4 | u64::from(digit))) {
        (count @ 1..=16, value) => Ok((&digits[count..], Address(value))),
        _ => Err(nom::Err::Error(())),
    }
}

#[inline]
pub(super) fn hex_digit(byte: u8) -> Option<u8> {
    Some(hex_value(byte)).filter(|&value| value < 16)
}

/// The value of a hex digit; more than 15 for any other byte.
#[inline]
pub(super) fn hex_value(byte: u8) -> u8 {
    HEX[usize::from(byte)]
}

/// A table, because addresses mix digits and letters at random and defeat branch prediction.
const HEX: [u8; 256] = {
    let mut table = [u8::MAX; 256];
    let mut value = 0;
    while value < 16 {
        table[b"0123456789abcdef"[value] as usize] = value as u8;
        table[b"0123456789ABCDEF"[value] as usize] = value as u8;
        value += 1;
    }
    table
};

/// The parts of `input` before and after the first `separator`.
pub(super) fn split<'a>(input: &'a [u8], separator: &str) -> Option<(&'a [u8], &'a [u8])> {
    let separator = separator.as_bytes();
    let at =
        memchr::memchr_iter(separator[0], input).find(|&i| input[i..].starts_with(separator))?;
    Some((&input[..at], &input[at + separator.len()..]))
}

/// What `parser` reads just after the first `marker` in `input`.
pub(super) fn after<'a, T>(
    input: &'a [u8],
    marker: &str,
    parser: fn(&'a [u8]) -> Parsed<'a, T>,
) -> Option<T> {
    parser(split(input, marker)?.1).ok().map(|(_, value)| value)
}
