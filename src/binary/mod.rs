//! Finds, symbolizes and inspects object files. Nothing here runs them.

mod demangle;
#[cfg(feature = "cli")]
pub(crate) mod doctor;
mod dwarf;
mod file;
mod locate;
mod module;
#[cfg(feature = "cli")]
pub(crate) mod rewrite;
mod symbolizer;
mod symbols;

pub(crate) use symbolizer::Symbolizer;
