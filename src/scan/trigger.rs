//! What it may mean when the prefilter finds a literal.

use crate::knowledge::{Dialect, LinkLine, Marker, Rule};

#[derive(Clone, Copy)]
pub(super) enum Trigger<'r> {
    /// A text that some markers wait for.
    Banner(&'r str),
    Marker(&'r Marker),
    Report(Dialect),
    Link(&'r LinkLine),
    Message(&'r Rule),
}

impl Trigger<'_> {
    pub(super) fn is_report(self) -> bool {
        matches!(self, Self::Report(_))
    }
}
