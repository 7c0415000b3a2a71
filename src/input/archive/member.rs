//! What the readers of all kinds of archive share.

use std::io::{self, Read};

/// Takes a member's path, and its content or the reason why that cannot be read. It need not read
/// the content to its end.
pub(in crate::input) type VisitMember<'a> =
    dyn FnMut(&str, io::Result<&mut dyn Read>) -> io::Result<()> + 'a;

/// Reads what is left of a member and drops it, to get to the next one.
pub(super) fn drain(mut rest: impl Read) -> io::Result<u64> {
    io::copy(&mut rest, &mut io::sink())
}
