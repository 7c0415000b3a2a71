//! tar archives.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use tar::{Archive, EntryType};

use super::member::{VisitMember, drain};
use crate::input::compression::{cut_short, damaged, in_format};
use crate::input::limits::{Budget, MIB};
use crate::input::lookahead::{Lookahead, read_fn};

/// Reads an archive, and any that were appended to it.
pub(in crate::input) fn read(
    input: &mut Lookahead<'_>,
    budget: &Budget,
    member: &mut VisitMember<'_>,
) -> io::Result<()> {
    while !input.fill_buf()?.is_empty() {
        read_one(input, budget, member)?;
        input.skip_while(|byte| byte == 0);
    }
    Ok(())
}

fn read_one(
    input: &mut Lookahead<'_>,
    budget: &Budget,
    member: &mut VisitMember<'_>,
) -> io::Result<()> {
    // The `tar` crate reads a long name into memory, whatever size it claims, so only this many
    // bytes may be read outside a member's content.
    let allowance = Cell::new(MIB);
    // An archive ends with blocks of zeros, so the end of the input always means a cut.
    let strict = read_fn(|into| match input.read(into)? {
        0 => Err(in_format("tar", cut_short())),
        count if count > allowance.get() => Err(in_format("tar", damaged("a header passes 1 MiB"))),
        count => Ok(count).inspect(|_| allowance.update(|left| left - count)),
    });
    for entry in Archive::new(strict).entries()? {
        let mut entry = entry?;
        allowance.set(usize::MAX);
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => member(&path, Ok(&mut entry))?,
            EntryType::GNUSparse => {
                let mut content = budget.expanded(&mut entry);
                member(&path, Ok(&mut content))?;
                drain(content)?;
            }
            _ => {}
        }
        drain(entry)?;
        allowance.set(MIB);
    }
    Ok(())
}
