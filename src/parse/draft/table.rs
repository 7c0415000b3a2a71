//! Joins lines into LeakSanitizer's table of the suppressions that it used.

use super::fit::Fit;
use crate::model::event::{Suppressions, UsedSuppression};
use crate::parse::atoms::text;
use crate::parse::line::Line;

#[derive(Default)]
pub(crate) struct TableDraft {
    table: Suppressions,
    /// True once the row of dashes under the table has come.
    ended: bool,
}

impl TableDraft {
    pub(super) fn fit(line: &Line<'_>) -> Option<Fit> {
        matches!(line, Line::TableRow { .. } | Line::Filler).then_some(Fit::Certain)
    }

    pub(super) fn push(&mut self, line: &Line<'_>) {
        match *line {
            Line::TableRow { count, bytes, template } => {
                self.table.used.push(UsedSuppression { template: text(template), count, bytes });
            }
            _ => self.ended = !self.table.used.is_empty(),
        }
    }

    pub(super) fn patience(&self) -> u32 {
        u32::from(!self.ended)
    }

    pub(super) fn finish(self) -> Option<Suppressions> {
        (!self.table.used.is_empty()).then_some(self.table)
    }
}
