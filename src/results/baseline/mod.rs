//! Tells new findings from those that a baseline knows.
//!
//! A finding has one `route` for each way in which the tests reach it: the calls that lead there,
//! and to the block. It is known only if the baseline has every one of them. `likeness` says
//! whether two routes are the same after edits, `pairing` finds the partners, `compare` marks the
//! findings, and `recheck` says whether one that is missing is gone. `unsplit` reads a saved result
//! that lacks some of its routes.

mod compare;
mod file;
mod likeness;
mod pairing;
mod recheck;
mod route;
mod unsplit;

pub use file::Baseline;
