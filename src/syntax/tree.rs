//! Parses one function with tree-sitter, and keeps the result as a flat list.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use super::kind::{Field, Kind};

/// The parser reports progress after every hundred steps, and code takes about one step for two
/// bytes. Text that takes many times more is no code, and recovering from its errors can take minutes.
const BYTES_PER_REPORT: usize = 16;
/// No code nests deeper, and the bound keeps each walk to the root short.
const MAX_DEPTH: usize = 256;

pub(super) struct Grammar {
    language: Language,
    /// By the parser's own numbers.
    kinds: Vec<Kind>,
    fields: Vec<Field>,
}

pub(super) static C: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_c::LANGUAGE.into()));
pub(super) static CXX: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_cpp::LANGUAGE.into()));

impl Grammar {
    fn new(language: Language) -> Self {
        let kinds = (0..language.node_kind_count() as u16).map(|id| language.node_kind_for_id(id));
        let fields = (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id));
        Self {
            kinds: kinds
                .map(|name| name.and_then(|it| it.parse().ok()).unwrap_or_default())
                .collect(),
            fields: fields
                .map(|name| name.and_then(|it| it.parse().ok()).unwrap_or_default())
                .collect(),
            language,
        }
    }
}

/// The named nodes and the operators of a function, each before its children.
pub(super) struct Tree {
    pub(super) text: String,
    /// The function's name, as the source declares it.
    pub(super) name: String,
    /// What stands before its name.
    pub(super) returns: String,
    pub(super) entries: Vec<Entry>,
    pub(super) has_errors: bool,
}

pub(super) struct Entry {
    pub(super) kind: Kind,
    pub(super) field: Field,
    /// The root is its own parent.
    pub(super) parent: u32,
    /// The position after its last descendant.
    pub(super) end: u32,
    pub(super) bytes: Range<u32>,
    /// The line and the column of its first byte, and the line of its last, all from 1.
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) last_line: u32,
}

/// The entries of `text`, whose first line is `first_line`, and whether it has errors.
pub(super) fn parse(text: &str, first_line: u32, grammar: &Grammar) -> Option<(Vec<Entry>, bool)> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let mut reports = 0..8 + text.len() / BYTES_PER_REPORT;
    let mut spend = |_: &ParseState| {
        reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar.language).ok()?;
        let options = ParseOptions::new().progress_callback(&mut spend);
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options))
    })?;
    Some((flatten(&tree, first_line, grammar)?, tree.root_node().has_error()))
}

fn flatten(tree: &tree_sitter::Tree, first_line: u32, grammar: &Grammar) -> Option<Vec<Entry>> {
    let (mut entries, mut open) = (Vec::<Entry>::new(), Vec::new());
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let field = cursor.field_id().map_or(Field::Other, |id| grammar.fields[id.get() as usize]);
        let kind = grammar.kinds.get(node.kind_id() as usize).copied().unwrap_or_default();
        if node.is_named() && kind != Kind::Comment || field == Field::Operator {
            let (at, start) = (entries.len() as u32, node.start_position());
            entries.push(Entry {
                kind,
                field,
                parent: open.last().copied().unwrap_or(0),
                end: at + 1,
                bytes: node.start_byte() as u32..node.end_byte() as u32,
                line: first_line + start.row as u32,
                column: start.column as u32 + 1,
                last_line: first_line + node.end_position().row as u32,
            });
            if cursor.goto_first_child() {
                open.push(at);
                (open.len() <= MAX_DEPTH).then_some(())?;
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(closed) = open.pop() else { return Some(entries) };
            cursor.goto_parent();
            entries[closed as usize].end = entries.len() as u32;
        }
    }
}
