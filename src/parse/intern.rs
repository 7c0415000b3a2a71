//! Shares repeated text, so that each distinct frame is parsed and classified once.

use std::sync::Arc;

use foldhash::HashMap;

use super::frame::{self, Style};
use crate::model::Symbol;

/// The frames and labels seen so far.
#[derive(Default)]
pub(crate) struct Interner {
    frames: [Table<Symbol>; Style::COUNT],
    sites: Table<Symbol>,
    labels: Table<str>,
}

impl Interner {
    pub(super) fn frame(&mut self, style: Style, text: &[u8]) -> Arc<Symbol> {
        self.frames[style as usize].get(text, |text| Arc::new(style.symbol(text)))
    }

    pub(super) fn site(&mut self, text: &[u8]) -> Arc<Symbol> {
        self.sites.get(text, |text| Arc::new(frame::site(text)))
    }

    /// `symbol` with this module.
    pub(super) fn in_module(&mut self, symbol: &Symbol, module: &[u8]) -> Arc<Symbol> {
        let symbol = Symbol { module: Some(super::text(module)), ..symbol.clone() };
        self.sites.get(format!("{symbol:?}").as_bytes(), |_| Arc::new(symbol))
    }

    pub(super) fn label(&mut self, text: &[u8]) -> Arc<str> {
        self.labels.get(text, |text| text.into())
    }
}

struct Table<T: ?Sized> {
    values: HashMap<Box<[u8]>, Arc<T>>,
    bytes: usize,
}

impl<T: ?Sized> Default for Table<T> {
    fn default() -> Self {
        Self { values: HashMap::default(), bytes: 0 }
    }
}

impl<T: ?Sized> Table<T> {
    /// Past this much text, what nothing else holds is forgotten. That costs only time.
    const SWEEP_BYTES: usize = 1 << 20;

    fn get(&mut self, text: &[u8], parse: impl FnOnce(&str) -> Arc<T>) -> Arc<T> {
        if let Some(value) = self.values.get(text) {
            return Arc::clone(value);
        }
        self.bytes += text.len();
        // The table's size is part of the bound so that sweeping stays linear.
        if self.bytes > Self::SWEEP_BYTES + 32 * self.values.len() {
            self.values.retain(|_, value| Arc::strong_count(value) > 1);
            self.bytes = 0;
        }
        let value = parse(&String::from_utf8_lossy(text));
        self.values.insert(text.into(), Arc::clone(&value));
        value
    }
}
