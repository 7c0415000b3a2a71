//! What the runners' markers say of a log's tests, beyond which report is whose.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

#[derive(Default)]
pub(crate) struct TestNotes {
    /// The runner of each test and case that may have printed a report.
    pub(crate) runners: HashMap<Arc<str>, String>,
    /// The folder in which each runner ran, unless it ran in several.
    pub(crate) folders: HashMap<String, Option<String>>,
    pub(crate) unclosed: Vec<Unclosed>,
}

/// The output of a test whose runner never said that it had ended. The log may be cut there, or may
/// go on with something else.
pub(crate) struct Unclosed {
    pub(crate) test: Arc<str>,
    /// From the line of its result.
    pub(crate) lines: Range<u64>,
    /// The lines on which its first reports start, each with the text just before it.
    pub(crate) preludes: Vec<(u64, Vec<u8>)>,
}

impl TestNotes {
    pub(super) fn note_runner(&mut self, test: &Arc<str>, runner: &str) {
        if !self.runners.contains_key(test) {
            self.runners.insert(Arc::clone(test), runner.to_owned());
        }
    }

    pub(super) fn note_folder(&mut self, runner: &str, folder: &str) {
        let known =
            self.folders.entry(runner.to_owned()).or_insert_with(|| Some(folder.to_owned()));
        known.take_if(|known| known != folder);
    }
}

impl Unclosed {
    const MAX_PRELUDES: usize = 16;
    const PRELUDE_BYTES: usize = 2048;

    pub(super) fn new(test: Arc<str>, line: u64) -> Self {
        Self { test, lines: line..u64::MAX, preludes: Vec::new() }
    }

    /// Notes that a report starts on `line`, after `text`.
    pub(super) fn note_report(&mut self, line: u64, text: &[u8]) {
        if self.preludes.len() < Self::MAX_PRELUDES {
            self.preludes
                .push((line, text[text.len().saturating_sub(Self::PRELUDE_BYTES)..].to_vec()));
        }
    }
}
