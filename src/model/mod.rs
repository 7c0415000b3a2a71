//! Events, frames and findings: the values through which every other module meets.

pub mod event;
mod finding;
mod frame;
mod memory;
mod object;
mod report;
mod thread;
mod vocabulary;

pub(crate) use finding::Record;
pub use finding::{Finding, Leaked, Location, OwnedFrame, Sighting, Trace, Vendor};
pub use frame::{Address, StackRole, Symbol};
pub(crate) use frame::{Frame, Stack};
pub use memory::{Access, Block, Memory, Place, Shadow, ShadowRow};
pub use report::{Input, Problem, Report, TestRecord};
pub(crate) use vocabulary::words;
pub use vocabulary::{Cause, Confidence, Novelty, Outcome, Owner, Tool, Verdict};
