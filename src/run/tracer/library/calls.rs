//! Notes which pointers cross over in a call, from the project to a library or back.

use crate::gates::Frame;
use crate::memory::{Region, peek, words};
use crate::state::{self, Current, State};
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
        // A gate's address can reach its own side. A call in tail position shows no caller.
        let caller = self.code_at(site);
        let thread = self.thread()?;
        // An exception or a longjmp leaves a call without returning from it.
        let outer = Some(thread.call).filter(|outer| outer.frame > end).unwrap_or_default();
        let is_inward = caller == side::LIBRARY && outer.function != 0;
        if if is_callback { caller == side::PROJECT } else { is_inward } {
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
                *argument = self.gate_to(*argument).unwrap_or(*argument);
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
        if self.heap.mark(frame.rax, mark(Way::Returned), site).is_none() {
            self.follow(frame.rax, mark(Way::Pooled), frame.end());
            if self.is_function_of(side::LIBRARY, frame.rax) {
                frame.rax = self.gate_to(frame.rax).unwrap_or(frame.rax);
            }
        }
        self.note_stores(frame, mark(Way::Stored), site);
        Some(())
    }

    /// Marks what the call has written into the program's memory.
    fn note_stores(&mut self, frame: &Frame, mark: Mark, site: u64) {
        let (Call { births, arguments, before, .. }, end) = (&frame.call, frame.end());
        for (&argument, before) in arguments.iter().zip(before) {
            // Unknown memory may as well be a library's pool.
            let region = self.region(argument, end);
            let way = if let Region::Unknown = region { Way::Pooled } else { Way::Stored };
            let after: [u64; COMPARED] = region.head(argument);
            for (&word, _) in after.iter().zip(before).filter(|(after, before)| after != before) {
                if self.heap.mark(word, Mark { way, ..mark }, site).is_none() && way == Way::Stored
                {
                    self.follow(word, Mark { way: Way::Pooled, ..mark }, end);
                }
            }
        }
        // No word that was there before can point to a new block, so the rest needs no comparing.
        if self.heap.births == *births {
            return;
        }
        for &start in arguments.iter().chain([&end]) {
            let Region::Program(limit) = self.region(start, end) else { continue };
            // SAFETY: the region reaches that far.
            for word in unsafe { words(start, limit.min(start + SEARCHED)) } {
                if self.heap.find(word).is_some_and(|entry| entry.serial >= *births) {
                    self.heap.mark(word, mark, site);
                }
            }
        }
    }

    /// Looks into something that a function gives, and that is no block of the heap.
    fn follow(&mut self, address: u64, mark: Mark, frame: u64) {
        let module = self.module_at(address).map(|(_, module)| *module);
        if let Some(data) = module.filter(|it| it.side == side::LIBRARY).map(|it| it.data) {
            let end = if data.contains(address) { data.end.min(address + 64) } else { 0 };
            // SAFETY: it lies in the module's data.
            if unsafe { words(address, end) }.any(|word| self.is_function_of(side::LIBRARY, word)) {
                self.functions[mark.function as usize - 1].passes_table |= 1 << ARGUMENTS;
            }
        } else if let Region::Unknown = self.region(address, frame) {
            peek::<8>(address).into_iter().for_each(|word| _ = self.heap.mark(word, mark, 0));
        }
    }

    /// Whether these words start a table of the project's functions, or an object that has one.
    fn lends_table(&mut self, head: &[u64; COMPARED], frame: u64) -> bool {
        let is_own = self.module_at(head[0]).is_some_and(|(_, it)| it.side == side::PROJECT);
        let methods: [u64; 4] =
            if is_own { self.region(head[0], frame).head(head[0]) } else { [0; 4] };
        head[..4].iter().chain(&methods).any(|&word| self.is_function_of(side::PROJECT, word))
    }

    /// Whether `address` is in that side's code, and is not where a call returns to.
    fn is_function_of(&self, side: u64, address: u64) -> bool {
        const DIRECT_CALL: u8 = 0xe8;
        const INDIRECT_CALL: u8 = 0xff;
        if self.code_at(address) != side {
            return false;
        }
        // SAFETY: a module's code is never at the very start of its mapping.
        let [.., a, b, _, _, c, d] = unsafe { ((address - 6) as *const [u8; 6]).read() };
        // SAFETY: as above.
        let distance = unsafe { ((address - 4) as *const i32).read_unaligned() };
        let target = address.wrapping_add_signed(distance.into());
        let is_direct = b == DIRECT_CALL && self.module_at(target).is_some();
        let is_indirect = c == INDIRECT_CALL && d & 0xf8 == 0xd0 || [a, b] == [INDIRECT_CALL, 0x15];
        !is_direct && !is_indirect
    }
}
