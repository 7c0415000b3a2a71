//! Turns a stream of bytes into events, in one pass and in bounded memory.
//!
//! Nearly all of a log is chatter. The prefilter finds the few lines that hold one of the
//! grammars' literals, and the others are looked at only while a report is open.

mod behind;
mod blocks;
mod cursor;
mod line;
mod matchers;
mod pass;
mod prefilter;
mod prefix;
#[cfg(test)]
mod properties;
mod quiet;
mod repeats;
mod reports;
mod runner;
mod scanner;
mod sink;
mod toolchain;
mod trigger;

pub(crate) use self::scanner::Scanner;
pub(crate) use self::sink::{Detail, Item};
