//! Stacks whose frames have owners.

use std::sync::Arc;

use super::frame::{StackRole, Symbol};
use super::vocabulary::Owner;

/// A stack whose frames have owners.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Trace {
    /// What the stack shows.
    pub role: StackRole,
    /// The heading above the stack.
    pub label: Option<Arc<str>>,
    /// The frames, innermost first.
    pub frames: Arc<[OwnedFrame]>,
}

/// A frame and whose it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct OwnedFrame {
    /// The place in the code, with what sanlog resolved from the binaries.
    pub symbol: Arc<Symbol>,
    /// Whose code it is.
    pub owner: Owner,
    /// The library's name, for a vendor's frame.
    pub vendor: Option<Arc<str>>,
    /// What the log itself printed, where that is less than `symbol`.
    pub(crate) bare: Option<Arc<Symbol>>,
    /// True for a vendor's function that runs once and hands nothing back, such as `MPI_Init`.
    pub(crate) one_time: bool,
}

impl OwnedFrame {
    /// The names that the sanitizer's runtime saw, which are all that a suppression can match.
    pub(crate) fn printed(&self) -> &Symbol {
        self.bare.as_ref().unwrap_or(&self.symbol)
    }
}

/// One distinct report or leak record, kept whole so that suppressions can be tried on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Record {
    /// True for a leak that another leaked block points to.
    pub(crate) indirect: bool,
    /// A fault's stacks in the report's order, or a leak's one allocation stack, without labels.
    pub(crate) stacks: Vec<Trace>,
    /// UBSan's location, or the SUMMARY's.
    pub(crate) site: Option<Arc<Symbol>>,
    /// The types under which a suppression file must list it; several where the message cannot
    /// tell them apart, and none where nothing suppresses it.
    pub(crate) suppression_types: Vec<String>,
    /// The global variable that was accessed.
    pub(crate) global: Option<String>,
    /// True when the first stack stops before the start of its thread.
    pub(crate) truncated: bool,
    /// True when the report was mixed with another.
    pub(crate) garbled: bool,
}
