//! Settles whose leak it is by running again the tests that hold one which is in doubt.
//!
//! Each [`experiment`] runs one test under the [tracer](super::tracer). Its records then take the
//! place of those that the test printed, and the run's logs are read once more.

mod amend;
mod annotate;
mod experiment;
mod first_run;
mod memory;
mod prover;
mod subjects;

pub(super) use first_run::FirstRun;
pub(crate) use memory::Memory;
pub(super) use prover::Reports;
