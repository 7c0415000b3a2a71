//! Sets a project up so that its tests pass the gate as they are today, and fail it on anything new.
//!
//! ```no_run
//! use sanlog::adopt::Adoption;
//! use sanlog::run::Job;
//! use sanlog::{Rules, Triage};
//!
//! let rules = Rules::builtin();
//! let job = Job::new(["ctest", "--test-dir", "build"]);
//! let adoption = Adoption::prepare(".".as_ref(), &job, &Triage::new(&rules), |_| {})?;
//! adoption.save()?;
//! # Ok::<(), sanlog::adopt::Error>(())
//! ```

mod adoption;
mod error;
mod settings;

pub use adoption::{Adoption, Step};
pub use error::Error;
#[cfg(feature = "cli")]
pub(crate) use {
    adoption::folder_around,
    settings::{PROVEN, SETTINGS},
};
