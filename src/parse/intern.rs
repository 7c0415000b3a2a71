//! Shares repeated text, so that each distinct frame is parsed and stored once.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;

use super::atoms::text;
use super::line::FrameStyle;
use super::{dialect, frame};
use crate::model::Symbol;

/// The frames and labels seen so far.
#[derive(Default)]
pub(crate) struct Interner {
    frames: [Cache<[u8], Symbol>; FrameStyle::COUNT],
    sites: Cache<[u8], Symbol>,
    /// The frames that were joined from two lines, and so have no one text.
    joined: Cache<Symbol, Symbol>,
    labels: Cache<[u8], str>,
}

impl Interner {
    pub(super) fn frame(&mut self, style: FrameStyle, text: &[u8]) -> Arc<Symbol> {
        self.frames[style as usize].get(text, || dialect::symbol(style, text).into())
    }

    pub(super) fn site(&mut self, text: &[u8]) -> Arc<Symbol> {
        self.sites.get(text, || frame::site(text).into())
    }

    /// `symbol` with this module.
    pub(super) fn in_module(&mut self, symbol: &Symbol, module: &[u8]) -> Arc<Symbol> {
        let symbol = Symbol { module: Some(text(module)), ..symbol.clone() };
        self.joined.get(&symbol, || symbol.clone().into())
    }

    pub(super) fn label(&mut self, text: &[u8]) -> Arc<str> {
        self.labels.get(text, || String::from_utf8_lossy(text).into())
    }
}

/// The value that was made for each key. It forgets those that nothing else holds.
struct Cache<K: ToOwned + ?Sized, V: ?Sized> {
    values: HashMap<K::Owned, Arc<V>>,
    /// The size of the keys that were added since the last sweep.
    added_bytes: usize,
}

impl<K: ToOwned + ?Sized, V: ?Sized> Default for Cache<K, V> {
    fn default() -> Self {
        Self { values: HashMap::default(), added_bytes: 0 }
    }
}

impl<K: ToOwned<Owned: Hash + Eq> + Hash + Eq + ?Sized, V: ?Sized> Cache<K, V> {
    const SWEEP_BYTES: usize = 1 << 20;

    fn get(&mut self, key: &K, make: impl FnOnce() -> Arc<V>) -> Arc<V> {
        if let Some(value) = self.values.get(key) {
            return Arc::clone(value);
        }
        self.added_bytes += size_of_val(key);
        // A larger cache is swept less often, so that all sweeps together take linear time.
        if self.added_bytes > Self::SWEEP_BYTES + 32 * self.values.len() {
            self.values.retain(|_, value| Arc::strong_count(value) > 1);
            self.added_bytes = 0;
        }
        let value = make();
        self.values.insert(key.to_owned(), Arc::clone(&value));
        value
    }
}
