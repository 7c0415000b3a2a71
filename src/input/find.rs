//! Lists the files in or below the paths that a user names.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::test_log::TestLog;
use super::unpack::{Layer, Visit};
use crate::model::Problem;

/// A file that may hold logs.
pub(crate) struct LogFile {
    pub(crate) path: PathBuf,
    pub(crate) name: String,
    /// True when the user named only a folder around it.
    pub(crate) in_folder: bool,
    /// Its length, unless it is a pipe or a device.
    pub(crate) size: Option<u64>,
}

impl LogFile {
    /// Hands each log in `source`, which is this file as opened, to `visit`.
    pub(crate) fn unpack(
        &self,
        source: io::Result<impl Read>,
        visit: &mut Visit<'_>,
    ) -> Vec<Problem> {
        let test = TestLog::by_path(&self.path);
        let mut layer = Layer::outermost(&self.name);
        (layer.in_folder_or_archive, layer.test) = (self.in_folder, test.as_ref());
        match source {
            Ok(mut source) => layer.unpack(&mut source, visit),
            Err(error) => vec![Problem::error(&self.name, error)],
        }
    }
}

/// The files in or below the paths that were added, each once, in a fixed order.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) files: Vec<LogFile>,
    pub(crate) problems: Vec<Problem>,
    /// The folders that were named, each of which must give a log.
    folders: Vec<PathBuf>,
    /// The real paths of the files and folders met so far.
    seen: BTreeSet<PathBuf>,
}

impl Found {
    /// Adds a path that the user named. It is read whatever it is, even a pipe.
    pub(crate) fn add(&mut self, path: &Path) {
        // A pipe such as /dev/fd/63 has no real path.
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        match fs::metadata(path) {
            Err(error) => self.fail(path, &error),
            Ok(_) if self.seen.contains(&real) => {}
            Ok(metadata) if metadata.is_dir() => {
                // If some of this folder was already listed, all its logs may go by other names. It
                // is then no error that it gives none.
                if !has_any_below(&self.seen, &real) {
                    self.folders.push(path.to_owned());
                }
                self.walk(path, real);
            }
            Ok(metadata) => self.add_file(path.to_owned(), real, &metadata, false),
        }
    }

    /// An error for each folder that gave none of the logs `read`: it must not pass for clean.
    pub(crate) fn without_logs<'a>(&self, read: impl Iterator<Item = &'a str>) -> Vec<Problem> {
        let read = read.map(PathBuf::from).collect();
        let without_logs = self.folders.iter().filter(|folder| !has_any_below(&read, folder));
        without_logs
            .map(|folder| {
                Problem::error(folder.display().to_string(), "no logs were read in this folder")
            })
            .collect()
    }

    fn walk(&mut self, folder: &Path, real: PathBuf) {
        if !self.seen.insert(real.clone()) {
            return;
        }
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = match entries {
            Ok(entries) => entries,
            Err(error) => return self.fail(folder, &error),
        };
        let is_link = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
        // Links come last, so that a file goes by its own name rather than a link's.
        entries.sort_by_cached_key(|entry| (is_link(entry), entry.file_name()));
        for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
            let path = entry.path();
            let target =
                if is_link(entry) { path.canonicalize() } else { Ok(real.join(entry.file_name())) };
            match target.and_then(|target| Ok((fs::metadata(&target)?, target))) {
                Err(error) if is_link_loop(&error) => {}
                Err(error) => self.fail(&path, &error),
                // A link to a folder above, such as `..`, would bring in files outside the one that
                // was named.
                Ok((_, target)) if real.starts_with(&target) => {}
                Ok((metadata, target)) if metadata.is_dir() => self.walk(&path, target),
                Ok((metadata, target)) if metadata.is_file() => {
                    self.add_file(path, target, &metadata, true);
                }
                Ok(_) => {
                    let message = "skipped, as it is not a regular file";
                    self.problems.push(Problem::note(path.display().to_string(), message));
                }
            }
        }
    }

    fn add_file(&mut self, path: PathBuf, real: PathBuf, metadata: &fs::Metadata, in_folder: bool) {
        if self.seen.insert(real) {
            let size = metadata.is_file().then_some(metadata.len());
            self.files.push(LogFile { name: path.display().to_string(), path, in_folder, size });
        }
    }

    fn fail(&mut self, path: &Path, error: &io::Error) {
        self.problems.push(Problem::error(path.display().to_string(), error));
    }
}

/// Paths sort by component, so those below a folder come right after it.
fn has_any_below(paths: &BTreeSet<PathBuf>, folder: &Path) -> bool {
    paths.range(folder.to_owned()..).next().is_some_and(|path| path.starts_with(folder))
}

#[cfg(unix)]
fn is_link_loop(error: &io::Error) -> bool {
    rustix::io::Errno::from_io_error(error) == Some(rustix::io::Errno::LOOP)
}

#[cfg(not(unix))]
fn is_link_loop(error: &io::Error) -> bool {
    const ERROR_CANT_RESOLVE_FILENAME: i32 = 1921;
    error.raw_os_error() == Some(ERROR_CANT_RESOLVE_FILENAME)
}
