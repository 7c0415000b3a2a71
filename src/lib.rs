//! Triage of sanitizer logs.

mod binary;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod grammar;
mod input;
mod model;
mod parse;
#[cfg(feature = "cli")]
mod render;
mod scan;
#[cfg(feature = "cli")]
mod suppress;
mod triage;

pub use grammar::{Rules, RulesError};
pub use model::{
    Access, Address, Block, Cause, Confidence, Finding, Input, Leaked, Location, Memory, Novelty,
    Outcome, OwnedFrame, Owner, Place, Problem, Report, Shadow, ShadowRow, Sighting, StackRole,
    Symbol, TestRecord, Tool, Trace, Vendor, Verdict, event,
};
pub use triage::{ReportError, Triage};
