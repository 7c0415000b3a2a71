//! The working folder and the variables that sanlog may consult.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fmt};

/// A working folder and environment variables. The default has neither, so that a result depends
/// only on what the caller names.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment {
    folder: Option<PathBuf>,
    variables: BTreeMap<OsString, OsString>,
}

impl Environment {
    /// Those of this process, as the `sanlog` command uses them.
    pub fn of_process() -> Self {
        Self { folder: env::current_dir().ok(), variables: env::vars_os().collect() }
    }

    /// Sets one variable, such as `ASAN_OPTIONS` or `LD_LIBRARY_PATH`.
    #[must_use]
    pub fn with_variable(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub(crate) fn in_folder(self, folder: Option<PathBuf>) -> Self {
        Self { folder, ..self }
    }

    /// `path` as a process in this environment would open it.
    pub(crate) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder().unwrap_or(Path::new("")).join(path)
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.variable(name).map(|value| value.to_string_lossy().into_owned())
    }

    /// The folders in `PATH`.
    pub(crate) fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        self.variable("PATH").into_iter().flat_map(env::split_paths)
    }

    pub(crate) fn has_program(&self, name: &str) -> bool {
        self.search_path().any(|folder| folder.join(name).is_file())
    }

    /// Whether `path`, which a log or a binary names, may be looked up. A relative one needs a
    /// working folder.
    pub(crate) fn reaches(&self, path: &Path) -> bool {
        self.folder.is_some() || path.has_root()
    }
}

/// Leaves out the variables, which may hold secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").field("folder", &self.folder).finish_non_exhaustive()
    }
}
