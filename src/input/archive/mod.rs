//! Reads the files of an archive in the order in which they are stored.

pub(super) mod tar;
pub(super) mod zip;

use std::io::{self, Read};

/// Takes a member's path and its content, or why that cannot be had. It need not read it all.
pub(super) type Member<'a> = dyn FnMut(&str, io::Result<&mut dyn Read>) -> io::Result<()> + 'a;

fn drain(mut rest: impl Read) -> io::Result<u64> {
    io::copy(&mut rest, &mut io::sink())
}
