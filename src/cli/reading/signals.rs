//! Puts off Ctrl-C and its kin, so that what was found can still be printed.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{SigId, flag, low_level};

/// While this is set, a signal that was once caught ends the process as usual.
static FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Catches signals for as long as it lives.
pub(in crate::cli) struct Signals {
    any: Arc<AtomicBool>,
    latest: Arc<AtomicUsize>,
    actions: Vec<SigId>,
}

impl Signals {
    /// Catches SIGINT, SIGTERM and `others`.
    pub(in crate::cli) fn catch(others: &[c_int]) -> anyhow::Result<Self> {
        FATAL.store(false, SeqCst);
        let mut signals = Self { any: Arc::default(), latest: Arc::default(), actions: Vec::new() };
        for &signal in [SIGINT, SIGTERM].iter().chain(others) {
            signals.register(signal).context("cannot catch signals")?;
        }
        Ok(signals)
    }

    fn register(&mut self, signal: c_int) -> std::io::Result<()> {
        self.actions.push(flag::register(signal, self.any.clone())?);
        self.actions.push(flag::register_usize(signal, self.latest.clone(), signal as usize)?);
        flag::register_conditional_default(signal, FATAL.clone()).map(drop)
    }

    /// Whether any has come.
    pub(in crate::cli) fn interrupted(&self) -> bool {
        self.any.load(SeqCst)
    }

    /// The latest one, once.
    pub(in crate::cli) fn take(&self) -> Option<c_int> {
        Some(self.latest.swap(0, SeqCst) as c_int).filter(|&signal| signal != 0)
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        // `timeout` sends its signal twice, and the second must not cut the result short.
        FATAL.store(!self.interrupted(), SeqCst);
        for &action in &self.actions {
            low_level::unregister(action);
        }
    }
}
