//! C and C++ source text: its functions and statements, and the syntax tree of each function.
//!
//! An `outline` finds the functions of a whole file from its tokens. Only a function that a stack
//! passes through is then given to the parser, so a large file costs little, and a macro that
//! defeats the parser spoils one function at most. `node` walks such a `tree`, `expression` reads
//! one expression, and `flow` relates the statements of a function. `declarations` reads headers.

mod declarations;
mod expression;
mod flow;
mod kind;
mod node;
mod outline;
mod prototype;
mod source;
mod tree;

pub(crate) use declarations::{Declarations, includes};
pub(crate) use flow::Variable;
pub(crate) use kind::{Field, Kind};
pub(crate) use node::Node;
pub(crate) use prototype::{Base, Prototype, Type};
pub(crate) use source::Source;
