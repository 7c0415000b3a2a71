//! What the tracing library and sanlog tell each other. Both are compiled from this file.
//!
//! Each message is a connection of its own, and each value is a fixed number of words.

pub(crate) use super::Way;

/// A process has loaded a file: [`Load`] and the file's name. sanlog answers with a [`Briefing`]
/// and the addresses of its slots.
pub(crate) const LOAD: u64 = 1;
/// A process has reported its leaks: [`End`], then each [`Module`] and each [`Function`]. sanlog
/// then sends addresses, and gets for each its [`Block`] and what that holds.
pub(crate) const END: u64 = 2;

/// The most bytes of a block that are searched for pointers.
pub(crate) const LONGEST_CONTENT: u64 = 16 << 20;

/// A value as it is sent.
pub(crate) trait Words: Sized {
    fn put(&self, put: &mut impl FnMut(u64));
    fn take(take: &mut impl FnMut() -> Option<u64>) -> Option<Self>;
}

impl Words for u64 {
    fn put(&self, put: &mut impl FnMut(u64)) {
        put(*self);
    }

    fn take(take: &mut impl FnMut() -> Option<u64>) -> Option<Self> {
        take()
    }
}

impl<const N: usize> Words for [u64; N] {
    fn put(&self, put: &mut impl FnMut(u64)) {
        self.iter().for_each(|&word| put(word));
    }

    fn take(take: &mut impl FnMut() -> Option<u64>) -> Option<Self> {
        let mut words = [0; N];
        words.iter_mut().try_for_each(|word| take().map(|taken| *word = taken)).map(|()| words)
    }
}

macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name { $($(#[$about])* pub(crate) $field: $kind,)* }

        impl Words for $name {
            fn put(&self, put: &mut impl FnMut(u64)) {
                $(self.$field.put(put);)*
            }

            fn take(take: &mut impl FnMut() -> Option<u64>) -> Option<Self> {
                Some(Self { $($field: Words::take(take)?,)* })
            }
        }
    )*};
}

messages! {
    /// A range of addresses.
    Span {
        start: u64,
        end: u64,
    }

    Load {
        /// What the loader adds to the file's addresses.
        base: u64,
        /// The length of its name, which is empty for the program.
        name: u64,
    }

    Module {
        /// sanlog's number for the file.
        file: u64,
        /// One of [`side`].
        side: u64,
        base: u64,
        whole: Span,
        code: Span,
        /// Its writable segments.
        data: Span,
        /// 1 once it is gone. Any other value but 0 says that its destructors have run.
        is_unloaded: u64,
    }

    /// What a process needs to know of a file. A function that the file lacks is at 0.
    Briefing {
        module: Module,
        install_hooks: u64,
        set_death_callback: u64,
        on_exit: u64,
        /// That of a runtime which does not call the hooks in it, as LSan without ASan may not.
        realloc: u64,
        /// How many of its slots hold a function's address and are bound without a PLT.
        slots: u64,
    }

    End {
        pid: u64,
        /// What the program passed to `exit`.
        status: u64,
        /// How often a table was full or busy, so that something went unnoted.
        gaps: u64,
        /// The tracing library's own code, which shows in stacks.
        own_code: Span,
        modules: u64,
        functions: u64,
    }

    /// A function that is called from the other side. The first has the number 1.
    Function {
        address: u64,
        /// The position of its module.
        module: u64,
        /// The return address of its latest call.
        site: u64,
        calls: u64,
        returns: u64,
        /// What its latest call returned, and whether another returned something else.
        result: u64,
        varies: u64,
        /// A bit for each argument that was a table of the project's functions.
        passes_table: u64,
        /// Whether it gave a pointer into the heap.
        gives_block: u64,
        /// The [`size_bit`] of each block that it allocated and that another traced call freed.
        freed_sizes: u64,
    }

    /// A live block of the heap.
    Block {
        address: u64,
        size: u64,
        /// The function that its thread was in, or else one of [`outside`].
        born_in: u64,
        /// The return address of that call.
        born_at: u64,
        /// The return address of the first call that handed it over.
        handed_at: u64,
        /// Each a [`Mark`], or 0.
        marks: [u64; 8],
    }
}

impl Span {
    pub(crate) fn contains(self, address: u64) -> bool {
        (self.start..self.end).contains(&address)
    }
}

/// One of 64 bits, by which a set of sizes is kept roughly.
pub(crate) fn size_bit(size: u64) -> u64 {
    1 << (size.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
}

/// Whose code a module is.
pub(crate) mod side {
    /// A standard library, a sanitizer or a test framework. Calls to it are not traced.
    pub(crate) const NEITHER: u64 = 0;
    pub(crate) const PROJECT: u64 = 1;
    pub(crate) const LIBRARY: u64 = 2;
}

/// What a thread that is in no traced call is doing.
pub(crate) mod outside {
    /// It runs the program.
    pub(crate) const PROGRAM: u64 = 0;
    /// It runs constructors or destructors.
    pub(crate) const LOADER: u64 = 1 << 32;
    /// It has never made a traced call, and so may be a library's own.
    pub(crate) const THREAD: u64 = 2 << 32;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mark {
    pub(crate) way: Way,
    /// 0 outside any traced call.
    pub(crate) function: u32,
    pub(crate) position: u16,
}

impl Mark {
    pub(crate) fn word(self) -> u64 {
        (self.way as u64) << 48 | u64::from(self.position) << 32 | u64::from(self.function)
    }

    pub(crate) fn of(word: u64) -> Option<Self> {
        use Way::*;
        let drops = [DroppedFromOwn, DroppedFromHanded, DroppedFromPrivate, Unloaded];
        let mut ways = [Returned, ReturnedSecond, Stored, Pooled, Passed].into_iter().chain(drops);
        let way = ways.find(|&way| way as u64 == word >> 48)?;
        Some(Self { way, function: word as u32, position: (word >> 32) as u16 })
    }
}
