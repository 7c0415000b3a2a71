//! A node of a function's syntax tree, and the ways from it to others.

use std::iter::successors;

use super::kind::{Field, Kind};
use super::tree::{Entry, Tree};

/// How much of an expression a sentence quotes.
const QUOTE_CHARS: usize = 60;

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    at: u32,
}

/// Only nodes of one function can be compared.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}

impl<'t> Node<'t> {
    pub(super) fn root(tree: &'t Tree) -> Self {
        Self { tree, at: 0 }
    }

    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.at as usize]
    }

    fn to(self, at: u32) -> Self {
        Self { at, ..self }
    }

    pub(crate) fn kind(self) -> Kind {
        self.entry().kind
    }

    pub(crate) fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// Itself, if it is of this kind.
    pub(crate) fn of(self, kind: Kind) -> Option<Self> {
        self.is(kind).then_some(self)
    }

    /// What it is to its parent.
    pub(crate) fn role(self) -> Field {
        self.entry().field
    }

    pub(crate) fn line(self) -> u32 {
        self.entry().line
    }

    pub(crate) fn last_line(self) -> u32 {
        self.entry().last_line
    }

    /// The line and the column at which it begins.
    pub(crate) fn start(self) -> (u32, u32) {
        (self.entry().line, self.entry().column)
    }

    pub(crate) fn text(self) -> &'t str {
        let bytes = &self.entry().bytes;
        self.tree.text.get(bytes.start as usize..bytes.end as usize).unwrap_or_default()
    }

    /// Its text on one line between backticks, for a sentence.
    pub(crate) fn quote(self) -> String {
        format!("`{}`", self.short())
    }

    /// Its text on one line, cut if it is long.
    pub(crate) fn short(self) -> String {
        let words = self.text().split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        let mut characters = words.skip(1).filter(|&it| it != '`');
        let text: String = characters.by_ref().take(QUOTE_CHARS).collect();
        if characters.next().is_some() { text + "..." } else { text }
    }

    /// The name of the function that it is in, as the source declares it.
    pub(crate) fn function_name(self) -> &'t str {
        &self.tree.name
    }

    /// What stands before that name.
    pub(crate) fn return_type(self) -> &'t str {
        &self.tree.returns
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.at > 0).then(|| self.to(self.entry().parent))
    }

    /// Itself, its parent, and so on.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.parent())
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let within = move |at| (at < self.entry().end).then(|| self.to(at));
        successors(within(self.at + 1), move |child| within(child.entry().end))
    }

    pub(crate) fn child(self, field: Field) -> Option<Self> {
        self.children().find(|child| child.role() == field)
    }

    /// Itself and all below it, in the order of the text.
    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.at..self.entry().end).map(move |at| self.to(at))
    }

    pub(crate) fn all(self, kind: Kind) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.descendants().filter(move |node| node.is(kind))
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        (self.at..self.entry().end).contains(&other.at)
    }

    /// Whether it ends before `other` begins.
    pub(crate) fn precedes(self, other: Self) -> bool {
        self.entry().end <= other.at
    }

    /// Whether the text at this line and column is part of it.
    pub(crate) fn covers(self, line: u32, column: u32) -> bool {
        let entry = self.entry();
        let is_short = entry.line == entry.last_line;
        self.start() <= (line, column)
            && line <= entry.last_line
            && (!is_short || column < entry.column + entry.bytes.len() as u32)
    }

    /// All the nodes of the statements and conditions that `line` has a part of.
    pub(crate) fn on_line(self, line: u32) -> Vec<Self> {
        let (mut found, mut at) = (Vec::new(), self.at);
        let mut whole_until = 0;
        while at < self.entry().end {
            let (node, entry) = (self.to(at), self.to(at).entry());
            let is_touched = (entry.line..=entry.last_line).contains(&line);
            at += 1;
            if entry.kind.is_compound() {
                // The body of a lambda is not part of the statement around it.
                at = if is_touched { at } else { entry.end };
                whole_until = if is_touched { 0 } else { whole_until };
            } else if is_touched || node.at < whole_until {
                whole_until = whole_until.max(entry.end);
                found.push(node);
            } else {
                at = entry.end;
            }
        }
        found
    }
}
