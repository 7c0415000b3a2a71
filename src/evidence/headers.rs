//! Finds the headers that a source file includes, without its compiler's flags.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::repository::Repository;
use super::sources::MAX_FILE_BYTES;
use crate::knowledge::Conventions;
use crate::names::file_name;
use crate::syntax::{Declarations, includes};

/// The most files that are read for one source file.
const MAX_FILES: usize = 2000;

/// What the source file at `path` and its headers declare. Those of the `library` are looked for
/// where it is installed.
pub(super) fn declarations(
    path: &Path,
    library: &Path,
    repository: Option<&Repository>,
    conventions: &Conventions,
) -> Declarations {
    let folders = include_folders(library);
    let (mut declarations, mut seen, mut unread) =
        (Declarations::default(), BTreeSet::new(), vec![path.to_owned()]);
    while let Some(path) = unread.pop().filter(|_| seen.len() < MAX_FILES) {
        let Ok(bytes) = fs::read(&path) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        declarations.add(&text);
        for name in includes(&text).filter(|name| conventions.headers.matches(file_name(name))) {
            let tracked = repository.into_iter().flat_map(|it| it.ending_with(name));
            let installed = folders.iter().map(|folder| folder.join(name));
            let mut paths = [path.with_file_name(name)].into_iter().chain(installed).chain(tracked);
            let found = paths.find(|it| {
                it.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES)
            });
            unread.extend(
                found.and_then(|it| it.canonicalize().ok()).filter(|it| seen.insert(it.clone())),
            );
        }
    }
    declarations
}

/// The library's own folder, then each `include` beside a folder above it, and the folders in that.
/// Those named like the library come first, as `cairo` and `python3.11` are.
fn include_folders(library: &Path) -> Vec<PathBuf> {
    let stem = library.file_name().unwrap_or_default().to_string_lossy();
    let stem = stem.trim_start_matches("lib");
    let tops = library.ancestors().skip(1).take(4).map(|folder| folder.join("include"));
    let mut folders = Vec::from_iter(library.parent().map(Path::to_owned));
    for top in tops.filter(|top| top.is_dir()) {
        let entries = top.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut below = Vec::from_iter(entries.filter(|path| path.is_dir()));
        let likeness = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.trim_start_matches("lib")
                .chars()
                .zip(stem.chars())
                .take_while(|(a, b)| a == b)
                .count()
        };
        below.sort_by_key(|path| (std::cmp::Reverse(likeness(path)), path.clone()));
        folders.extend([top].into_iter().chain(below));
    }
    folders
}
