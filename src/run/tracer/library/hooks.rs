//! What the sanitizer's runtime and the C library call back.

use core::ffi::c_int;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use crate::memory::words;
use crate::state::{self, State};
use crate::wire::{Block, LONGEST_CONTENT, Mark, Way, outside, size_bit};

/// The address of the function for which [`realloc`] stands in.
pub(crate) static REALLOC: AtomicU64 = AtomicU64::new(0);

impl State {
    /// Both functions only store their arguments, so the runtime need not have started.
    pub(crate) fn hook_runtime(&mut self) -> Option<()> {
        type Install = extern "C" fn(extern "C" fn(u64, u64), extern "C" fn(u64)) -> c_int;
        type Set = extern "C" fn(extern "C" fn());
        let addresses =
            [&mut self.install_hooks, &mut self.set_death_callback].map(core::mem::take);
        // SAFETY: they are the addresses of the functions that have these types, or else 0.
        let (install, set) = unsafe {
            use core::mem::transmute;
            (
                transmute::<u64, Option<Install>>(addresses[0])?,
                transmute::<u64, Option<Set>>(addresses[1])?,
            )
        };
        set(died);
        (install(allocated, freed) != 0).then_some(()).or_else(state::gap)
    }
}

/// It may allocate, so the lock must not be held.
pub(crate) fn hook_exit(on_exit: u64) {
    type OnExit = extern "C" fn(extern "C" fn(c_int), usize) -> c_int;
    // SAFETY: it is the address of the function that has this type, or else 0.
    if let Some(on_exit) = unsafe { core::mem::transmute::<u64, Option<OnExit>>(on_exit) } {
        on_exit(exits, 0);
    }
}

extern "C" fn allocated(address: u64, size: u64) {
    state::with(|state| {
        let thread = *state.thread()?;
        let (born_in, born_at) = (thread.activity(), thread.call.site);
        // A block that was freed unseen must not lend its marks to the next at its address.
        state.heap.remove(address);
        state.heap.add(Block { address, size, born_in, born_at, ..Block::default() })
    });
}

/// Notes what the block still points to.
extern "C" fn freed(address: u64) {
    state::with(|state| {
        // A thread that runs on may free a block that has been reported, and sanlog will ask for it.
        [0, state::thread_id()].contains(&state.exiting).then_some(())?;
        let (holder, thread) = (state.heap.remove(address)?, *state.thread()?);
        let maker =
            (holder.born_in as usize).checked_sub(1).and_then(|at| state.functions.get_mut(at));
        if let Some(maker) =
            maker.filter(|_| ![0, holder.born_in].contains(&thread.call.function.into()))
        {
            maker.freed_sizes |= size_bit(holder.size);
        }
        let is_handed = |it: Mark| matches!(it.way, Way::Returned | Way::Stored);
        let way = if holder.born_in == outside::PROGRAM {
            Way::DroppedFromOwn
        } else if holder.marks.into_iter().filter_map(Mark::of).any(is_handed) {
            Way::DroppedFromHanded
        } else {
            Way::DroppedFromPrivate
        };
        let mark = Mark { way, function: thread.call.function, position: 0 };
        // SAFETY: the runtime calls this before it frees the block.
        for word in unsafe { words(address, address + holder.size.min(LONGEST_CONTENT)) } {
            state.heap.mark(word, mark, 0);
        }
        Some(())
    });
}

extern "C" fn exits(status: c_int) {
    state::with(|state| {
        (state.status, state.exiting) = (u64::from(status as u8), state::thread_id());
        Some(())
    });
    // What these hooks left on the stack must not keep a block alive.
    core::hint::black_box(&mut [0_u64; 2048]);
}

/// The runtime ends a process that has leaks, once it has reported them.
extern "C" fn died() {
    state::with(crate::link::report);
}

/// Stands in for a `realloc` that does not call the hooks.
pub(crate) extern "C" fn realloc(old: u64, size: u64) -> u64 {
    let (real, block) = (REALLOC.load(Relaxed), state::with(|state| state.heap.remove(old)));
    // SAFETY: it is the runtime's own.
    let new =
        unsafe { core::mem::transmute::<u64, extern "C" fn(u64, u64) -> u64>(real) }(old, size);
    match block {
        Some(block) if new == 0 && size > 0 => drop(state::with(|state| state.heap.add(block))),
        _ if new != 0 => allocated(new, size),
        _ => {}
    }
    new
}
