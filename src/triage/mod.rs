//! Drives the layers: from a log's bytes, through its events and the evidence, to a result.
//!
//! Each log is judged by itself, once it has been read to its end: `collect` counts its distinct
//! reports, `conclude` has each one judged, and `results` folds the findings of any number of logs.

mod collect;
mod conclude;
mod examples;
mod outcomes;
mod place;
#[cfg(test)]
mod properties;
mod read;
mod rerun;
mod setup;
mod strays;
mod symbolize;

pub use setup::Triage;
