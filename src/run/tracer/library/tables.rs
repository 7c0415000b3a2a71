//! Calls that go through a pointer to a function, which no loader binds.
//!
//! A library's pointers that reach the program are pointed at trampolines. The project's own tables are
//! left alone, so calls through those are not seen.

use crate::memory::{PAGE, WORD, peek, words};
use crate::state::State;
use crate::system::{MPROTECT, system};
use crate::wire::side;

/// The most words of one table.
const LONGEST: u64 = 512;
/// A table ends after this many words in a row that are neither null nor a function.
const ENDS_AFTER: usize = 6;

impl State {
    /// Binds the slots that the loader fills without asking.
    pub(crate) fn bind_slots(&mut self) {
        while let Some(&slot) = self.slots.pop() {
            if self.module_at(slot).is_some() {
                // SAFETY: it lies in a loaded file's table of addresses.
                unsafe { self.bind(slot) };
            }
        }
    }

    /// Binds the functions at `address`, if that lies in a library's variables or constants.
    pub(crate) fn bind_table(&mut self, address: u64) -> Option<()> {
        let (_, library) = self.module_at(address).filter(|(_, it)| it.side == side::LIBRARY)?;
        let is_data = library.data.contains(address) && address.is_multiple_of(WORD);
        let end = is_data.then_some(library.data.end.min(address + LONGEST * WORD))?;
        let mut others = 0;
        // SAFETY: the words lie in the library's data.
        for (slot, word) in (address..).step_by(WORD as usize).zip(unsafe { words(address, end) }) {
            // SAFETY: as above.
            others = if unsafe { self.bind(slot) }.is_some() {
                0
            } else {
                others + usize::from(word != 0)
            };
            (others < ENDS_AFTER).then_some(())?;
        }
        Some(())
    }

    /// Binds the virtual functions of an object whose first word is `first`, if it has any.
    pub(crate) fn bind_class(&mut self, first: u64) -> Option<()> {
        let (_, library) = self.module_at(first)?;
        (library.data.contains(first.wrapping_sub(2 * WORD)) && library.data.contains(first))
            .then_some(())?;
        // SAFETY: it lies in the library's data.
        let to_top = unsafe { words(first - 2 * WORD, first) }.next()?;
        // The two words before a vtable's functions are 0 and its type, where a C table has anything.
        let is_vtable = to_top == 0 && self.code_at(peek::<1>(first)[0]) == side::LIBRARY;
        is_vtable.then(|| self.bind_table(first))?
    }

    /// Points a word at a trampoline, if it points at a library's function.
    ///
    /// # Safety
    ///
    /// The word can be read, and is not code.
    pub(crate) unsafe fn bind(&mut self, slot: u64) -> Option<()> {
        const READ_WRITE: usize = 3;
        // SAFETY: the caller answers for the word, and a trampoline does what its function does.
        unsafe {
            let address = (slot as *const u64).read_volatile();
            let trampoline = self
                .is_function_of(side::LIBRARY, address)
                .then(|| self.trampoline_to(address))??;
            let is_writable = self.module_at(slot).is_none()
                || system(MPROTECT, [(slot / PAGE * PAGE) as usize, PAGE as usize, READ_WRITE])
                    == 0;
            is_writable.then(|| (slot as *mut u64).write_volatile(trampoline))
        }
    }

    /// Whether these words start a table of the project's functions, or an object that has one.
    pub(crate) fn lends_table(&mut self, head: &[u64], frame: u64) -> bool {
        let is_own = self.module_at(head[0]).is_some_and(|(_, it)| it.side == side::PROJECT);
        let methods: [u64; 4] =
            if is_own { self.region(head[0], frame).head(head[0]) } else { [0; 4] };
        head[..4].iter().chain(&methods).any(|&word| self.is_function_of(side::PROJECT, word))
    }

    /// Whether `address` is in that side's code, and is not where a call returns to.
    pub(crate) fn is_function_of(&self, side: u64, address: u64) -> bool {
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
