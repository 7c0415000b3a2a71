//! From events to findings.
//!
//! Each log is judged by itself, once it has been read to its end: `collect` counts its distinct
//! events, `conclude` has each one judged, and `group` folds the findings of any number of logs.

mod baseline;
mod collect;
mod conclude;
mod decide;
mod entry;
#[cfg(any(feature = "cli", test))]
mod examples;
mod fault;
mod group;
mod identity;
mod leaks;
mod owner;
mod project;
mod read;
mod reader;
mod source;
mod stack;
mod toolchain;

use crate::evidence::binary::Symbolizer;
use crate::input::Log;
use crate::knowledge::Rules;
use crate::model::event::Event;
use crate::model::{Input, Problem, Report};
use crate::names::normal_path;
use crate::scan::{Detail, Item, Scanner};
use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use self::baseline::ReportError;
use self::collect::{Collection, MAX_DISTINCT, MAX_FRAMES};

/// Reads logs and judges what they report. It can be shared between threads.
///
/// To show source lines it reads source files under the project's root, which is by default the
/// repository around the working folder. To resolve bare frames it reads binaries whose build id
/// matches the log's. It never runs anything.
pub struct Triage<'r> {
    rules: &'r Rules,
    scanner: Scanner<'r>,
    symbolizer: Symbolizer,
    root: Option<PathBuf>,
    checkout: OnceLock<Option<PathBuf>>,
}

impl<'r> Triage<'r> {
    /// A triage under `rules`.
    pub fn new(rules: &'r Rules) -> Self {
        let (symbolizer, root, checkout) = Default::default();
        Self { rules, scanner: Scanner::new(rules), symbolizer, root, checkout }
    }

    /// Says that the code under `root` is the project's, and that code elsewhere is not. For a
    /// log that has no path under `root`, it is only where the sources are read from.
    #[must_use]
    pub fn project_root(self, root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), checkout: OnceLock::new(), ..self }
    }

    /// Adds a folder in which to look for the binaries that bare frames name.
    #[must_use]
    pub fn binaries(mut self, folder: impl Into<PathBuf>) -> Self {
        self.symbolizer.folders.push(folder.into());
        self
    }

    /// Trusts the binaries at the paths in the log even without a build id: they have just run.
    #[cfg(feature = "cli")]
    pub(crate) fn just_ran(mut self) -> Self {
        self.symbolizer.trust_paths = true;
        self
    }

    /// The findings of one plain UTF-8 log. A read error becomes a problem of the report.
    pub(crate) fn read_text(&self, name: &str, text: &mut dyn Log) -> Report {
        let mut collection = Collection::default();
        let scanned =
            self.scanner.scan(name, text, Detail::Counting, &mut |event| collection.add(event));
        let full = collection.full_at.map(|line| {
            let limit = format!("{MAX_DISTINCT} distinct reports or {MAX_FRAMES} frames in them");
            Problem::error(name, format!("read only to line {line}: it has more than {limit}"))
        });
        let mut report = self.conclude(name, collection, &scanned.clues);
        report.inputs.push(Input { job: None, name: name.to_owned(), lines: scanned.lines });
        report.problems.extend(scanned.problems.into_iter().chain(full));
        Report::merge([report])
    }

    /// Hands over the events of one plain UTF-8 log as they are read.
    pub(crate) fn parse_text(
        &self,
        name: &str,
        text: &mut dyn Log,
        each: &mut dyn FnMut(Event),
    ) -> Vec<Problem> {
        let mut each = |event: Item<'_>| {
            each(event.into_event());
            ControlFlow::Continue(())
        };
        self.scanner.scan(name, text, Detail::Exact, &mut each).problems
    }

    /// The folder from which source lines are read.
    fn checkout(&self) -> Option<&Path> {
        let find = || match &self.root {
            Some(root) => root.canonicalize().ok(),
            None => source::discover_checkout(),
        };
        self.checkout.get_or_init(find).as_deref()
    }

    /// The ways in which a log may spell the root that the user gave.
    fn root_spellings(&self) -> Vec<String> {
        let Some(root) = &self.root else { return Vec::new() };
        let spellings =
            [Some(root.clone()), std::path::absolute(root).ok(), root.canonicalize().ok()];
        let spellings =
            spellings.into_iter().flatten().map(|path| normal_path(&path.to_string_lossy()));
        spellings.filter(|path| crate::names::is_absolute(path)).collect()
    }
}

impl fmt::Debug for Triage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Triage").field("root", &self.root).finish_non_exhaustive()
    }
}
