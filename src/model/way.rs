//! The tracing library is compiled from this file too.

/// How a pointer to a block was seen to move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Way {
    /// The function left it in the result register.
    Returned = 1,
    /// The function left it in the register for the second half of a small struct.
    ReturnedSecond,
    /// The function wrote it into the program's memory, behind the argument at the mark's position.
    Stored,
    /// It lay in an object that the function returned from memory which is not the heap's, or
    /// in such memory behind the argument before the mark's position.
    Pooled,
    /// It was in the function's argument at the mark's position.
    Passed,
    /// A block of the program's held it, and was freed.
    DroppedFromOwn,
    /// A block that had been handed over held it, and was freed.
    DroppedFromHanded,
    /// Another block held it, and was freed.
    DroppedFromPrivate,
    /// The variables of a module held it when that was unloaded.
    Unloaded,
}
