//! Reads the memory that a word may point to, which need not be a pointer at all.

use crate::state::{State, pid, thread_id};
use crate::system::{PROCESS_VM_READV, system};
use crate::wire::{Span, outside, side};

pub(crate) const PAGE: u64 = 4096;
pub(crate) const WORD: u64 = 8;
/// The addresses that a program's memory can have.
const USER_SPACE: Span = Span { start: 1 << 16, end: 1 << 47 };
const LARGEST_STACK: u64 = 1 << 28;

/// What an address points to.
#[derive(Clone, Copy)]
pub(crate) enum Region {
    /// The program's stack, variables or heap, which can be read up to this address.
    Program(u64),
    /// Memory that neither the heap nor a module accounts for. It may not be there.
    Unknown,
    /// A library's memory, or none.
    Other,
}

impl State {
    /// `frame` is an address in the thread's stack, below the program's frames.
    pub(crate) fn region(&mut self, address: u64, frame: u64) -> Region {
        if !USER_SPACE.contains(address) {
            return Region::Other;
        }
        // glibc puts a thread's control block above its stack.
        let top = if thread_id() == self.main.0 { self.main.1 } else { thread_id() };
        if (frame..top).contains(&address) && top - frame < LARGEST_STACK {
            return Region::Program(top);
        }
        if let Some(block) = self.heap.find(address).map(|entry| entry.block) {
            let is_programs = block.born_in as u32 == outside::PROGRAM as u32;
            return if is_programs {
                Region::Program(block.address + block.size)
            } else {
                Region::Other
            };
        }
        match self.module_at(address) {
            Some((_, it)) if it.side == side::PROJECT && it.data.contains(address) => {
                Region::Program(it.data.end)
            }
            Some(_) => Region::Other,
            None => Region::Unknown,
        }
    }
}

impl Region {
    /// The first words at `address`, with 0 for those that are not the program's.
    pub(crate) fn head<const N: usize>(self, address: u64) -> [u64; N] {
        let mut head = [0; N];
        match self {
            // SAFETY: the region reaches that far.
            Self::Program(end) => head
                .iter_mut()
                .zip(unsafe { words(address, end) })
                .for_each(|(to, word)| *to = word),
            Self::Unknown => head = peek(address),
            Self::Other => {}
        }
        head
    }
}

/// The aligned words between two addresses.
///
/// # Safety
///
/// That memory can be read.
pub(crate) unsafe fn words(start: u64, end: u64) -> impl Iterator<Item = u64> {
    // SAFETY: the caller answers for it. Other threads may write there meanwhile.
    (start.div_ceil(WORD)..end / WORD)
        .map(|at| unsafe { ((at * WORD) as *const u64).read_volatile() })
}

/// The words at `address`, with 0 for those that cannot be read.
pub(crate) fn peek<const N: usize>(address: u64) -> [u64; N] {
    let mut words = [0; N];
    let [ours, theirs] = [words.as_mut_ptr() as u64, address].map(|at| [at, N as u64 * WORD]);
    let arguments = [pid() as usize, ours.as_ptr() as usize, 1, theirs.as_ptr() as usize, 1, 0];
    // SAFETY: it writes no more than `words` holds.
    unsafe { system(PROCESS_VM_READV, arguments) };
    words
}
