//! Finds a frame's source file in the checkout on this machine.
//!
//! A log can name any path, so only source files inside the checkout are ever opened.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::knowledge::Globs;
use crate::names::{file_name, is_absolute};
use crate::syntax::Source;

/// A larger file is generated, and its lines would not help.
pub(super) const MAX_FILE_BYTES: u64 = 4 << 20;

pub(super) struct Sources<'a> {
    checkout: &'a Path,
    names: &'a Globs,
    /// By the path in the log.
    files: HashMap<String, Option<Arc<Source>>>,
    shelf: &'a Shelf,
}

/// The files that were read for any log, by their real paths.
pub(super) type Shelf = Mutex<HashMap<PathBuf, Arc<Source>>>;

impl<'a> Sources<'a> {
    pub(super) fn new(checkout: &'a Path, names: &'a Globs, shelf: &'a Shelf) -> Self {
        Self { checkout, names, files: HashMap::default(), shelf }
    }

    /// The local copy of the normal path `logged`, which is `relative` to its own project.
    pub(super) fn find(&mut self, logged: &str, relative: Option<&str>) -> Option<&Arc<Source>> {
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
        self.files.entry(logged.to_owned()).or_insert_with(open).as_ref()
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
    let source = Source::new(inside, String::from_utf8_lossy(&fs::read(&real).ok()?).into_owned());
    Some(Arc::clone(shelf.entry(real).or_insert(source.into())))
}
