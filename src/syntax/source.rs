//! A source file in the checkout.

use std::sync::OnceLock;

use super::node::Node;
use super::outline::{Function, Outline};
use super::tree::{self, C, CXX, Tree};
use crate::model::{Statement, Symbol};
use crate::names::base_name;

const MAX_LINE_CHARS: usize = 200;
/// A longer function is generated, and is not parsed.
const MAX_FUNCTION_BYTES: usize = 256 << 10;

pub(crate) struct Source {
    /// The path from the checkout's root.
    pub(crate) path: String,
    text: String,
    /// Where each line starts.
    lines: Vec<u32>,
    outline: Outline,
    /// One for each function of the outline, parsed on first use.
    trees: Vec<OnceLock<Option<Tree>>>,
}

impl Source {
    pub(crate) fn new(path: String, text: String) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let (lines, outline) = ([0].into_iter().chain(breaks).collect(), Outline::of(&text));
        let trees = outline.functions.iter().map(|_| OnceLock::new()).collect();
        Self { path, text, lines, outline, trees }
    }

    /// What it has at the line of `frame`.
    pub(crate) fn statement(&self, frame: &Symbol) -> Statement {
        let line = frame.line.unwrap_or(0);
        let (within, code, nth) = self.outline.statement(&self.text, line);
        let text = self.line(line).filter(|text| self.is_current(frame, text));
        Statement { path: self.path.clone(), within, code, nth, text }
    }

    /// Whether the line of `frame`, which reads `text`, is still in the function that the frame names.
    fn is_current(&self, frame: &Symbol, text: &str) -> bool {
        let Some(name) = frame.function.as_deref().map(base_name) else { return true };
        let name = name.trim_start_matches('~');
        // A compiler names lambdas, initialisers and OpenMP's regions itself.
        let is_made_up = name.starts_with("operator") || name.starts_with(['_', '.', '$']);
        match self.outline.function_at(frame.line.unwrap_or(0)) {
            _ if is_made_up || !self.is_c_family() => true,
            // A macro such as `TEST` makes the name, and another may add a prefix to it.
            Some(at) => {
                let function = &self.outline.functions[at];
                function.parameters.is_none()
                    || name.contains(function.last_name().trim_start_matches('~'))
            }
            None => text.contains(name),
        }
    }

    /// Whether the function around `line` uses `name`, or without one, anything in the file does.
    pub(crate) fn mentions(&self, name: &str, line: Option<u32>) -> bool {
        self.outline.mentions(&self.text, name, line)
    }

    /// Whether one of its functions uses `name`, which it does not define.
    pub(crate) fn calls(&self, name: &str) -> bool {
        let mut lines = self.outline.functions.iter().map(|it| *it.lines.start());
        !self.defined().any(|it| it == name) && lines.any(|line| self.mentions(name, Some(line)))
    }

    /// The last names of the functions that it defines.
    pub(crate) fn defined(&self) -> impl Iterator<Item = &str> {
        self.outline.functions.iter().map(Function::last_name)
    }

    pub(crate) fn line(&self, number: u32) -> Option<String> {
        let start = *self.lines.get((number as usize).checked_sub(1)?)? as usize;
        let end = self.lines.get(number as usize).map_or(self.text.len(), |&end| end as usize);
        let line = self.text[start..end].trim().chars().take(MAX_LINE_CHARS);
        Some(line.collect::<String>()).filter(|line| !line.is_empty())
    }

    /// The syntax tree of the function around `line`.
    pub(crate) fn function_at(&self, line: u32) -> Option<Node<'_>> {
        self.function(self.outline.function_at(line)?)
    }

    /// The syntax trees of the functions that `wanted` picks by their last name and their text.
    pub(crate) fn functions(
        &self,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> impl Iterator<Item = Node<'_>> {
        let all = self.outline.functions.iter().enumerate();
        let picked =
            all.filter(move |(_, it)| wanted(it.last_name(), &self.text[it.bytes.clone()]));
        picked.filter_map(|(at, _)| self.function(at))
    }

    /// The number that `#define NAME 8` or `NAME = 8` gives `name`, where the file first has it.
    pub(crate) fn constant(&self, name: &str) -> Option<u64> {
        let first = self.text.match_indices(name).map(|(at, _)| &self.text[at + name.len()..]);
        let rest =
            first.take(16).find(|rest| rest.starts_with([' ', '\t', '=']))?.lines().next()?;
        let value = rest.split(['/', ',', ';', '}']).next()?;
        value.trim_matches(|it: char| it.is_whitespace() || "=()uUlL".contains(it)).parse().ok()
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_c(&self) -> bool {
        self.path.ends_with(".c")
    }

    pub(crate) fn is_c_family(&self) -> bool {
        let ending = self.path.rsplit('.').next().unwrap_or_default();
        ending.starts_with(['c', 'C', 'h', 'i', 't'])
    }

    fn function(&self, at: usize) -> Option<Node<'_>> {
        self.trees[at]
            .get_or_init(|| self.parse(&self.outline.functions[at]))
            .as_ref()
            .map(Node::root)
    }

    /// The parser gets a plain head, since the macros in a real one often defeat it.
    fn parse(&self, function: &Function) -> Option<Tree> {
        (self.is_c_family() && function.bytes.len() <= MAX_FUNCTION_BYTES).then_some(())?;
        let start = function.parameters.unwrap_or(function.body);
        let line = self.lines.partition_point(|&it| it as usize <= start);
        let indent = " ".repeat((start - self.lines[line - 1] as usize).min(MAX_FUNCTION_BYTES));
        let parameters = if function.parameters.is_some() { "" } else { "()" };
        let parse = |head, grammar| {
            let text =
                format!("{head}{parameters}\n{indent}{}", &self.text[start..function.bytes.end]);
            let (entries, has_errors) = tree::parse(&text, line as u32 - 1, grammar)?;
            let returns = self.text[function.bytes.start..start].to_owned();
            Some(Tree { text, name: function.name.clone(), returns, entries, has_errors })
        };
        if self.is_c() {
            return parse("int f", &C);
        }
        // Without a return type it is a constructor, which alone may initialise members.
        let as_cxx = parse("f", &CXX)?;
        let may_be_c = as_cxx.has_errors && self.path.ends_with(".h");
        may_be_c.then(|| parse("int f", &C)).flatten().filter(|it| !it.has_errors).or(Some(as_cxx))
    }
}
