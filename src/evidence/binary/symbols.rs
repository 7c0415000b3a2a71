//! The functions that a symbol table lists.

use std::ops::Range;

use object::{Object, ObjectSymbol, SymbolKind};

/// Functions by address.
#[derive(Default)]
pub(super) struct Symbols<'a>(Vec<(Range<u64>, &'a str)>);

impl<'a> Symbols<'a> {
    /// The full table of `object`, or the dynamic one if it is stripped.
    pub(super) fn of(object: &object::File<'a>) -> Self {
        let stripped = object.symbols().next().is_none();
        let table = if stripped { object.dynamic_symbols() } else { object.symbols() };
        // A symbol without a size could only be a guess at what follows it.
        let mut functions: Vec<_> = table
            .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0)
            .filter(|symbol| !symbol.is_undefined())
            .filter_map(|symbol| {
                let end = symbol.address().checked_add(symbol.size())?;
                Some((symbol.address()..end, symbol.name().ok()?))
            })
            .collect();
        functions.sort_by_key(|(range, _)| (range.start, range.end));
        Self(functions)
    }

    /// The names of the function that holds `address`. Of several aliases, the first is the one
    /// that llvm-symbolizer picks.
    pub(super) fn names(&self, address: u64) -> impl Iterator<Item = &'a str> {
        let before = &self.0[..self.0.partition_point(|(range, _)| range.start <= address)];
        before.iter().rev().take_while(move |(range, _)| range.contains(&address)).map(|f| f.1)
    }
}
