//! Runs a command under the sanitizers' options, and triages all that it reports.
//!
//! Reports come from three places: the command's output, the logs of a test runner, and a file
//! for each process. Files keep parallel reports apart and catch those whose standard error is
//! thrown away, but they know no test's name. So reports go to files only while no runner is
//! there to do better.
//!
//! ```no_run
//! use sanlog::run::Job;
//! use sanlog::{Gate, Rules, Status, Triage};
//!
//! let rules = Rules::builtin();
//! let ran = Job::new(["ctest", "-j8"]).run(&Triage::new(&rules))?;
//! assert_eq!(ran.status(Gate::default()), Status::Pass);
//! # Ok::<(), sanlog::run::Error>(())
//! ```

mod child;
mod display;
mod echo;
mod error;
mod job;
mod options;
mod pipe;
mod report_files;
mod runner;
mod signals;
mod test_command;

pub use echo::Stream;
pub use error::Error;
pub use job::{Job, Ran};
#[cfg(feature = "cli")]
pub(crate) use {echo::Echo, pipe::Pipe, signals::Signals};
