//! Which sanitizers' checks are really in a program or a library.
//!
//! A runtime alone shows only that the link had the flag, and clang's ASan runtime holds UBSan's
//! whether that was asked for or not. So this looks for the calls that instrumented code makes.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem;
use object::{Architecture, Object, ObjectSection, ObjectSymbol, SectionKind};

use super::file::{self, OpenError};
use crate::knowledge::{RUNTIMES, Sanitizer};
use crate::model::Tool;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Checks {
    /// The sanitizers whose runtime it has or needs.
    pub(crate) runtimes: BTreeSet<Tool>,
    /// Those that its own code was compiled for.
    pub(crate) compiled: BTreeSet<Tool>,
    /// True when each of UBSan's checks in it stops the program.
    pub(crate) ubsan_halts: bool,
    /// The switches that options compiled into it turn off.
    pub(crate) switched_off: BTreeSet<&'static str>,
}

impl Checks {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, OpenError> {
        let object = file::parse(bytes)?;
        let mut symbols = Symbols::of(&object);
        if !symbols.defined.is_empty() {
            symbols.add_direct_calls(&object);
        }
        let all = || RUNTIMES.sanitizers.iter();
        let is_linked = |sanitizer: &&Sanitizer| {
            symbols.markers.contains(&sanitizer.tool)
                || sanitizer.libraries.iter().any(|name| holds(&object, ".dynstr", name))
        };
        let calls = |wanted: &dyn Fn(&str) -> bool| symbols.called.iter().any(|name| wanted(name));
        let is_compiled = |sanitizer: &&Sanitizer| {
            let constructor = sanitizer.constructor.as_ref();
            calls(&|name| sanitizer.calls.matches(name))
                || is_linked(sanitizer)
                    && constructor.is_some_and(|it| holds(&object, ".strtab", it))
        };
        let runtimes: BTreeSet<_> = all().filter(is_linked).flat_map(Sanitizer::tools).collect();
        let mut compiled: BTreeSet<_> = all().filter(is_compiled).map(|it| it.tool).collect();

        // UBSan finds nothing to check in a program such as `int main() { return run(); }`.
        if runtimes.contains(&Tool::Ubsan) && !compiled.contains(&Tool::Ubsan) {
            let is_trivial =
                compiled.contains(&Tool::Asan) && !calls(&|it| RUNTIMES.access_checks.matches(it));
            compiled.extend((is_trivial || records_ubsan(&object)).then_some(Tool::Ubsan));
        }
        let recovers = |name: &str| {
            RUNTIMES.of_tool(Tool::Ubsan).is_some_and(|ubsan| ubsan.calls.matches(name))
                && !RUNTIMES.fatal_handlers.matches(name)
                && !RUNTIMES.always_fatal.matches(name)
        };
        let switches = all().flat_map(|it| &it.switches).filter(|_| symbols.has_default_options);
        let is_off = |switch: &&String| {
            ["0", "false"].iter().any(|off| holds(&object, ".rodata", &format!("{switch}={off}")))
        };
        let switched_off = switches.filter(is_off).map(String::as_str).collect();
        Ok(Self { runtimes, compiled, ubsan_halts: !calls(&recovers), switched_off })
    }
}

/// The sanitizers' symbols in one file.
#[derive(Default)]
struct Symbols<'data> {
    called: BTreeSet<&'data str>,
    /// The functions of a runtime that is linked in, by their address.
    defined: BTreeMap<u64, &'data str>,
    markers: BTreeSet<Tool>,
    /// True when the program defines `__asan_default_options` or its kin itself.
    has_default_options: bool,
}

impl<'data> Symbols<'data> {
    fn of(object: &object::File<'data>) -> Self {
        let mut symbols = Self::default();
        object.dynamic_symbols().for_each(|symbol| symbols.add(&symbol));
        // GCC's static runtimes are not exported.
        if symbols.called.is_empty() && symbols.defined.is_empty() {
            object
                .symbols()
                .filter(ObjectSymbol::is_definition)
                .for_each(|symbol| symbols.add(&symbol));
        }
        symbols
    }

    fn add(&mut self, symbol: &object::Symbol<'data, '_>) {
        let name = symbol.name_bytes().ok().filter(|name| name.starts_with(b"__"));
        let name = name.and_then(|name| str::from_utf8(name).ok()).unwrap_or_default();
        let Some(sanitizer) = RUNTIMES.owner_of_symbol(name) else { return };
        if symbol.is_undefined() {
            self.called.extend((!symbol.is_weak()).then_some(name));
        } else if name.ends_with("_default_options") {
            self.has_default_options |= !symbol.is_weak();
        } else {
            self.markers.extend((name == sanitizer.marker).then_some(sanitizer.tool));
            if sanitizer.calls.matches(name) || RUNTIMES.access_checks.matches(name) {
                self.defined.insert(symbol.address(), name);
            }
        }
    }

    /// Any bytes that read as a call of one of those functions count, without disassembly: four
    /// bytes do not hit such an address by chance.
    fn add_direct_calls(&mut self, object: &object::File<'_>) {
        let (first, last) = (self.defined.keys().next(), self.defined.keys().next_back());
        let Some(range) = first.zip(last).map(|(&first, &last)| first..=last) else { return };
        for section in object.sections().filter(|it| it.kind() == SectionKind::Text) {
            let (code, start) = (section.data().unwrap_or_default(), section.address());
            let mut called = |at: usize, distance: i32| {
                let target = (start + at as u64).wrapping_add_signed(distance.into());
                self.called
                    .extend(range.contains(&target).then(|| self.defined.get(&target)).flatten());
            };
            if object.architecture() == Architecture::Aarch64 {
                // `bl`, with the distance in words in its low 26 bits.
                let words = code.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word));
                let calls = words.enumerate().filter(|&(_, word)| word as u32 >> 26 == 0b10_0101);
                calls.for_each(|(index, word)| called(4 * index, word << 6 >> 4));
            } else {
                // x86's `call`, with the distance from the next instruction.
                for at in memchr::memchr_iter(0xe8, code) {
                    let distance = code[at + 1..].first_chunk().map(|&it| i32::from_le_bytes(it));
                    distance.into_iter().for_each(|distance| called(at + 5, distance));
                }
            }
        }
    }
}

pub(super) fn holds(object: &object::File<'_>, section: &str, text: &str) -> bool {
    let bytes = object.section_by_name(section).and_then(|section| section.data().ok());
    bytes.is_some_and(|bytes| memmem::find(bytes, text.as_bytes()).is_some())
}

/// Whether the debug information has UBSan among the compiler's flags, as GCC's records them.
fn records_ubsan(object: &object::File<'_>) -> bool {
    let strings = object.section_by_name(".debug_str").and_then(|it| it.uncompressed_data().ok());
    let strings = strings.unwrap_or_default();
    memmem::find_iter(&strings, b" -fsanitize=").any(|at| {
        let list = strings[at + 1..].split(|&byte| byte == b' ' || byte == 0).next();
        list.is_some_and(|list| memmem::find(list, b"undefined").is_some())
    })
}
