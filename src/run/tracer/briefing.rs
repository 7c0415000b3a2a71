//! Tells a traced process what it needs to know of a file.

use std::path::Path;

use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, RelocationFlags, elf};

use super::wire::{Briefing, Module, Span, side};
use crate::evidence::binary::file::Elf;
use crate::evidence::binary::surface;
use crate::model::Owner;

const PAGE: u64 = 4096;

/// A briefing for a file that is loaded at 0.
pub(super) struct Layout {
    briefing: Briefing,
    slots: Vec<u64>,
}

impl Layout {
    /// `file` is its number.
    pub(super) fn read(path: &Path, file: usize, owner: Owner) -> Option<Self> {
        let elf = Elf::open(path).ok()?;
        let object = elf.object().ok()?;
        let side = match owner {
            Owner::Project => side::PROJECT,
            Owner::Vendor => side::LIBRARY,
            _ => side::NEITHER,
        };
        let span = |start, size| Span { start, end: start + size };
        let segments = Vec::from_iter(
            object
                .segments()
                .map(|it| (span(it.address(), it.size()), it.permissions().writable())),
        );
        let whole = Span { start: segments.first()?.0.start, end: segments.last()?.0.end };
        // What lies between two segments may not be readable.
        let join = |upper: Span, lower: Span| {
            let touches = lower.end.next_multiple_of(PAGE) >= upper.start / PAGE * PAGE;
            if touches { Span { start: lower.start, ..upper } } else { upper }
        };
        let data = segments
            .iter()
            .rev()
            .filter(|(_, is_writable)| *is_writable)
            .map(|it| it.0)
            .reduce(join);
        let code = object.section_by_name(".text").map(|it| span(it.address(), it.size()));
        let (code, data) = (code.unwrap_or_default(), data.unwrap_or_default());
        let module = Module { file: file as u64, side, whole, code, data, ..Module::default() };

        let address = |name: &str| {
            let mut symbols = object.dynamic_symbols().chain(object.symbols());
            symbols
                .find(|it| it.name() == Ok(name) && it.is_definition())
                .map_or(0, |it| it.address())
        };
        let is_bound_at_once =
            |flags| flags == RelocationFlags::Elf { r_type: elf::R_X86_64_GLOB_DAT };
        let slots = if side == side::PROJECT { surface::slots(&object) } else { Vec::new() };
        let slots =
            Vec::from_iter(slots.into_iter().filter(|it| is_bound_at_once(it.2)).map(|it| it.0));
        let install_hooks = address("__sanitizer_install_malloc_and_free_hooks");
        let is_plain_lsan = install_hooks != 0 && address("__asan_init") == 0;
        let briefing = Briefing {
            module,
            install_hooks,
            realloc: if is_plain_lsan { address("realloc") } else { 0 },
            set_death_callback: address("__sanitizer_set_death_callback"),
            on_exit: if owner == Owner::System { address("on_exit") } else { 0 },
            slots: slots.len() as u64,
        };
        Some(Self { briefing, slots })
    }

    /// The briefing and the slots, for the file loaded at `base`.
    pub(super) fn at(&self, base: u64) -> (Briefing, impl Iterator<Item = u64>) {
        let Briefing { mut module, install_hooks, set_death_callback, on_exit, realloc, slots } =
            self.briefing;
        for span in [&mut module.whole, &mut module.code, &mut module.data] {
            *span = Span { start: base + span.start, end: base + span.end };
        }
        let [install_hooks, set_death_callback, on_exit, realloc] =
            [install_hooks, set_death_callback, on_exit, realloc]
                .map(|it| if it == 0 { 0 } else { base + it });
        let briefing = Briefing {
            module: Module { base, ..module },
            install_hooks,
            set_death_callback,
            on_exit,
            realloc,
            slots,
        };
        (briefing, self.slots.iter().map(move |slot| base + slot))
    }
}
