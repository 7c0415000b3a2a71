//! All that is noted in a process, behind one lock.

use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU64};

use crate::heap::Heap;
use crate::system::{GETPID, MMAP, SCHED_YIELD, system};
use crate::trampolines::{self, TRAMPOLINES};
use crate::wire::{Function, Module, outside, side};

const MODULES: usize = 2048;
const THREADS: usize = 4096;
const SLOTS: usize = 1 << 16;

static STATE: AtomicPtr<State> = AtomicPtr::new(null_mut());
/// The thread that holds the lock, and its process.
static HOLDER: AtomicU64 = AtomicU64::new(0);
static PROCESS: AtomicU64 = AtomicU64::new(0);
pub(crate) static GAPS: AtomicU64 = AtomicU64::new(0);

/// Zeroes are a valid and empty one. Only the pages that are used take memory.
pub(crate) struct State {
    pub(crate) heap: Heap,
    pub(crate) modules: List<Module, MODULES>,
    pub(crate) functions: List<Function, TRAMPOLINES>,
    /// The functions' numbers, hashed by their addresses.
    numbers: [u32; 2 * TRAMPOLINES],
    threads: [Thread; THREADS],
    /// Slots that are yet to be pointed at trampolines.
    pub(crate) slots: List<u64, SLOTS>,
    pub(crate) install_hooks: u64,
    pub(crate) set_death_callback: u64,
    pub(crate) on_exit: u64,
    /// The main thread, and an address above all its frames.
    pub(crate) main: (u64, u64),
    pub(crate) status: u64,
    /// The thread that has called `exit`, or 0.
    pub(crate) exiting: u64,
}

pub(crate) struct List<T, const N: usize> {
    length: usize,
    items: [T; N],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Thread {
    id: u64,
    pub(crate) call: Current,
    pub(crate) runs_program: bool,
    /// From a change in the loaded files until the program is next seen to act.
    pub(crate) is_loading: bool,
    /// What the last call left in `rdx`. The next seems to get it as its third argument.
    pub(crate) leftover: u64,
}

/// The innermost traced call of a thread.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Current {
    /// 0 for none, and in a callback.
    pub(crate) function: u32,
    /// Where its return address lies, and that address.
    pub(crate) frame: u64,
    pub(crate) site: u64,
}

impl Thread {
    /// As [`Block::born_in`](crate::wire::Block::born_in) has it.
    pub(crate) fn activity(&self) -> u64 {
        match self.call.function {
            0 if self.is_loading => outside::LOADER,
            0 if self.runs_program => outside::PROGRAM,
            0 => outside::THREAD,
            function => function.into(),
        }
    }
}

impl<T, const N: usize> List<T, N> {
    /// Gives its position.
    pub(crate) fn push(&mut self, item: T) -> Option<usize> {
        *self.items.get_mut(self.length).or_else(gap)? = item;
        self.length += 1;
        Some(self.length - 1)
    }

    pub(crate) fn pop(&mut self) -> Option<&T> {
        self.length = self.length.checked_sub(1)?;
        self.items.get(self.length)
    }
}

impl<T, const N: usize> core::ops::Deref for List<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.length]
    }
}

impl<T, const N: usize> core::ops::DerefMut for List<T, N> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.length]
    }
}

impl State {
    pub(crate) fn thread(&mut self) -> Option<&mut Thread> {
        let id = thread_id();
        let is_free = |at: &usize| [0, id].contains(&self.threads[*at].id);
        let at = probes(id, THREADS).find(is_free).or_else(gap)?;
        self.threads[at].id = id;
        Some(&mut self.threads[at])
    }

    pub(crate) fn module_at(&self, address: u64) -> Option<(usize, &Module)> {
        let mut modules = self.modules.iter().enumerate();
        modules.find(|(_, module)| module.whole.contains(address) && module.is_unloaded == 0)
    }

    /// The side whose code lies at `address`.
    pub(crate) fn code_at(&self, address: u64) -> u64 {
        let module = self.module_at(address).filter(|(_, module)| module.code.contains(address));
        module.map_or(side::NEITHER, |(_, module)| module.side)
    }

    /// The address through which calls of the function at `address` are traced.
    pub(crate) fn trampoline_to(&mut self, address: u64) -> Option<u64> {
        let module = self.module_at(address)?.0 as u64;
        let is_it = |it: &Function| (it.address, it.module) == (address, module);
        let fits = |number: u32| number == 0 || is_it(&self.functions[number as usize - 1]);
        let at = probes(address, self.numbers.len()).find(|&at| fits(self.numbers[at]))?;
        if self.numbers[at] == 0 {
            let function = Function { address, module, ..Function::default() };
            self.numbers[at] = self.functions.push(function)? as u32 + 1;
        }
        Some(trampolines::address_of(self.numbers[at]))
    }
}

/// The address of a function that has a trampoline. It needs no lock, since it never changes.
pub(crate) fn address_of(function: u32) -> u64 {
    // SAFETY: the function was noted before its trampoline was given out.
    unsafe { (*STATE.load(Acquire)).functions.items[function as usize - 1].address }
}

pub(crate) fn hash(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
}

fn probes(key: u64, size: usize) -> impl Iterator<Item = usize> {
    (0..size).map(move |step| (hash(key) + step) % size)
}

/// Counts something that went unnoted.
pub(crate) fn gap<T>() -> Option<T> {
    GAPS.fetch_add(1, Relaxed);
    None
}

/// The address of the thread's control block.
pub(crate) fn thread_id() -> u64 {
    let id;
    // SAFETY: the ABI keeps it there.
    unsafe { core::arch::asm!("mov {}, fs:0", out(reg) id, options(nostack, readonly)) };
    id
}

pub(crate) fn pid() -> u64 {
    // SAFETY: it takes no arguments.
    unsafe { system(GETPID, []) as u64 }
}

pub(crate) fn create() -> Option<()> {
    const READ_WRITE: usize = 3;
    const PRIVATE_ANONYMOUS_UNRESERVED: usize = 0x4022;
    let arguments = [0, size_of::<State>(), READ_WRITE, PRIVATE_ANONYMOUS_UNRESERVED, !0, 0];
    // SAFETY: the kernel picks the place.
    let address = unsafe { system(MMAP, arguments) };
    PROCESS.store(pid(), Relaxed);
    (address as isize > 0).then(|| STATE.store(address as *mut State, Release))
}

/// Does `work` under the lock. A signal handler that interrupts other work gets `None`.
pub(crate) fn with<T>(work: impl FnOnce(&mut State) -> Option<T>) -> Option<T> {
    let id = thread_id();
    while let Err(holder) = HOLDER.compare_exchange(0, id, Acquire, Relaxed) {
        if holder == id {
            return gap();
        }
        // In a fork, the holder may be a thread that was left behind.
        if PROCESS.swap(pid(), Relaxed) != pid() {
            gap::<()>();
            HOLDER.store(0, Relaxed);
        }
        // SAFETY: it takes no arguments.
        unsafe { system(SCHED_YIELD, []) };
    }
    // SAFETY: the mapping is never removed, and the lock is held.
    let result = unsafe { STATE.load(Acquire).as_mut() }.and_then(work);
    HOLDER.store(0, Release);
    result
}
