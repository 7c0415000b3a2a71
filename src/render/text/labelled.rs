//! Lines that stand beside a label, such as `freed` or `fix`.

use anstyle::Style;

use super::page::{DIM, Page, flat};
use crate::render::words::head;

/// Room for the longest label and a gap.
const GUTTER: usize = "allocated  ".len();
/// Below this many columns for the text, a label takes a line of its own.
const LEAST_BESIDE_LABEL: usize = 44;

pub(super) struct Labelled<'a> {
    pub(super) page: &'a mut Page,
    pub(super) indent: usize,
    /// The label that the next line gets.
    pub(super) label: &'a str,
}

impl Labelled<'_> {
    fn gutter(&self) -> usize {
        let narrow = self.page.width < self.indent + GUTTER + LEAST_BESIDE_LABEL;
        if narrow { 2 } else { GUTTER }
    }

    /// The columns beside the labels.
    pub(super) fn room(&self) -> usize {
        self.page.width.saturating_sub(self.indent + self.gutter())
    }

    /// The start of the next line, which uses up the label.
    fn lead(&mut self) -> String {
        let (indent, gutter) = (self.indent, self.gutter());
        let mut label = std::mem::take(&mut self.label);
        if label.len() >= gutter {
            self.page.line(&[(DIM, &format!("{:indent$}{label}", ""))]);
            label = "";
        }
        format!("{:indent$}{label:gutter$}", "")
    }

    pub(super) fn line(&mut self, parts: &[(Style, &str)]) {
        let lead = self.lead();
        self.page.line(&[&[(DIM, &*lead)], parts].concat());
    }

    pub(super) fn paragraph(&mut self, style: Style, text: &str) {
        let lead = self.lead();
        self.page.paragraph((DIM, &lead), style, text);
    }

    pub(super) fn clipped(&mut self, style: Style, text: &str) {
        self.line(&[(style, &head(&flat(text), self.room()))]);
    }
}
