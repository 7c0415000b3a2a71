//! Finds a frame's source file in the checkout on this machine.
//!
//! A log can name any path, so only source files inside the checkout are ever opened.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::knowledge::Globs;
use crate::names::{file_name, is_absolute};

/// A larger file is generated, and its lines would not help.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_LINE_CHARS: usize = 200;

pub(super) struct Sources<'a> {
    checkout: Option<&'a Path>,
    names: &'a Globs,
    files: HashMap<String, Option<Source>>,
}

pub(super) struct Source {
    /// The path from the checkout's root.
    pub(super) path: String,
    lines: Vec<Box<str>>,
}

impl Source {
    pub(super) fn line(&self, number: u32) -> Option<String> {
        let line = self.lines.get((number as usize).checked_sub(1)?)?;
        Some(line.to_string()).filter(|line| !line.is_empty())
    }
}

impl<'a> Sources<'a> {
    pub(super) fn new(checkout: Option<&'a Path>, names: &'a Globs) -> Self {
        Self { checkout, names, files: HashMap::default() }
    }

    /// The local copy of the normal path `logged`, which is `relative` to its own project.
    pub(super) fn find(&mut self, logged: &str, relative: Option<&str>) -> Option<&Source> {
        let checkout = self.checkout.filter(|_| self.names.matches(file_name(logged)))?;
        let open = || {
            // The log may come from another folder or machine. A file name alone proves too little.
            let tails = logged.match_indices('/').map(|(at, _)| &logged[at + 1..]).take(32);
            let tails = tails.filter(|tail| tail.contains('/') && is_absolute(logged));
            let mut paths = [logged].into_iter().chain(relative).chain(tails);
            paths.find_map(|path| read(checkout, &checkout.join(path)))
        };
        self.files.entry(logged.to_owned()).or_insert_with(open).as_ref()
    }
}

fn read(checkout: &Path, path: &Path) -> Option<Source> {
    // Checked before and after links are followed, so that no path outside is even looked up.
    let metadata = path.starts_with(checkout).then(|| fs::metadata(path).ok())??;
    let real = path
        .canonicalize()
        .ok()
        .filter(|_| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES)?;
    let inside = real.strip_prefix(checkout).ok()?.to_str()?.replace('\\', "/");
    let text = fs::read(&real).ok()?;
    let short = |line: &str| line.trim().chars().take(MAX_LINE_CHARS).collect::<String>().into();
    Some(Source {
        path: inside,
        lines: String::from_utf8_lossy(&text).lines().map(short).collect(),
    })
}

/// The checkout that the working folder belongs to: the enclosing repository, the sources of the
/// enclosing CMake build, or else the folder itself.
pub(super) fn discover_checkout() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let cmake_sources = |folder: &Path| {
        let cache = Some(folder.join("CMakeCache.txt")).filter(|cache| cache.is_file())?;
        let cache = fs::read_to_string(cache).ok()?;
        cache
            .lines()
            .find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="))
            .map(PathBuf::from)
    };
    let repository =
        here.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    repository
        .or_else(|| here.ancestors().find_map(cmake_sources))
        .unwrap_or(here)
        .canonicalize()
        .ok()
}
