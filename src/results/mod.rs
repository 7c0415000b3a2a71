//! From findings to a result: identity, merging, the baseline and the gate.

mod baseline;
mod copies;
mod gate;
mod groups;
mod identity;
mod load;
mod merge;
mod select;
mod tally;

pub use baseline::Baseline;
pub(crate) use copies::{RunCopy, copies_among};
pub use gate::{Gate, Status};
pub use load::ReportError;
pub use select::SelectError;
pub(crate) use tally::Tally;
