//! A value for each stream of a log.

use foldhash::HashMap;

/// By the streams' keys. The unprefixed stream, which all the others run inside, needs no look-up.
#[derive(Default)]
pub(super) struct ByStream<T> {
    unprefixed: T,
    prefixed: HashMap<u64, T>,
}

impl<T: Default> ByStream<T> {
    #[inline]
    pub(super) fn get(&self, key: u64) -> Option<&T> {
        if key == 0 { Some(&self.unprefixed) } else { self.prefixed.get(&key) }
    }

    pub(super) fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        if key == 0 { Some(&mut self.unprefixed) } else { self.prefixed.get_mut(&key) }
    }

    #[inline]
    pub(super) fn or_default(&mut self, key: u64) -> &mut T {
        if key == 0 { &mut self.unprefixed } else { self.prefixed.entry(key).or_default() }
    }

    pub(super) fn into_values(self) -> impl Iterator<Item = T> {
        self.prefixed.into_values().chain([self.unprefixed])
    }
}
