//! Finds logs, and turns whatever holds them into plain UTF-8 text.

use std::io::Read;

use crate::model::Problem;

/// Hands each log inside `source` to `visit`, with its name. `visit` reports its own read errors.
pub(crate) fn unpack(
    name: &str,
    source: &mut dyn Read,
    visit: &mut dyn FnMut(&str, &mut dyn Read),
) -> Vec<Problem> {
    visit(name, source);
    Vec::new()
}
