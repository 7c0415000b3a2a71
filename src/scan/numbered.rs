//! The running tests whose lines carry their number, as under `ctest -V`.
//!
//! Nearly all of them pass without a report, so a name is only copied into a buffer that is used again.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::prefix::Stream;
use crate::parse::text;

#[derive(Default)]
pub(super) struct NumberedTests {
    /// The name of each in valid UTF-8, by the stream key of its lines.
    running: HashMap<u64, Vec<u8>>,
    /// The buffers of those that have ended, the latest last.
    spare: Vec<Vec<u8>>,
    /// The tests that have printed a report under their number.
    reported: HashSet<Vec<u8>>,
}

impl NumberedTests {
    pub(super) fn start(&mut self, key: u64, name: &[u8]) {
        let mut own = self.spare.pop().unwrap_or_default();
        if name.is_ascii() {
            name.clone_into(&mut own)
        } else {
            own = text(name).into()
        }
        if !self.reported.is_empty() {
            self.reported.remove(&own);
        }
        self.running.insert(key, own);
    }

    /// Ends a test, and gives its full name. ctest cuts a long `name` short beside its result.
    pub(super) fn end<'a>(&'a mut self, key: u64, name: &'a [u8]) -> &'a [u8] {
        let Some(full) = self.running.remove(&key) else { return name };
        self.spare.push(full);
        self.spare.last().filter(|full| full.starts_with(name)).map_or(name, Vec::as_slice)
    }

    #[inline]
    pub(super) fn is_running(&self, key: u64) -> bool {
        self.running.contains_key(&key)
    }

    /// The test that `stream` runs inside. It also notes that the test has printed a report.
    pub(super) fn reporting_on(&mut self, stream: &Stream) -> Option<Arc<str>> {
        let name = stream.prefixed_keys().find_map(|key| self.running.get(&key))?;
        self.reported.insert(name.clone());
        Some(text(name).into())
    }

    /// Whether `test` has printed a report under its number since it last started.
    pub(super) fn has_reported(&self, test: &str) -> bool {
        self.reported.contains(test.as_bytes())
    }
}
