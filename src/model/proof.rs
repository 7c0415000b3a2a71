//! What running a test again showed of one leak record.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Symbol, Way};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Proof {
    Traced(Traced),
    /// The leak of this other test has the same stack and size, and was traced to the library.
    Like(String),
    /// Why the rerun showed nothing, as a clause.
    Failed(String),
}

/// Callees are known by their position in `callees`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Traced {
    pub(crate) birth: Birth,
    /// The call in which it was allocated.
    pub(crate) born_at: Option<Arc<Symbol>>,
    /// Whether that function also allocated a block of this size which a later call freed.
    pub(crate) has_freed_twin: bool,
    pub(crate) moves: BTreeSet<Move>,
    /// The first call that handed one of its blocks over.
    pub(crate) handed_at: Option<Arc<Symbol>>,
    /// The positions of the records whose blocks it keeps.
    pub(crate) holds: BTreeSet<usize>,
    /// Every function that the process called across the border.
    pub(crate) callees: Arc<[Callee]>,
    /// The modules that were gone when the leaks were reported.
    pub(crate) unloaded: Arc<[String]>,
    /// Why the trace may have missed a move, as a clause.
    pub(crate) gap: Option<&'static str>,
}

/// What a thread was doing when it allocated a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Birth {
    Call(usize),
    /// It ran the program, or a call that was not traced.
    Program,
    Loader,
    /// It had never made a traced call.
    Thread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Move {
    pub(crate) way: Way,
    pub(crate) callee: Option<usize>,
    /// The argument, from 0.
    pub(crate) position: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Callee {
    /// Its module, and its qualified name if it has one.
    pub(crate) function: Arc<Symbol>,
    /// True for a function of the project's, which a library calls.
    pub(crate) is_callback: bool,
    /// One of its calls.
    pub(crate) site: Arc<Symbol>,
    pub(crate) calls: u64,
    /// False when an exception or the end of the process cut a call short.
    pub(crate) always_returned: bool,
    /// The `int` that each of its calls returned, if that was always the same.
    pub(crate) steady_result: Option<i32>,
    /// The first argument that was a table of the project's functions.
    pub(crate) takes_table: Option<usize>,
    /// Whether it gave a pointer into the heap.
    pub(crate) gives_block: bool,
}

impl Callee {
    pub(crate) fn name(&self) -> &str {
        self.function.function.as_deref().unwrap_or("a function called through a pointer")
    }
}

impl Proof {
    /// The places in the project's code that it names.
    pub(crate) fn sites(&self) -> impl Iterator<Item = &Arc<Symbol>> {
        let traced = if let Self::Traced(traced) = self { Some(traced) } else { None };
        traced.into_iter().flat_map(|it| {
            it.handed_at.iter().chain(&it.born_at).chain(it.callees.iter().map(|it| &it.site))
        })
    }
}
