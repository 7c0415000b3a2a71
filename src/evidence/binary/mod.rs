//! Finds, symbolizes and inspects object files. Nothing here runs them.

mod dwarf;
pub(crate) mod file;
pub(crate) mod locate;
mod module;
#[cfg(feature = "cli")]
pub(crate) mod rewrite;
mod symbolizer;
mod symbols;

pub(crate) use symbolizer::Symbolizer;
