//! Traces which blocks of a test's heap reach the project's code, without rebuilding it.
//!
//! glibc's loader runs the code of `library/` in each process. That asks here about each file that
//! is loaded, and tells what it has noted once LeakSanitizer has reported.

#[cfg(target_os = "linux")]
mod briefing;
#[cfg(target_os = "linux")]
mod socket;
// The library uses the rest of it.
#[allow(dead_code)]
pub(super) mod wire;

use std::collections::BTreeMap;

#[cfg(not(target_os = "linux"))]
pub(super) use self::elsewhere::Tracer;
#[cfg(target_os = "linux")]
pub(super) use self::socket::Tracer;
use self::wire::{Block, End, Function, Module};
pub(crate) use crate::model::Way;

/// What one process has noted.
pub(super) struct Trace {
    pub(super) end: End,
    /// Each with its path.
    pub(super) modules: Vec<(Module, String)>,
    pub(super) functions: Vec<Function>,
    /// The leaked blocks by their addresses, each with the addresses of those that it points to.
    pub(super) blocks: BTreeMap<u64, (Block, Vec<u64>)>,
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::path::Path;

    use super::Trace;
    use crate::triage::Triage;

    pub(in crate::run) enum Tracer {}

    impl Tracer {
        pub(in crate::run) fn new(_folder: &Path) -> Option<Self> {
            None
        }

        pub(in crate::run) fn library(&self) -> &Path {
            match *self {}
        }

        pub(in crate::run) fn serve(
            &mut self,
            _: &Triage<'_>,
            _: &dyn Fn(u64) -> Vec<(u64, u64)>,
        ) -> Vec<Trace> {
            match *self {}
        }
    }
}
