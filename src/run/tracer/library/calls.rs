//! Notes which pointers cross over in a call, from the project to a library or back.

use crate::memory::{Region, WORD, peek, words};
use crate::state::{self, Current, State};
use crate::trampolines::Frame;
use crate::wire::{Mark, Way, side};

/// Six in registers, and the first on the stack.
const ARGUMENTS: usize = 10;
/// How many words behind each argument are compared before and after the call.
const COMPARED: usize = 16;
/// How many bytes behind each argument are searched for blocks that the call allocated.
const SEARCHED: u64 = 16 << 10;

/// What is kept while a call runs.
#[repr(C)]
pub(crate) struct Call {
    outer: Current,
    births: u64,
    arguments: [u64; ARGUMENTS],
    before: [[u64; COMPARED]; ARGUMENTS],
}

/// Gives the function's address. A call that is not to be traced gets the function 0.
pub(crate) extern "C" fn enter(frame: &mut Frame) -> u64 {
    let function = core::mem::take(&mut frame.function) as u32;
    let address = state::address_of(function);
    state::with(|state| state.enter(function, frame));
    address
}

pub(crate) extern "C" fn leave(frame: &mut Frame) {
    state::with(|state| state.leave(frame.function as u32, frame));
}

impl State {
    fn is_callback(&self, function: u32) -> bool {
        self.modules[self.functions[function as usize - 1].module as usize].side == side::PROJECT
    }

    fn enter(&mut self, function: u32, frame: &mut Frame) -> Option<()> {
        let (end, is_callback) = (frame.end(), self.is_callback(function));
        // SAFETY: the caller's return address lies there.
        let site = unsafe { words(end, end + 8) }.next()?;
        // A trampoline's address can reach its own side. A call in tail position shows no caller.
        let caller = self.code_at(site);
        let thread = self.thread()?;
        // An exception or a longjmp leaves a call without returning from it.
        let outer = Some(thread.call).filter(|outer| outer.frame > end).unwrap_or_default();
        let is_programs = caller == side::PROJECT
            || caller == side::NEITHER && outer.function == 0 && thread.runs_program;
        if if is_callback { caller == side::PROJECT } else { !is_programs } {
            return None;
        }
        let leftover = core::mem::take(&mut thread.leftover);
        let inner = if is_callback { 0 } else { function };
        thread.call = Current { function: inner, frame: end, site };
        (thread.runs_program, thread.is_loading) = (thread.runs_program || !is_callback, false);
        (frame.function, frame.call.outer, frame.call.births) =
            (function.into(), outer, self.heap.births);
        let counts = &mut self.functions[function as usize - 1];
        (counts.calls, counts.site) = (counts.calls + 1, site);

        let Frame { registers, stack, call, .. } = frame;
        for (at, argument) in registers.iter_mut().chain(stack).take(ARGUMENTS).enumerate() {
            if (at, *argument) != (2, leftover) {
                self.heap.mark(
                    *argument,
                    Mark { way: Way::Passed, function, position: at as u16 },
                    site,
                );
            }
            call.arguments[at] = *argument;
            if is_callback {
                continue;
            }
            let region = self.region(*argument, end);
            call.before[at] = region.head(*argument);
            if self.is_function_of(side::PROJECT, *argument) {
                *argument = self.trampoline_to(*argument).unwrap_or(*argument);
            } else if at < 6 && self.lends_table(&call.before[at], end) {
                self.functions[function as usize - 1].passes_table |= 1 << at;
            }
        }
        Some(())
    }

    fn leave(&mut self, function: u32, frame: &mut Frame) -> Option<()> {
        let thread = self.thread()?;
        let site = core::mem::replace(&mut thread.call, frame.call.outer).site;
        (thread.leftover, thread.is_loading) = (frame.rdx, false);
        let counts = &mut self.functions[function as usize - 1];
        counts.varies |= u64::from(counts.returns > 0 && counts.result as u32 != frame.rax as u32);
        (counts.result, counts.returns) = (frame.rax, counts.returns + 1);
        if self.is_callback(function) {
            return None;
        }

        let mark = |way| Mark { way, function, position: 0 };
        self.heap.mark(frame.rdx, mark(Way::ReturnedSecond), site);
        self.receive(frame.rax, mark(Way::Returned), site, frame.end());
        if self.is_function_of(side::LIBRARY, frame.rax) {
            frame.rax = self.trampoline_to(frame.rax).unwrap_or(frame.rax);
        }
        self.note_stores(frame, function, site);
        Some(())
    }

    /// Marks what the call has written into the program's memory. A mark has the position of the
    /// argument through which it did.
    fn note_stores(&mut self, frame: &Frame, function: u32, site: u64) {
        let (Call { births, arguments, before, .. }, end) = (&frame.call, frame.end());
        // Of the arguments that point below a word, the nearest is the one that it belongs to.
        let stored_at = |slot: u64| {
            let nearest = (0..ARGUMENTS).min_by_key(|&at| slot.wrapping_sub(arguments[at]));
            Mark { way: Way::Stored, function, position: nearest.unwrap_or(0) as u16 }
        };
        for (at, (&argument, before)) in arguments.iter().zip(before).enumerate() {
            let region = self.region(argument, end);
            let after: [u64; COMPARED] = region.head(argument);
            let slots = (argument.wrapping_add(WORD - 1) / WORD * WORD..).step_by(WORD as usize);
            for (slot, (&word, _)) in
                slots.zip(after.iter().zip(before)).filter(|(_, (new, old))| new != old)
            {
                if let Region::Program(_) = region {
                    self.receive(word, stored_at(slot), site, end);
                    // SAFETY: it was just read.
                    unsafe { self.bind(slot) };
                } else {
                    // Unknown memory may as well be a library's pool.
                    self.heap.mark(
                        word,
                        Mark { way: Way::Pooled, function, position: at as u16 + 1 },
                        site,
                    );
                }
            }
        }
        // No word that was there before can point to a new block, so the rest needs no comparing.
        if self.heap.births == *births {
            return;
        }
        for &start in arguments.iter().chain([&end]) {
            let Region::Program(limit) = self.region(start, end) else { continue };
            let slots = (start.next_multiple_of(WORD)..).step_by(WORD as usize);
            // SAFETY: the region reaches that far.
            for (slot, word) in slots.zip(unsafe { words(start, limit.min(start + SEARCHED)) }) {
                if self.heap.find(word).is_some_and(|entry| entry.serial >= *births) {
                    self.heap.mark(word, stored_at(slot), site);
                }
            }
        }
    }

    /// Notes a word that the program gets, whatever it points to.
    fn receive(&mut self, word: u64, mark: Mark, site: u64, frame: u64) {
        if let Some(block) = self.heap.find(word).map(|entry| entry.block) {
            self.heap.mark(word, mark, site);
            self.functions[mark.function as usize - 1].gives_block = 1;
            // SAFETY: it lies in the block.
            let first = unsafe { words(word, block.address + block.size) }.next();
            first.and_then(|first| self.bind_class(first));
        } else if let Region::Unknown = self.region(word, frame) {
            let mark = Mark { way: Way::Pooled, position: 0, ..mark };
            peek::<8>(word).into_iter().for_each(|word| _ = self.heap.mark(word, mark, 0));
        } else if self.module_at(word).is_some_and(|(_, it)| it.data.contains(word)) {
            self.bind_class(peek::<1>(word)[0]);
            self.bind_table(word);
        }
    }
}
