//! Finds, symbolizes and inspects object files. Nothing here runs them.

mod build;
mod checks;
mod dwarf;
pub(crate) mod file;
mod loader;
mod locate;
mod module;
mod outline;
pub(crate) mod rewrite;
pub(crate) mod surface;
mod symbolizer;
mod symbols;

pub(crate) use build::{Build, FileKind, Links};
pub(crate) use checks::Checks;
pub(crate) use loader::{Loader, Missing, Process, matching};
pub(crate) use outline::Outline;
pub(crate) use symbolizer::{Purpose, Symbolizer};
