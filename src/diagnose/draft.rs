//! A diagnosis in the making.

use std::borrow::Cow;

use crate::knowledge::{MISTAKES, Wording, template};
use crate::model::{Basis, Diagnosis, Mark, Ties};
use crate::names::file_name;
use crate::syntax::Node;

/// The roles of the marks that come first.
const ORIGINS: [&str; 2] = ["allocated", "declared"];
/// What a function without a name is called.
const NAMELESS: &str = "the code";

pub(super) struct Draft {
    mistake: &'static str,
    wording: &'static Wording,
    /// Where the change most likely goes.
    blame: Mark,
    marks: Vec<Mark>,
    /// Those that are shown unless their line already is.
    extra_marks: Vec<Mark>,
    values: Vec<(String, String)>,
    basis: Basis,
    ties: Ties,
}

impl Draft {
    /// By default, reports with the same `blame` are one bug, and others are not.
    pub(super) fn new(mistake: &'static str, blame: Mark) -> Self {
        Self::worded(mistake, MISTAKES.named(mistake), blame)
    }

    pub(super) fn worded(mistake: &'static str, wording: &'static Wording, blame: Mark) -> Self {
        let ties = Ties { cause: Some(cause(&blame)), ..Ties::default() };
        Self {
            mistake,
            wording,
            blame,
            marks: Vec::new(),
            extra_marks: Vec::new(),
            values: Vec::new(),
            basis: Basis::Log,
            ties,
        }
    }

    /// Shows a line. Its function fills the hole `{ROLE}`, and its place `{ROLE-at}`.
    pub(super) fn mark(mut self, role: &str, mark: impl Into<Option<Mark>>) -> Self {
        self.marks.extend(mark.into().map(|mark| Mark { role: role.to_owned(), ..mark }));
        self
    }

    /// The same, unless another mark shows that line.
    pub(super) fn mark_once(mut self, role: &str, mark: impl Into<Option<Mark>>) -> Self {
        self.extra_marks.extend(mark.into().map(|mark| Mark { role: role.to_owned(), ..mark }));
        self
    }

    pub(super) fn with(self, name: &str, value: impl ToString) -> Self {
        self.maybe(name, Some(value))
    }

    pub(super) fn maybe(mut self, name: &str, value: Option<impl ToString>) -> Self {
        self.values.extend(value.map(|value| (name.to_owned(), value.to_string())));
        self
    }

    /// Fills a hole with code, between backticks, and `{NAME-code}` without them.
    pub(super) fn quote<'n>(self, name: &str, node: impl Into<Option<Node<'n>>>) -> Self {
        let Some(node) = node.into() else { return self };
        self.read().with(name, node.quote()).with(&format!("{name}-code"), node.short())
    }

    /// Notes that it rests on the source.
    pub(super) fn read(self) -> Self {
        Self { basis: Basis::Source, ..self }
    }

    /// Tells it from other reports at its location by `mark`, and not by its blame.
    pub(super) fn caused_by(mut self, mark: &Mark) -> Self {
        self.ties.cause = Some(cause(mark));
        self
    }

    pub(super) fn without_cause(mut self) -> Self {
        self.ties.cause = None;
        self
    }

    /// Groups it with the findings that have the same `link`.
    pub(super) fn link(mut self, link: String) -> Self {
        self.ties.links.insert(link);
        self
    }

    /// Groups it with the findings that have this `link`, but not with others that only follow it.
    pub(super) fn follow(mut self, link: String) -> Self {
        self.ties.follows.insert(link);
        self
    }

    /// Groups it with the findings of the same `family` whose change goes on the same line.
    pub(super) fn link_by_blame(self, family: &str) -> Self {
        let link = format!("{family} {}", place(&self.blame));
        self.link(link)
    }

    /// Nothing can be said of code that has neither a name nor a line.
    pub(super) fn finish(mut self) -> Option<Diagnosis> {
        (self.blame.function.is_some() || self.blame.line.is_some()).then_some(())?;
        let fill = |text| template::fill(text, |hole| self.value(hole));
        let (mut summary, fix) =
            (fill(&self.wording.summary), self.wording.fix.as_deref().map(fill));
        if summary.starts_with(NAMELESS) {
            summary[..1].make_ascii_uppercase();
        }
        let Self { marks, extra_marks, .. } = &mut self;
        for extra in extra_marks.drain(..) {
            if !marks.iter().any(|mark| locus(mark) == locus(&extra)) {
                marks.push(extra);
            }
        }
        marks.retain(|mark| mark.function.is_some() || mark.file.is_some());
        marks.sort_by_key(|mark| !ORIGINS.contains(&&*mark.role));
        Some(Diagnosis {
            summary,
            fix,
            function: self.blame.function,
            file: self.blame.file,
            line: self.blame.line,
            group: String::new(),
            mistake: self.mistake.to_owned(),
            basis: self.basis,
            marks: self.marks,
            ties: self.ties,
        })
    }

    /// What stands for `{hole}` in its words.
    fn value(&self, hole: &str) -> Option<Cow<'_, str>> {
        if let Some((_, value)) = self.values.iter().find(|(name, _)| name == hole) {
            return Some(value.into());
        }
        let (role, is_position) = match hole {
            "function" => ("", false),
            "at" => ("", true),
            _ => hole.strip_suffix("-at").map_or((hole, false), |role| (role, true)),
        };
        let mut marks = self.marks.iter().chain(&self.extra_marks).chain([&self.blame]);
        let mark = marks.find(|mark| mark.role == role)?;
        Some(match is_position {
            true => position(mark, &self.blame).into(),
            false => mark.function.as_deref().unwrap_or(NAMELESS).into(),
        })
    }
}

/// ` at line 8`, with the file's name unless it is that of `blame`.
fn position(mark: &Mark, blame: &Mark) -> String {
    match (&mark.file, mark.line) {
        (Some(_), Some(line)) if mark.file == blame.file && blame.function.is_some() => {
            format!(" at line {line}")
        }
        (Some(file), Some(line)) => format!(" at {}:{line}", file_name(file)),
        _ => String::new(),
    }
}

/// The file and the line of `mark`, or else its function.
fn locus(mark: &Mark) -> (&str, Option<u32>) {
    match (&mark.file, mark.line) {
        (Some(file), Some(line)) => (file, Some(line)),
        _ => (mark.function.as_deref().unwrap_or_default(), None),
    }
}

/// A line as a link names it.
pub(super) fn place(mark: &Mark) -> String {
    match locus(mark) {
        (file, Some(line)) => format!("{file}:{line}"),
        (function, None) => function.to_owned(),
    }
}

/// The same without folders, in which two jobs' logs may differ.
fn cause(mark: &Mark) -> String {
    file_name(&place(mark)).to_owned()
}
