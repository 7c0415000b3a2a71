//! What glibc's loader calls, as `rtld-audit(7)` describes.

use core::ffi::{c_char, c_uint};
use core::sync::atomic::Ordering::Relaxed;

use crate::memory::{PAGE, words};
use crate::state::{self, State};
use crate::system::{LinkMap, MMAP, system};
use crate::wire::{Mark, Way, side};
use crate::{hooks, link};

const LA_FLG_BINDTO_AND_FROM: c_uint = 3;
const LA_ACT_CONSISTENT: c_uint = 0;
const STT_FUNC: u8 = 2;
const STT_GNU_IFUNC: u8 = 10;
/// A module that is being unloaded, or that only seems so because the process ends.
const CLOSING: u64 = 2;
/// The cookie of a file that is not traced.
const UNKNOWN: usize = usize::MAX;

/// An `Elf64_Sym`.
#[repr(C)]
pub struct Symbol {
    name: u32,
    info: u8,
    other: u8,
    section: u16,
    value: u64,
}

#[unsafe(no_mangle)]
pub extern "C" fn la_version(version: c_uint) -> c_uint {
    state::create().map_or(0, |()| version)
}

/// glibc gives a constructor the arguments, which lie above every frame of the main thread.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn(usize, u64) = {
    extern "C" fn keep(_count: usize, arguments: u64) {
        // SAFETY: no thread runs yet.
        unsafe { STACK_TOP = arguments };
    }
    keep
};
static mut STACK_TOP: u64 = 0;

/// # Safety
///
/// `file` is the loader's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn la_objopen(file: &LinkMap, _space: isize, cookie: &mut usize) -> c_uint {
    let position = state::with(|state| {
        if state.modules.is_empty() {
            // SAFETY: it was written before any thread ran.
            state.main = (state::thread_id(), unsafe { STACK_TOP });
        }
        state.thread()?.is_loading = true;
        // SAFETY: the caller answers for it.
        let briefing =
            link::ask(file.base as u64, unsafe { file.name() }, |it| _ = state.slots.push(it))?;
        for (known, new) in [
            (&mut state.install_hooks, briefing.install_hooks),
            (&mut state.set_death_callback, briefing.set_death_callback),
            (&mut state.on_exit, briefing.on_exit),
        ] {
            *known = if *known == 0 { new } else { *known };
        }
        hooks::REALLOC.fetch_max(briefing.realloc, Relaxed);
        state.modules.push(briefing.module)
    });
    *cookie = position.unwrap_or(UNKNOWN);
    position.map_or(0, |_| LA_FLG_BINDTO_AND_FROM)
}

#[unsafe(no_mangle)]
pub extern "C" fn la_activity(_cookie: usize, activity: c_uint) {
    if activity == LA_ACT_CONSISTENT {
        state::with(|state| {
            state.reserve_unloaded();
            state.hook_runtime()
        });
    }
}

/// The constructors have run, and `main` is next.
#[unsafe(no_mangle)]
pub extern "C" fn la_preinit(_cookie: usize) {
    let on_exit = state::with(|state| {
        state.bind_slots();
        let thread = state.thread()?;
        (thread.runs_program, thread.is_loading) = (true, false);
        Some(state.on_exit)
    });
    hooks::hook_exit(on_exit.unwrap_or(0));
}

/// Binds a function, for a PLT or for `dlsym`.
#[unsafe(no_mangle)]
pub extern "C" fn la_symbind64(
    symbol: &Symbol,
    _index: c_uint,
    &from: &usize,
    &to: &usize,
    flags: &mut c_uint,
    _name: *const c_char,
) -> u64 {
    const LA_SYMB_DLSYM: c_uint = 8;
    let trampoline = state::with(|state| {
        if symbol.value == hooks::REALLOC.load(Relaxed) && *flags & LA_SYMB_DLSYM == 0 {
            return Some(hooks::realloc as *const () as u64);
        }
        let sides = [state.modules.get(from)?.side, state.modules.get(to)?.side];
        if *flags & LA_SYMB_DLSYM != 0 && sides[0] == side::PROJECT {
            state.bind_slots();
            state.thread()?.is_loading = false;
        }
        (sides == [side::PROJECT, side::LIBRARY]).then_some(())?;
        if matches!(symbol.info & 0xf, STT_FUNC | STT_GNU_IFUNC) {
            return state.trampoline_to(symbol.value);
        }
        (*flags & LA_SYMB_DLSYM != 0).then(|| state.bind_table(symbol.value));
        None
    });
    trampoline.unwrap_or(symbol.value)
}

/// The file's destructors have run. At exit it stays mapped, and LeakSanitizer still searches it.
#[unsafe(no_mangle)]
pub extern "C" fn la_objclose(&position: &usize) -> c_uint {
    state::with(|state| {
        let module = state.modules.get_mut(position).filter(|it| it.side != side::NEITHER)?;
        module.is_unloaded = CLOSING;
        let (data, mark) = (module.data, Mark { way: Way::Unloaded, function: 0, position: 0 });
        // SAFETY: the file is still mapped.
        unsafe { words(data.start, data.end) }.for_each(|word| _ = state.heap.mark(word, mark, 0));
        Some(())
    });
    0
}

impl State {
    /// Keeps other files out of the addresses of those that are gone, so that old stacks can be read.
    fn reserve_unloaded(&mut self) {
        const UNRESERVED_UNLESS_TAKEN: usize = 0x10_4022;
        for module in self.modules.iter_mut().filter(|it| it.is_unloaded == CLOSING) {
            let start = (module.whole.start / PAGE * PAGE) as usize;
            let length = module.whole.end as usize - start;
            // SAFETY: it replaces no mapping.
            let address =
                unsafe { system(MMAP, [start, length, 0, UNRESERVED_UNLESS_TAKEN, !0, 0]) };
            module.is_unloaded = u64::from(address == start);
        }
    }
}
