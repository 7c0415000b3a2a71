//! Parsers for single lines, and the state that joins lines into a report. No I/O.
//!
//! Each tool's lines are read into the one [`Line`] type, so that faults and leaks each need a
//! single state machine. A parser reads from the start of the slice that it is given; finding
//! where a line's payload starts is the scanner's job.

mod atoms;
mod compute;
mod draft;
mod fault;
pub(crate) mod frame;
mod glibc;
mod intern;
mod kind;
mod leaks;
mod line;
mod link;
mod memory;
mod phrases;
mod sanitizer;
mod ubsan;
mod valgrind;

pub(crate) use atoms::text;
pub(crate) use draft::{Draft, Fit, Lead, MAX_FRAMES};
pub(crate) use intern::Interner;
pub(crate) use line::{Line, Tagged};
pub(crate) use link::LinkDraft;
pub(crate) use phrases::Phrases;
pub(crate) use sanitizer::named_tool;
pub(crate) use ubsan::runtime_error;

use crate::knowledge::Dialect;

/// Reads one line of a report in `dialect`.
pub(crate) fn line<'a>(
    dialect: Dialect,
    input: &'a [u8],
    phrases: &Phrases<'a>,
) -> Option<Tagged<'a>> {
    match dialect {
        Dialect::Sanitizer => sanitizer::line(input, phrases),
        Dialect::Valgrind => valgrind::line(input, phrases),
        Dialect::Compute => compute::line(input, phrases),
        Dialect::Glibc => glibc::line(input, phrases),
    }
}

/// A text in every line that can start a report, with the report's dialect.
pub(crate) fn openers<'r>(phrases: &Phrases<'r>) -> impl Iterator<Item = (Dialect, &'r str)> {
    let fixed = [
        (Dialect::Sanitizer, "Sanitizer: "),
        (Dialect::Sanitizer, ": runtime error: "),
        (Dialect::Sanitizer, " object(s) allocated from"),
        (Dialect::Sanitizer, "Suppressions used:"),
        (Dialect::Sanitizer, "READ of size "),
        (Dialect::Sanitizer, "WRITE of size "),
        (Dialect::Sanitizer, " is located "),
        (Dialect::Valgrind, " lost in loss record "),
        (Dialect::Compute, "========= "),
    ];
    fixed.into_iter().chain(phrases.openers())
}
