//! Spells mangled names as llvm-symbolizer does.
//!
//! A frame that sanlog resolves must read like one that the runtime resolved, or one bug would get
//! two fingerprints. cpp_demangle follows GNU's spelling, and misprints parameter packs and
//! inherited constructors, so it gets only the few names that the parser here does not know.

mod expression;
mod name;
mod node;
mod parser;
mod symbol;
mod types;

pub(crate) use self::symbol::{demangle, is_mangled};
