//! One opened binary: what its symbol tables and debug information say of an offset.

use std::cell::RefCell;
use std::path::PathBuf;

use foldhash::HashMap;

use super::dwarf::{Dwarf, DwarfError, Parts, Store};
use super::file::{self, Elf};
use super::locate::Catalog;
use super::symbols::Symbols;
use crate::model::Symbol;
use crate::names::{base_name, demangle};

/// The most DWARF of a system library that is read unasked. Distributions compress it, so that
/// all of it must be unpacked for the first frame, and such frames are never a finding's location.
const QUICK_DWARF: u64 = 1 << 20;

/// Why a frame of an opened binary gets less than a function, a file and a line.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Gap {
    #[error("it has no debug information; build with -g, or give its debug file with --binaries")]
    NoDebugInfo,
    #[error("no debug information covers them; build that code with -g")]
    NotCovered,
    #[error("its debug information is damaged ({0})")]
    Damaged(String),
    #[error("{} is missing or from another build; give it with --binaries", .0.display())]
    MissingPart(PathBuf),
    #[error("the binary has another function than `{0}` there, so it is another build")]
    OtherFunction(String),
}

struct Tables<'a> {
    exported: Symbols<'a>,
    /// Those of the separate debug file.
    hidden: Symbols<'a>,
    dwarf: Result<Dwarf<'a>, Gap>,
    /// By mangled name. The same few functions are inlined everywhere.
    demangled: RefCell<HashMap<String, String>>,
}

self_cell::self_cell! {
    pub(super) struct Module {
        owner: Store,
        #[not_covariant]
        dependent: Tables,
    }
}

impl Module {
    /// Unless `thorough`, a large system library gives only names.
    pub(super) fn open(binary: Elf, catalog: &Catalog, thorough: bool) -> Self {
        Self::new(Store::default(), |store| {
            let binary = store.keep(binary);
            let separate = (binary.dwarf_size == 0).then(|| catalog.debug_file(binary)).flatten();
            let separate = separate.map(|elf| store.keep(elf));
            let debug = separate.unwrap_or(binary);
            let dwarf = if debug.dwarf_size == 0 {
                Err(Gap::NoDebugInfo)
            } else if !thorough && debug.dwarf_size > QUICK_DWARF && file::is_system(&binary.path) {
                Err(Gap::NotCovered)
            } else {
                Dwarf::load(store, binary, debug, catalog).map_err(damaged)
            };
            let hidden = separate.map(symbols).unwrap_or_default();
            Tables { exported: symbols(binary), hidden, dwarf, demangled: RefCell::default() }
        })
    }

    /// The calls at `offset`, innermost first, and why they fall short if they do.
    pub(super) fn calls(&self, offset: u64, catalog: &Catalog) -> (Vec<Symbol>, Option<Gap>) {
        self.with_dependent(|store, tables| {
            let (mut calls, gap) = match &tables.dwarf {
                Ok(dwarf) => described(dwarf, offset, Parts { store, catalog }),
                Err(gap) => (Vec::new(), Some(gap.clone())),
            };
            // The symbol table names the outermost call best: GCC's DWARF has neither the scope
            // nor the parameters of a local function.
            let mut outermost = calls.pop().unwrap_or_default();
            outermost.function = (tables.exported.names(offset).next().map(str::to_owned))
                .or(outermost.function)
                .or_else(|| tables.hidden.names(offset).next().map(str::to_owned));
            calls.push(outermost);
            calls.retain(|call| call.function.is_some() || call.file.is_some());
            let mut demangled = tables.demangled.borrow_mut();
            for name in calls.iter_mut().filter_map(|call| call.function.as_mut()) {
                let known = demangled.entry(std::mem::take(name));
                name.clone_from(known.or_insert_with_key(|mangled| demangle(mangled)));
            }
            (calls, gap)
        })
    }

    /// Whether the symbol table shows that `printed` is not the function at `offset`.
    pub(super) fn contradicts(&self, offset: u64, printed: &str) -> bool {
        self.with_dependent(|_, tables| {
            let names = tables.exported.names(offset).chain(tables.hidden.names(offset));
            let mut names = names.map(|name| base_name(&demangle(name))).peekable();
            // The runtimes print their interceptors without the prefix.
            let printed = base_name(printed);
            names.peek().is_some() && !names.any(|name| name.ends_with(&printed))
        })
    }
}

fn described<'a>(
    dwarf: &Dwarf<'a>,
    offset: u64,
    parts: Parts<'a, '_>,
) -> (Vec<Symbol>, Option<Gap>) {
    let calls = dwarf.calls(offset, parts);
    let missing = dwarf.missing_part.take().map(Gap::MissingPart);
    match calls {
        Ok(calls) if calls.iter().any(|call| call.file.is_some()) => (calls, missing),
        Ok(calls) => (calls, missing.or(Some(Gap::NotCovered))),
        Err(error) => (Vec::new(), Some(damaged(error.into()))),
    }
}

fn symbols(elf: &Elf) -> Symbols<'_> {
    elf.object().map(|object| Symbols::of(&object)).unwrap_or_default()
}

fn damaged(error: DwarfError) -> Gap {
    Gap::Damaged(error.to_string())
}
