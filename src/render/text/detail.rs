//! One finding in plain words.

use anstyle::Style;
use textwrap::core::display_width;

use super::page::{ALARM, BOLD, COMMAND, DIM, PLAIN, Page, VENDOR, flat};
use crate::model::{Finding, OwnedFrame, Owner, StackRole, Trace};
use crate::names::file_name;
use crate::render::story::frames::{self, Root, Row};
use crate::render::story::{self, Site, Step, access};
use crate::render::view::View;
use crate::render::words::{count, ends, head, tail};

/// Room for the longest label and a gap.
const GUTTER: usize = "allocated  ".len();
/// Below this many columns for the text, a label takes a line of its own.
const LEAST_BESIDE_LABEL: usize = 44;
const MOST_STACKS: usize = 5;
const MOST_EVIDENCE: usize = 4;
/// A longer line of the log, as a rule a link command, loses its middle.
const LOG_LINE_WIDTH: usize = 240;
/// The widest column of function names.
const NAME_WIDTH: usize = 48;

/// Writes the parts of one finding, each beside its label.
pub(super) struct Detail<'a> {
    page: &'a mut Page,
    finding: &'a Finding,
    view: &'a View<'a>,
    indent: usize,
    /// The label that the next line gets.
    label: &'static str,
}

impl<'a> Detail<'a> {
    pub(super) fn new(
        page: &'a mut Page,
        finding: &'a Finding,
        view: &'a View<'a>,
        indent: usize,
    ) -> Self {
        Self { page, finding, view, indent, label: "" }
    }

    pub(super) fn write_all(&mut self) {
        let indent = " ".repeat(self.indent);
        self.page.paragraph((PLAIN, &indent), PLAIN, &story::reasoning(self.finding));
        self.write_evidence();
        self.fix();
    }

    /// Everything between the reason and the fix.
    pub(super) fn write_evidence(&mut self) {
        self.label = "because";
        for fact in story::grounds(self.finding) {
            self.paragraph(PLAIN, &fact);
        }
        self.log_lines();
        self.access();
        self.stacks();
        for (label, text) in story::figures(self.finding, self.view) {
            self.label = label;
            self.paragraph(PLAIN, &head(&text, 1000));
        }
    }

    fn gutter(&self) -> usize {
        let narrow = self.page.width < self.indent + GUTTER + LEAST_BESIDE_LABEL;
        if narrow { 2 } else { GUTTER }
    }

    /// The columns beside the labels.
    fn room(&self) -> usize {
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

    fn line(&mut self, parts: &[(Style, &str)]) {
        let lead = self.lead();
        self.page.line(&[&[(DIM, &*lead)], parts].concat());
    }

    fn paragraph(&mut self, style: Style, text: &str) {
        let lead = self.lead();
        self.page.paragraph((DIM, &lead), style, text);
    }

    /// The tool's own words, where no stack and no decoded access stands for them.
    fn log_lines(&mut self) {
        let finding = self.finding;
        let decoded = finding.leaked.is_some() || access::describe(finding).is_some();
        let lines = match finding.stacks.is_empty() && finding.location.file.is_none() {
            true if !finding.evidence.is_empty() => &finding.evidence[..],
            _ if decoded => &[],
            _ => std::slice::from_ref(&finding.message),
        };
        self.label = "log";
        let mut news: Vec<_> = lines.iter().map(|line| line.trim()).collect();
        let is_fact = |line: &str| finding.facts.iter().any(|fact| fact.sentence == line);
        news.retain(|line| !finding.reason.contains(line) && !is_fact(line));
        // One line shows the linker's wording, and the symbols are listed below.
        let names_symbol = |line: &str| finding.symbols.iter().any(|name| line.contains(name));
        news.dedup_by(|next, kept| names_symbol(next) && names_symbol(kept));
        for line in news.into_iter().take(MOST_EVIDENCE) {
            self.paragraph(PLAIN, &ends(line, LOG_LINE_WIDTH));
        }
    }

    fn access(&mut self) {
        self.label = "memory";
        if let Some(sentence) = access::describe(self.finding) {
            self.paragraph(PLAIN, &sentence);
        }
        let room = self.room();
        let fits = |picture: &access::Picture| picture.bytes.len().max(picture.ruler.len()) <= room;
        let Some(picture) = access::draw(self.finding).filter(fits) else { return };
        self.line(&[(DIM, &picture.ruler)]);
        let beside = picture.bytes.len() + 3 + picture.legend.len() <= room;
        let legend = if beside { &picture.legend } else { "" };
        self.line(&[(PLAIN, &picture.bytes), (PLAIN, "   "), (DIM, legend)]);
        self.line(&[(ALARM, &picture.carets)]);
        if !beside {
            self.paragraph(DIM, &picture.legend);
        }
    }

    fn stacks(&mut self) {
        let finding = self.finding;
        let mut stacks: Vec<&Trace> =
            finding.stacks.iter().filter(|s| !s.frames.is_empty()).collect();
        stacks.dedup_by(|next, kept| next.role == kept.role && next.frames == kept.frames);
        // A leak's further stacks are other records of the same thing.
        let most = if finding.leaked.is_some() { 1 } else { MOST_STACKS };
        let shortened: Vec<(&str, Vec<Row<'_>>)> = (stacks.iter().take(most).enumerate())
            .map(|(index, stack)| {
                let own = match (index, stack.role) {
                    (0, _) => 3,
                    (_, StackRole::Thread) => 1,
                    _ => 2,
                };
                (frames::label(stack), frames::shorten(stack, own))
            })
            .collect();
        let shown = shortened.iter().flat_map(|(_, rows)| rows).filter_map(|row| match row {
            Row::Frame(frame) => Some(*frame),
            Row::Note(_) => None,
        });
        let named = shown.clone().filter(|frame| frame.symbol.function.is_some());
        let names = named.map(|frame| display_width(&flat(&frames::name(&frame.symbol))));
        let name_width = names.max().unwrap_or(0).min(NAME_WIDTH).min(self.room() / 2);

        let mut source = finding.location.source.as_deref();
        let located = shown.clone().any(|frame| frames::is_at(&frame.symbol, &finding.location));
        if !located && (stacks.is_empty() || finding.location.file.is_some()) {
            self.site(source.take());
        }
        let root = Root::of(finding);
        for (label, rows) in &shortened {
            self.label = label;
            for row in rows {
                match row {
                    Row::Note(note) => self.clipped(DIM, note),
                    Row::Frame(frame) => {
                        self.frame(frame, &root, name_width);
                        let here = frames::is_at(&frame.symbol, &finding.location);
                        self.source(source.take_if(|_| here));
                    }
                }
            }
        }
        if stacks.len() > most && finding.leaked.is_none() {
            self.clipped(DIM, &format!("... {}", count(stacks.len() - most, "more stack")));
        }
    }

    fn clipped(&mut self, style: Style, text: &str) {
        self.line(&[(style, &head(&flat(text), self.room()))]);
    }

    /// The location on its own, for a report that has it in no stack.
    fn site(&mut self, source: Option<&str>) {
        let Site { name, position: Some(position) } = Site::of(self.finding) else { return };
        self.label = "at";
        let place = format!("{}  {position}", name.unwrap_or_default());
        self.line(&[(BOLD, &tail(&flat(place.trim()), self.room()))]);
        self.source(source);
    }

    fn frame(&mut self, frame: &OwnedFrame, root: &Root, name_width: usize) {
        let (name, padding) = match name_width {
            0 => Default::default(),
            _ => {
                let name = tail(&flat(&frames::name(&frame.symbol)), name_width).into_owned();
                let padding = " ".repeat(name_width.saturating_sub(display_width(&name)) + 2);
                (name, padding)
            }
        };
        let room = self.room().saturating_sub(name_width + 2);
        let owner = frames::owner(frame).map(|owner| flat(&owner));
        let owner =
            owner.map(|owner| format!("  ({})", head(&owner, (room / 2).saturating_sub(4))));
        let owner = owner.unwrap_or_default();
        // Where the runtime keeps `malloc` is of no interest.
        let plain = frame.owner == Owner::Sanitizer && frame.symbol.function.is_some();
        let position = if plain { String::new() } else { flat(&root.position(frame)) };
        let room = room.saturating_sub(display_width(&owner));
        let position = match tail(&position, room) {
            // Better no folder than half of one.
            clipped if !clipped.contains('/') => tail(file_name(&position), room),
            clipped => clipped,
        };
        let [first, second, third] = match frame.owner {
            Owner::Project => [BOLD, PLAIN, PLAIN],
            Owner::Vendor => [VENDOR, DIM, VENDOR],
            _ => [DIM; 3],
        };
        let owner = if position.is_empty() { owner.trim_start() } else { &owner };
        self.line(&[(first, &name), (PLAIN, &padding), (second, &position), (third, owner)]);
    }

    fn source(&mut self, source: Option<&str>) {
        if let Some((source, line)) = source.zip(self.finding.location.line) {
            let margin = format!("> {line} | ");
            let source = flat(source.trim());
            let source = head(&source, self.room().saturating_sub(margin.len()));
            self.line(&[(ALARM, &margin), (PLAIN, &source)]);
        }
    }

    fn fix(&mut self) {
        self.label = "fix";
        for step in story::steps(self.finding, self.view) {
            match step {
                Step::Advice(advice) => self.paragraph(PLAIN, &head(advice, 2000)),
                Step::Command(command) => self.line(&[(PLAIN, "  "), (COMMAND, command)]),
            }
        }
    }
}
