//! What must still be done if a signal ends the process, when no destructor runs.

use std::ffi::c_int;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::{fs, io};

use tempfile::TempDir;

type Action = dyn Fn(c_int) + Send + Sync;

static ACTIONS: Mutex<Vec<Weak<Action>>> = Mutex::new(Vec::new());

/// Keeps an action due for as long as it lives.
pub(crate) struct Due {
    _action: Arc<Action>,
}

/// Has `action` called with the signal that ends the process.
pub(crate) fn on_fatal_signal(action: impl Fn(c_int) + Send + Sync + 'static) -> Due {
    add(&mut actions(), Arc::new(action))
}

/// Does all that is due, and then `end`. No temporary file can be made in between.
#[cfg(all(unix, feature = "cli"))]
pub(crate) fn run_then(signal: c_int, end: impl FnOnce()) {
    let actions = actions();
    actions.iter().rev().filter_map(Weak::upgrade).for_each(|action| action(signal));
    end();
}

fn actions() -> MutexGuard<'static, Vec<Weak<Action>>> {
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn add(actions: &mut Vec<Weak<Action>>, action: Arc<Action>) -> Due {
    actions.retain(|action| action.strong_count() > 0);
    actions.push(Arc::downgrade(&action));
    Due { _action: action }
}

/// A file or folder of `tempfile`'s, which a signal removes too.
pub(crate) struct Temporary<T> {
    pub(crate) inner: T,
    _due: Due,
}

impl<T: AsRef<Path>> Temporary<T> {
    pub(crate) fn new(make: impl FnOnce() -> io::Result<T>) -> io::Result<Self> {
        let mut actions = actions();
        let inner = make()?;
        let path = inner.as_ref().to_owned();
        // The thread that sets the folder up, or a process of the command's, may add files while it is
        // being emptied. Each of them can spoil one try.
        let remove = move |_| {
            _ = fs::remove_file(&path).is_ok()
                || (0..100).any(|_| fs::remove_dir_all(&path).is_ok())
        };
        Ok(Self { inner, _due: add(&mut actions, Arc::new(remove)) })
    }
}

impl Temporary<TempDir> {
    /// A new folder in `place`.
    pub(crate) fn folder_in(place: &Path) -> io::Result<Self> {
        Self::new(|| tempfile::Builder::new().prefix("sanlog-").tempdir_in(place))
    }
}

impl<T> Deref for Temporary<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}
