//! Hears of each process that a command starts, before any of its code has run.
//!
//! glibc's loader runs the library of `audit.rs` in every process that inherits `LD_AUDIT`. That
//! calls here and waits, so the process can be looked at and given options of its own.

#[cfg(target_os = "linux")]
mod socket;

use std::path::PathBuf;

#[cfg(not(target_os = "linux"))]
pub(super) use self::elsewhere::Witness;
#[cfg(target_os = "linux")]
pub(super) use self::socket::{Witness, addressed};

/// A process that has just started or loads a library, and waits.
pub(super) struct Call {
    pub(super) pid: u32,
    /// Its id as it sees it, which differs in a namespace of its own.
    pub(super) own_pid: u32,
    pub(super) library: Option<PathBuf>,
}

/// What the library is to do next.
pub(super) enum Answer {
    Unload = 0,
    /// Call again for each library that the process loads.
    Stay = 1,
    /// Keep out of the programs that the process starts.
    Hide = 2,
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::path::Path;

    use super::{Answer, Call};

    pub(in crate::run) enum Witness {}

    impl Witness {
        pub(in crate::run) fn new(_folder: &Path) -> Option<Self> {
            None
        }

        pub(in crate::run) fn library(&self) -> &Path {
            match *self {}
        }

        pub(in crate::run) fn during<T>(
            &self,
            _hear: impl FnMut(Call) -> Answer + Send,
            _work: impl FnOnce() -> T,
        ) -> std::io::Result<T> {
            match *self {}
        }
    }
}
