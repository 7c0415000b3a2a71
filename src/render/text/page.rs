//! Lines of a given width, in colour or not. All text passes through here and is made harmless.

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

use crate::model::Verdict;
use crate::render::words::spans;
use crate::render::{Screen, escape_controls};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const ALARM: Style = AnsiColor::Red.on_default().bold();
pub(super) const COMMAND: Style = AnsiColor::Green.on_default();
pub(super) const VENDOR: Style = AnsiColor::Cyan.on_default();

/// Longer lines of prose are hard to read, however wide the screen.
const PROSE_WIDTH: usize = 100;
/// A screen that claims less is treated as this wide.
const LEAST_WIDTH: usize = 32;
/// Stands for a space at which a line must not break.
const GLUE: &str = "\u{a0}";

pub(super) fn verdict_style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::UserBug => AnsiColor::Red,
        Verdict::ToolchainMismatch => AnsiColor::Yellow,
        Verdict::NeedsReview => AnsiColor::Magenta,
        Verdict::VendorBug => AnsiColor::Blue,
        Verdict::VendorLeak => AnsiColor::Cyan,
    };
    colour.on_default().bold()
}

/// `text` on one line and as wide as it will be shown, ready to be measured or clipped.
pub(super) fn flat(text: &str) -> String {
    escape_controls(&text.replace(['\n', '\t'], " ")).into_owned()
}

pub(super) struct Page {
    pub(super) width: usize,
    colour: bool,
    text: String,
}

impl Page {
    pub(super) fn new(screen: Screen) -> Self {
        Self { width: screen.width.max(LEAST_WIDTH), colour: screen.colour, text: String::new() }
    }

    pub(super) fn finish(self) -> String {
        self.text
    }

    pub(super) fn paint(&self, style: Style, text: &str) -> String {
        let text = flat(text);
        if self.colour && !text.trim().is_empty() {
            format!("{style}{text}{style:#}")
        } else {
            text
        }
    }

    /// Adds a line whose parts have been through [`Self::paint`].
    pub(super) fn painted(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    /// Adds one line, however long.
    pub(super) fn line(&mut self, parts: &[(Style, &str)]) {
        let line: String = parts.iter().map(|&(style, text)| self.paint(style, text)).collect();
        self.painted(&line);
    }

    /// Adds wrapped prose. `lead` starts the first line, and the others hang below its end.
    pub(super) fn paragraph(&mut self, lead: (Style, &str), style: Style, text: &str) {
        let width = self.width.min(PROSE_WIDTH).saturating_sub(lead.1.len());
        // Flags and kinds hold hyphens, and must be found again by a search.
        let options = Options::new(width)
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        let hanging = " ".repeat(lead.1.len());
        let text = glue_code(&flat(text), width);
        for (index, line) in textwrap::wrap(&text, options).iter().enumerate() {
            let lead = if index == 0 { lead } else { (PLAIN, &*hanging) };
            self.line(&[lead, (style, &line.replace(GLUE, " "))]);
        }
    }
}

/// Keeps what stands between backticks on one line where it fits, so that it can be pasted.
fn glue_code(text: &str, width: usize) -> String {
    let parts = spans(text).map(|(part, is_code)| {
        let fits = part.len() + "(``).".len() <= width;
        if is_code && fits { part.replace(' ', GLUE) } else { part.to_owned() }
    });
    parts.collect::<Vec<_>>().join("`")
}
