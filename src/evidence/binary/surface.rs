//! The functions that a binary offers to others, and those that it takes from them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget,
    SymbolKind,
};

use crate::knowledge::Globs;
use crate::names::{demangle, qualified_name};

/// How many calls deep a function is followed in search of a `free`.
const DEPTH: usize = 3;
/// The most that is read of one function.
const LONGEST: u64 = 16 << 10;

/// All names are qualified ones.
#[derive(Default)]
pub(crate) struct Surface {
    pub(crate) exports: BTreeMap<String, Vec<Range<u64>>>,
    pub(crate) imports: BTreeSet<String>,
    /// The variables that it exports, as a plug-in does its table of functions.
    pub(crate) variables: Vec<String>,
}

impl Surface {
    pub(crate) fn of(object: &object::File<'_>) -> Self {
        let mut surface = Self::default();
        for symbol in object.dynamic_symbols() {
            let name = || qualified_name(&demangle(symbol.name().unwrap_or_default()));
            if symbol.is_undefined() {
                surface.imports.insert(name());
            } else if symbol.kind() == SymbolKind::Text {
                let code = symbol.address()..symbol.address().saturating_add(symbol.size());
                surface.exports.entry(name()).or_default().push(code);
            } else if symbol.kind() == SymbolKind::Data && symbol.size() > 0 {
                surface.variables.push(name());
            }
        }
        surface
    }

    /// The exported function that starts at `address`.
    pub(crate) fn names_at(&self, address: u64) -> impl Iterator<Item = &str> {
        let exports = self.exports.iter();
        let there = exports.filter(move |(_, code)| code.iter().any(|it| it.start == address));
        there.map(|(name, _)| &**name)
    }
}

/// For each slot that the loader fills, the name of its symbol and the type of its relocation.
pub(crate) fn slots<'d>(object: &object::File<'d>) -> Vec<(u64, &'d str, object::RelocationFlags)> {
    let table = object.dynamic_symbol_table();
    let read = |(slot, relocation): (u64, object::Relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let name = table.as_ref()?.symbol_by_index(index).ok()?.name().ok()?;
        Some((slot, name, relocation.flags()))
    };
    object.dynamic_relocations().into_iter().flatten().filter_map(read).collect()
}

/// Finds the functions of an x86-64 library that can free memory.
pub(crate) struct Frees<'a, 'd> {
    object: &'a object::File<'d>,
    /// What the slots lead to: a function that frees, or else one of the library's own.
    slots: HashMap<u64, Option<u64>>,
    /// Where its functions start.
    starts: BTreeSet<u64>,
}

impl<'a, 'd> Frees<'a, 'd> {
    /// `deallocators` are the symbols that free. `None` for another processor.
    pub(crate) fn new(object: &'a object::File<'d>, deallocators: &Globs) -> Option<Self> {
        let defined =
            object.dynamic_symbols().chain(object.symbols()).filter(|it| it.is_definition());
        let addresses: HashMap<_, _> =
            defined.map(|it| (it.name().unwrap_or_default(), it.address())).collect();
        let starts = addresses.values().copied().chain(unwound(object)).collect();
        let leads_to = |(slot, name, _)| match deallocators.matches(name) {
            true => Some((slot, None)),
            false => Some((slot, Some(*addresses.get(name)?))),
        };
        let slots = slots(object).into_iter().filter_map(leads_to).collect();
        (object.architecture() == Architecture::X86_64).then_some(Self { object, slots, starts })
    }

    /// Any bytes that read as a call or a jump count, so it errs toward yes.
    pub(crate) fn can_free(&self, function: u64) -> bool {
        let (mut layer, mut seen) = (vec![function], HashSet::default());
        for _ in 0..DEPTH {
            let targets = layer.iter().flat_map(|&function| self.callees(function));
            let Some(targets) = targets.collect::<Option<Vec<_>>>() else { return true };
            layer = targets.into_iter().filter(|&it| seen.insert(it)).collect();
        }
        false
    }

    /// Whether it starts by reading its first argument as 32 bits, which a pointer is not.
    pub(crate) fn takes_int(&self, function: u64) -> bool {
        const PROLOGUE: u64 = 64;
        let next = self.starts.range(function.saturating_add(1)..).next();
        let code = self.code(function, next.map_or(PROLOGUE, |next| PROLOGUE.min(next - function)));
        let is_wide = |at: usize| at > 0 && code[at - 1] & 0xf8 == 0x48;
        let reads = |(at, pair): (usize, &[u8])| match *pair {
            // `movsxd` from `edi`.
            [0x63, operands] if operands & 0xc7 == 0xc7 => Some(true),
            // `mov` or `test` of that register, then `cmp` or `sub` of a constant, then `lea` from it.
            [0x89 | 0x85, operands] if operands & 0x38 == 0x38 => Some(!is_wide(at)),
            [0x81 | 0x83, 0xe7 | 0xef | 0xff] => Some(!is_wide(at)),
            [0x8d, operands] if operands & 0xc7 == 0x47 => Some(!is_wide(at)),
            _ => None,
        };
        code.windows(2).enumerate().find_map(reads).unwrap_or(false)
    }

    /// `None` stands for a deallocator.
    fn callees(&self, start: u64) -> Vec<Option<u64>> {
        let next = self.starts.range(start.saturating_add(1)..).next();
        let code = self.code(start, next.map_or(LONGEST, |next| LONGEST.min(next - start)));
        let callee = |at: usize| {
            let rest = &code[at..];
            let (length, is_direct) = match rest {
                [0xe8 | 0xe9, ..] => (5, true),
                [0x0f, 0x80..=0x8f, ..] => (6, true),
                [0xff, 0x15 | 0x25, ..] => (6, false),
                _ => return None,
            };
            let target = target_of(rest, length, start + at as u64)?;
            if !is_direct {
                return self.slots.get(&target).copied();
            }
            let is_outside = !(start..start + code.len() as u64).contains(&target);
            self.through_plt(target)
                .or((is_outside && !self.is_plt(target)).then_some(Some(target)))
        };
        (0..code.len()).filter_map(callee).collect()
    }

    fn is_plt(&self, address: u64) -> bool {
        let mut plts =
            self.object.sections().filter(|it| it.name().is_ok_and(|it| it.starts_with(".plt")));
        plts.any(|it| (it.address()..it.address() + it.size()).contains(&address))
    }

    /// An entry of a PLT jumps through its slot within its first few instructions.
    fn through_plt(&self, entry: u64) -> Option<Option<u64>> {
        let code = self.code(entry, 16);
        let jump = memchr::memmem::find(code, &[0xff, 0x25]).filter(|_| self.is_plt(entry))?;
        self.slots.get(&target_of(&code[jump..], 6, entry + jump as u64)?).copied()
    }

    fn code(&self, start: u64, length: u64) -> &'d [u8] {
        let mut sections =
            self.object.sections().filter(|it| it.kind() == object::SectionKind::Text);
        let rest = sections.find_map(|it| {
            let offset = start.checked_sub(it.address()).filter(|&offset| offset < it.size())?;
            it.data().ok()?.get(offset as usize..)
        });
        let rest = rest.unwrap_or_default();
        &rest[..rest.len().min(length as usize)]
    }
}

/// The functions in `.eh_frame_hdr`, which a stripped file keeps. Linkers write its table as pairs
/// of 32-bit distances, after a header of three words.
fn unwound(object: &object::File<'_>) -> Vec<u64> {
    let Some(section) = object.section_by_name(".eh_frame_hdr") else { return Vec::new() };
    let words = section.data().unwrap_or_default().as_chunks().0.iter().skip(3).step_by(2);
    words
        .map(|&word| section.address().wrapping_add_signed(i32::from_le_bytes(word).into()))
        .collect()
}

/// The address that an instruction of this `length` names by the distance in its last four bytes.
fn target_of(code: &[u8], length: usize, address: u64) -> Option<u64> {
    let distance = i32::from_le_bytes(*code.get(length - 4..)?.first_chunk()?);
    Some((address + length as u64).wrapping_add_signed(distance.into()))
}
