//! Turns a stream of bytes into events, in one pass and in bounded memory.
//!
//! Nearly all of a log is ordinary output. The prefilter finds the few lines that hold one of the
//! grammars' literals, and the others are looked at only while a report or a failed link is open.
//!
//! `scanner` takes blocks of lines from `blocks` and gives them to `dispatch`. That strips each
//! line's prefixes and offers it to three readers: `test_tracker` for the runners' markers,
//! `reports` for the checkers' reports, and `toolchain` for failed links and one-line messages.
//! `failures` notes what else has gone wrong. `repeats`, `shapes` and `passing_cases` only save time.

mod batch;
mod blocks;
mod build_context;
mod by_stream;
mod cursor;
mod dispatch;
mod failures;
mod hit;
mod late_clues;
mod likeness;
mod line;
mod matchers;
mod numbered;
mod passing_cases;
mod prefilter;
mod prefix;
#[cfg(test)]
mod properties;
mod reading;
mod repeats;
mod reports;
mod sampler;
mod scanned;
mod scanner;
mod shapes;
mod sink;
mod teddy;
mod test_notes;
mod test_tracker;
mod toolchain;
mod trigger;
mod unfold;

pub(crate) use self::scanned::Scanned;
pub(crate) use self::scanner::Scanner;
pub(crate) use self::sink::{Detail, Ending, Item};
pub(crate) use test_notes::{TestNotes, Unclosed};
