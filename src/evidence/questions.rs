//! What the judge may ask about the machine.

use std::sync::Arc;

use crate::model::Symbol;
use crate::syntax::Source;

/// Every answer is optional: with only a log, the judge still reaches a verdict.
pub(crate) trait Evidence {
    /// The ways in which a log may spell the root that the user gave, as normal paths.
    fn project_roots(&self) -> Vec<String>;

    /// What a bare frame stands for, inlined calls first, if its binary says more than the log.
    fn calls_at(&mut self, frame: &Symbol) -> Option<Vec<Symbol>>;

    /// The checkout's copy of the normal path `logged`, which is `relative` to its own project.
    fn source(&mut self, logged: &str, relative: Option<&str>) -> Option<&Arc<Source>>;
}
