//! The ways in which the sanitizers mention a thread.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::u32 as decimal;
use nom::combinator::{opt, value, verify};
use nom::sequence::preceded;

use super::atoms::Parsed;

/// Some runtimes number an unknown thread -1 in 24 bits.
const UNKNOWN: u32 = 0xff_ffff;

/// A thread, as a line mentions it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ThreadRef<'a> {
    pub(super) id: u32,
    pub(super) name: Option<&'a [u8]>,
}

impl ThreadRef<'_> {
    pub(super) fn unnamed(id: u32) -> Self {
        Self { id, name: None }
    }
}

/// `T3`
pub(super) fn thread_id(input: &[u8]) -> Parsed<'_, u32> {
    preceded(tag("T"), verify(decimal, |&id| id != UNKNOWN)).parse(input)
}

/// AddressSanitizer's `T3` or `T3 (worker)`.
pub(super) fn asan_thread(input: &[u8]) -> Parsed<'_, ThreadRef<'_>> {
    (thread_id, opt(preceded(tag(" ("), name)))
        .map(|(id, name)| ThreadRef { id, name })
        .parse(input)
}

/// ThreadSanitizer's `main thread` or `thread T3`.
pub(super) fn tsan_thread(input: &[u8]) -> Parsed<'_, ThreadRef<'_>> {
    alt((value(0, tag("main thread")), preceded(tag("thread "), thread_id)))
        .map(ThreadRef::unnamed)
        .parse(input)
}

/// A name and the parenthesis that closes it. A name may hold parentheses of its own, and since
/// Linux cuts names at 15 bytes, they need not be balanced.
fn name(input: &[u8]) -> Parsed<'_, &[u8]> {
    let mut depth = 1;
    let balanced = input.iter().position(|&byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    let end = balanced.or_else(|| memchr::memrchr(b')', input)).ok_or(nom::Err::Error(()))?;
    Ok((&input[end + 1..], &input[..end]))
}
