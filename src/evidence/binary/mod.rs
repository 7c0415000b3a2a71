//! Finds, symbolizes and inspects object files. Nothing here runs them.

mod build;
mod checks;
mod dwarf;
pub(crate) mod file;
mod loader;
mod locate;
mod module;
pub(crate) mod rewrite;
mod symbolizer;
mod symbols;

pub(crate) use build::{Build, FileKind};
pub(crate) use checks::Checks;
pub(crate) use loader::{Loader, Missing, Process, matching};
pub(crate) use symbolizer::{Purpose, Symbolizer};
