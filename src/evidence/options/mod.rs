//! `ASAN_OPTIONS` and its kin.

mod syntax;
mod variables;

pub(crate) use syntax::{assignment, assignments};
pub(crate) use variables::{Variables, text_of};
