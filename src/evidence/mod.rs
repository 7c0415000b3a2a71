//! What this machine knows beyond the log. All the I/O behind a verdict is here.

pub(crate) mod binary;
mod checkout;
mod environment;
mod machine;
pub(crate) mod options;
mod questions;
mod sources;

#[cfg(feature = "cli")]
pub(crate) use checkout::{checkout_around, repository_around};
pub use environment::Environment;
pub(crate) use machine::Machine;
pub(crate) use questions::Evidence;
