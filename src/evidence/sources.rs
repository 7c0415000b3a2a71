//! Finds a frame's source file in the checkout on this machine.
//!
//! A log can name any path, so only source files inside the checkout are ever opened.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::outline::Outline;
use crate::knowledge::Globs;
use crate::model::Statement;
use crate::names::{file_name, is_absolute};

/// A larger file is generated, and its lines would not help.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_LINE_CHARS: usize = 200;

pub(super) struct Sources<'a> {
    checkout: &'a Path,
    names: &'a Globs,
    /// By the path in the log.
    files: HashMap<String, Option<Arc<Source>>>,
    shelf: &'a Shelf,
}

/// The files that were read for any log, by their real paths.
pub(super) type Shelf = Mutex<HashMap<PathBuf, Arc<Source>>>;

/// A source file in the checkout.
pub(crate) struct Source {
    /// The path from the checkout's root.
    pub(crate) path: String,
    lines: Vec<Box<str>>,
    outline: Outline,
}

impl Source {
    pub(crate) fn new(path: String, text: &str) -> Self {
        let short =
            |line: &str| line.trim().chars().take(MAX_LINE_CHARS).collect::<String>().into();
        Self { path, lines: text.lines().map(short).collect(), outline: Outline::of(text) }
    }

    pub(crate) fn statement(&self, line: u32) -> Statement {
        self.outline.statement(&self.path, line)
    }

    /// Whether the function around `line` uses `name`, or without one, anything in the file does.
    pub(crate) fn mentions(&self, name: &str, line: Option<u32>) -> bool {
        self.outline.mentions(name, line)
    }

    pub(crate) fn line(&self, number: u32) -> Option<String> {
        let line = self.lines.get((number as usize).checked_sub(1)?)?;
        Some(line.to_string()).filter(|line| !line.is_empty())
    }
}

impl<'a> Sources<'a> {
    pub(super) fn new(checkout: &'a Path, names: &'a Globs, shelf: &'a Shelf) -> Self {
        Self { checkout, names, files: HashMap::default(), shelf }
    }

    /// The local copy of the normal path `logged`, which is `relative` to its own project.
    pub(super) fn find(&mut self, logged: &str, relative: Option<&str>) -> Option<&Source> {
        let checkout = self.checkout;
        let open = || {
            self.names.matches(file_name(logged)).then_some(())?;
            // For a log from another machine, `/ci/app/src/a.c` is also tried as `app/src/a.c` and
            // `src/a.c`, but not as `a.c`: a file name alone proves too little.
            let tails = logged.match_indices('/').map(|(at, _)| &logged[at + 1..]).take(32);
            let tails = tails.filter(|tail| tail.contains('/') && is_absolute(logged));
            let mut paths = [logged].into_iter().chain(relative).chain(tails);
            paths.find_map(|path| read(checkout, &checkout.join(path), self.shelf))
        };
        self.files.entry(logged.to_owned()).or_insert_with(open).as_deref()
    }
}

fn read(checkout: &Path, path: &Path, shelf: &Shelf) -> Option<Arc<Source>> {
    // Checked before and after links are followed, so that no path outside is even looked up.
    let metadata = path.starts_with(checkout).then(|| fs::metadata(path).ok())??;
    let real = path
        .canonicalize()
        .ok()
        .filter(|_| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES)?;
    let inside = real.strip_prefix(checkout).ok()?.to_str()?.replace('\\', "/");
    let mut shelf = shelf.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(source) = shelf.get(&real) {
        return Some(Arc::clone(source));
    }
    let source = Source::new(inside, &String::from_utf8_lossy(&fs::read(&real).ok()?));
    Some(Arc::clone(shelf.entry(real).or_insert(source.into())))
}
