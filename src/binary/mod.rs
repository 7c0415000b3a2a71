//! Finds, symbolizes and inspects object files. Nothing here runs them.

use std::path::PathBuf;

use crate::model::{Problem, Symbol};

/// Resolves bare frames. It opens each module once and can be shared between threads.
#[derive(Debug, Default)]
pub(crate) struct Symbolizer {
    /// Folders to search for the binaries that frames name.
    pub(crate) folders: Vec<PathBuf>,
    /// Whether to trust a binary at the logged path when the log has no build id.
    pub(crate) trust_paths: bool,
}

impl Symbolizer {
    /// What `symbol` stands for, inlined calls first, or `None` if that would add nothing.
    pub(crate) fn resolve(&self, _symbol: &Symbol) -> Option<Vec<Symbol>> {
        None
    }

    /// Why frames of `module` stayed bare, if a triage should say so: a binary that is simply
    /// not on this machine is no news.
    pub(crate) fn problem(&self, _module: &str) -> Option<Problem> {
        None
    }
}
