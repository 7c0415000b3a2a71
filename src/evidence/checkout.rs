//! Finds the project's checkout from a folder inside it or inside its build.

use std::fs;
use std::path::{Path, PathBuf};

/// The root of the repository that holds `folder`.
pub(crate) fn repository_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The repository around `folder`, the sources of the CMake build around it, or else itself.
pub(crate) fn checkout_around(folder: &Path) -> PathBuf {
    let repository = repository_around(folder).map(Path::to_owned);
    repository.or_else(|| folder.ancestors().find_map(cmake_sources)).unwrap_or(folder.to_owned())
}

fn cmake_sources(build: &Path) -> Option<PathBuf> {
    let cache = Some(build.join("CMakeCache.txt")).filter(|cache| cache.is_file())?;
    let cache = fs::read_to_string(cache).ok()?;
    let mut lines = cache.lines();
    lines.find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL=")).map(PathBuf::from)
}
