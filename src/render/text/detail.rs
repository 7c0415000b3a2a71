//! One finding in plain words.

use super::labelled::Labelled;
use super::page::{ALARM, COMMAND, DIM, PLAIN, Page};
use crate::model::Finding;
use crate::render::story::{self, Step, access};
use crate::render::view::View;
use crate::render::words::{ends, head};

const MOST_EVIDENCE: usize = 4;
/// How many source lines are shown in brief, and otherwise.
const MOST_MARKS: [usize; 2] = [7, 50];
/// A longer line of the log, as a rule a link command, loses its middle.
const LOG_LINE_WIDTH: usize = 240;
/// The figures that bear on what to do next.
const BRIEF_FIGURES: [&str; 4] = ["input", "baseline", "undefined", "jobs"];

/// Writes the parts of one finding, each beside its label.
pub(super) struct Detail<'a> {
    out: Labelled<'a>,
    finding: &'a Finding,
    view: &'a View<'a>,
}

impl<'a> Detail<'a> {
    pub(super) fn new(
        page: &'a mut Page,
        finding: &'a Finding,
        view: &'a View<'a>,
        indent: usize,
    ) -> Self {
        Self { out: Labelled { page, indent, label: "" }, finding, view }
    }

    /// What follows the reason in brief: where it shows, and what to do.
    pub(super) fn write_brief(&mut self) {
        match story::marks(self.finding) {
            [] if self.finding.stacks.is_empty() => self.log_lines(1),
            [] => self.out.site(self.finding),
            marks => self.out.marks(marks, MOST_MARKS[0]),
        }
        self.figures(|label| BRIEF_FIGURES.contains(&label));
        self.fix();
    }

    pub(super) fn write_all(&mut self) {
        self.reasoning();
        self.write_evidence();
        self.fix();
    }

    /// Everything between the reason and the fix.
    pub(super) fn write_evidence(&mut self) {
        self.out.marks(story::marks(self.finding), MOST_MARKS[1]);
        self.grounds();
        self.out.short_stacks(self.finding);
        self.figures(|_| true);
    }

    /// All that is known, with the next step first.
    pub(super) fn write_whole(&mut self) {
        self.reasoning();
        self.out.marks(story::marks(self.finding), MOST_MARKS[1]);
        self.fix();
        let command = self
            .view
            .report
            .command
            .as_ref()
            .and_then(|it| shlex::try_join(it.words.iter().map(String::as_str)).ok());
        if let Some(command) = self.finding.rerun.as_ref().or(command.as_ref()) {
            self.out.label = "rerun";
            self.out.line(&[(COMMAND, command)]);
        }
        self.out.page.line(&[]);
        self.grounds();
        self.out.whole_stacks(self.finding);
        self.figures(|_| true);
        self.out.label = "report";
        self.finding.excerpt.lines().for_each(|line| self.out.line(&[(DIM, line)]));
    }

    fn reasoning(&mut self) {
        let indent = " ".repeat(self.out.indent);
        self.out.page.paragraph((PLAIN, &indent), PLAIN, &story::reasoning(self.finding));
    }

    fn grounds(&mut self) {
        self.out.label = "because";
        for fact in story::grounds(self.finding) {
            self.out.paragraph(PLAIN, &fact);
        }
        self.log_lines(MOST_EVIDENCE);
        self.access();
    }

    fn figures(&mut self, wanted: impl Fn(&str) -> bool) {
        for (label, text) in
            story::figures(self.finding, self.view).into_iter().filter(|(label, _)| wanted(label))
        {
            self.out.label = label;
            self.out.paragraph(PLAIN, &head(&text, 1000));
        }
    }

    /// The tool's own words, where no stack and no decoded access stands for them.
    fn log_lines(&mut self, most: usize) {
        let finding = self.finding;
        let decoded = finding.leaked.is_some() || access::describe(finding).is_some();
        let lines = match finding.stacks.is_empty() && finding.location.file.is_none() {
            true if !finding.evidence.is_empty() => &finding.evidence[..],
            _ if decoded => &[],
            _ => std::slice::from_ref(&finding.message),
        };
        self.out.label = "log";
        let mut news: Vec<_> = lines.iter().map(|line| line.trim()).collect();
        let is_fact = |line: &str| finding.facts.iter().any(|fact| fact.sentence == line);
        news.retain(|line| !finding.reason.contains(line) && !is_fact(line));
        // One line shows the linker's wording, and the symbols are listed below.
        let names_symbol = |line: &str| finding.symbols.iter().any(|name| line.contains(name));
        news.dedup_by(|next, kept| names_symbol(next) && names_symbol(kept));
        for line in news.into_iter().take(most) {
            self.out.paragraph(PLAIN, &ends(line, LOG_LINE_WIDTH));
        }
    }

    fn access(&mut self) {
        self.out.label = "memory";
        if let Some(sentence) = access::describe(self.finding) {
            self.out.paragraph(PLAIN, &sentence);
        }
        let room = self.out.room();
        let fits = |picture: &access::Picture| picture.bytes.len().max(picture.ruler.len()) <= room;
        let Some(picture) = access::draw(self.finding).filter(fits) else { return };
        self.out.line(&[(DIM, &picture.ruler)]);
        let beside = picture.bytes.len() + 3 + picture.legend.len() <= room;
        let legend = if beside { &picture.legend } else { "" };
        self.out.line(&[(PLAIN, &picture.bytes), (PLAIN, "   "), (DIM, legend)]);
        self.out.line(&[(ALARM, &picture.carets)]);
        if !beside {
            self.out.paragraph(DIM, &picture.legend);
        }
    }

    fn fix(&mut self) {
        self.out.label = "fix";
        for step in story::steps(self.finding, self.view) {
            match step {
                Step::Advice(advice) => self.out.paragraph(PLAIN, &head(advice, 2000)),
                Step::Command(command) => self.out.line(&[(PLAIN, "  "), (COMMAND, &command)]),
            }
        }
    }
}
