//! The statements and functions of a source file, found by its braces and semicolons alone. That
//! needs no preprocessor, and serves C, C++, CUDA and HIP alike.

use std::hash::BuildHasher;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use nom::Offset;

use crate::names::{is_name, spell, tokens};

/// The rest of a longer statement, such as a table, is left out.
const MAX_TOKENS: usize = 200;
/// So are further statements on one line.
const MAX_ON_A_LINE: usize = 16;

/// The names that some code uses, gathered when first asked for.
type Names = OnceLock<HashSet<Box<str>>>;

/// It holds positions in the text, which each question is given again.
#[derive(Default)]
pub(super) struct Outline {
    /// In the order of the file. The head of a block, such as `if (n > 0)`, counts as one.
    statements: Vec<Span>,
    pub(super) functions: Vec<Function>,
    names: Names,
}

struct Span {
    lines: RangeInclusive<u32>,
    bytes: Range<usize>,
    /// How many statements before it in its function have the same code.
    nth: u32,
    function: Option<usize>,
}

pub(super) struct Function {
    /// As it is declared: `grow`, `Pool::grow` or `TEST(Pool, Grows)`.
    pub(super) name: String,
    pub(super) bytes: Range<usize>,
    /// Where its parameters start, unless a macro declares it, and where its body does.
    pub(super) parameters: Option<usize>,
    pub(super) body: usize,
    pub(super) lines: RangeInclusive<u32>,
    names: Names,
}

impl Function {
    pub(super) fn last_name(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or_default()
    }
}

/// An outline in the making.
#[derive(Default)]
struct Reader<'t> {
    text: &'t str,
    outline: Outline,
    pending: Vec<&'t str>,
    pending_lines: (u32, u32),
    /// The open parentheses in the innermost block, and in each block around it.
    parentheses: usize,
    blocks: Vec<usize>,
    /// How many blocks were open at each `#if` that has not ended.
    conditionals: Vec<usize>,
    /// How many blocks lie around the function that is open, if one is.
    function_depth: Option<usize>,
    has_just_closed: bool,
    /// By the hash of a statement's tokens.
    repeats: HashMap<u64, u32>,
}

impl Outline {
    pub(super) fn of(text: &str) -> Self {
        let (mut reader, mut end) = (Reader { text, ..Reader::default() }, 0);
        for (token, line) in tokens(text) {
            let start = text.offset(token);
            reader.pass_over(&text[end..start]);
            reader.push(token, line);
            end = start + token.len();
        }
        reader.end_statement();
        reader.outline
    }

    /// The function around `line`; the code on it, with whatever its statements have on other lines;
    /// and how many statements before it have the same.
    pub(super) fn statement(&self, text: &str, line: u32) -> (Option<String>, String, u32) {
        let spans = self.spans(line);
        let code = spans.iter().flat_map(|span| tokens(&text[span.bytes.clone()]).take(MAX_TOKENS));
        let within =
            spans.last().and_then(|last| Some(self.functions[last.function?].name.clone()));
        (within, spell(code.map(|(token, _)| token)), if let [only] = spans { only.nth } else { 0 })
    }

    /// The position of the function that `line` is part of. Of several, it is the last.
    pub(super) fn function_at(&self, line: u32) -> Option<usize> {
        let at = self.functions.partition_point(|it| *it.lines.start() <= line).checked_sub(1)?;
        self.functions[at].lines.contains(&line).then_some(at)
    }

    /// Whether the function around `line` uses `name`, or without one, anything in the file does.
    pub(super) fn mentions(&self, text: &str, name: &str, line: Option<u32>) -> bool {
        let function = line.and_then(|line| self.spans(line).last()?.function);
        let function = function.map(|at| &self.functions[at]);
        let (names, text) =
            function.map_or((&self.names, text), |it| (&it.names, &text[it.bytes.clone()]));
        let all = || tokens(text).map(|(token, _)| token).filter(|token| is_name(token));
        names.get_or_init(|| all().map(Box::from).collect()).contains(name)
    }

    fn spans(&self, line: u32) -> &[Span] {
        let after =
            &self.statements[self.statements.partition_point(|it| *it.lines.end() < line)..];
        &after[..after.iter().take(MAX_ON_A_LINE).take_while(|it| it.lines.contains(&line)).count()]
    }
}

impl<'t> Reader<'t> {
    /// Reads what lies between two tokens. Both arms of an `#if` may open the same block.
    fn pass_over(&mut self, gap: &str) {
        let lines = gap.as_bytes().contains(&b'#').then(|| gap.lines()).into_iter().flatten();
        for directive in lines.filter_map(|line| line.trim_start().strip_prefix('#')) {
            match directive.trim_start().as_bytes() {
                [b'i', b'f', ..] => self.conditionals.push(self.blocks.len()),
                [b'e', b'l', ..] => {
                    self.blocks.truncate(self.conditionals.last().copied().unwrap_or(usize::MAX));
                    self.function_depth.take_if(|depth| *depth >= self.blocks.len());
                }
                [b'e', b'n', b'd', ..] => drop(self.conditionals.pop()),
                _ => {}
            }
        }
    }

    fn push(&mut self, token: &'t str, line: u32) {
        match token {
            ";" if self.parentheses == 0 => self.end_statement(),
            "{" => {
                if self.function_depth.is_none() {
                    self.open_function(self.text.offset(token));
                }
                self.end_statement();
                self.blocks.push(std::mem::take(&mut self.parentheses));
            }
            "}" => {
                self.end_statement();
                self.parentheses = self.blocks.pop().unwrap_or(0);
                if let Some(open) = self.function_depth.and(self.outline.functions.last_mut()) {
                    open.bytes.end = self.text.offset(token) + 1;
                    open.lines = *open.lines.start()..=line;
                }
                self.has_just_closed =
                    self.function_depth.take_if(|depth| *depth >= self.blocks.len()).is_some();
            }
            _ => {
                self.parentheses += usize::from(token == "(");
                self.parentheses = self.parentheses.saturating_sub((token == ")").into());
                let first = if self.pending.is_empty() { line } else { self.pending_lines.0 };
                self.pending_lines = (first, line);
                self.pending.push(token);
            }
        }
    }

    /// Opens a function, if the block that begins at `body` is one.
    fn open_function(&mut self, body: usize) {
        // In `Pool() : size{0}, cells{} {`, each pair of braces seems to end the function.
        let goes_on = self.has_just_closed && self.pending.first().is_none_or(|&it| it == ",");
        if !goes_on {
            let Some((name, parameters)) = declared(&self.pending) else { return };
            self.outline.functions.push(Function {
                name,
                bytes: self.text.offset(self.pending[0])..body + 1,
                parameters: parameters.map(|open| self.text.offset(open)),
                body,
                lines: self.pending_lines.0..=self.pending_lines.1,
                names: Names::new(),
            });
            self.repeats.clear();
        }
        self.function_depth = Some(self.blocks.len());
    }

    fn end_statement(&mut self) {
        self.has_just_closed = false;
        let (Some(first), Some(last)) = (self.pending.first(), self.pending.last()) else { return };
        let code = self.repeats.hasher().hash_one(&self.pending);
        self.outline.statements.push(Span {
            lines: self.pending_lines.0..=self.pending_lines.1,
            bytes: self.text.offset(first)..self.text.offset(last) + last.len(),
            nth: *self.repeats.entry(code).and_modify(|nth| *nth += 1).or_default(),
            function: self.function_depth.map(|_| self.outline.functions.len() - 1),
        });
        self.pending.clear();
    }
}

/// The function that the head of a block declares, if it has parameters, and the token that opens
/// them unless it is a macro.
fn declared<'t>(head: &[&'t str]) -> Option<(String, Option<&'t str>)> {
    let is_macro = |name: &str| name.chars().all(|it| it.is_ascii_uppercase() || it == '_');
    let (mut depth, mut angles) = (0, 0);
    let opens = (1..head.len()).filter(|&at| {
        // The parentheses in `std::function<int()>` are no parameters, but `operator<(` has some.
        angles += i32::from(
            depth == 0 && head[at] == "<" && is_name(head[at - 1]) && head[at - 1] != "operator",
        );
        angles -= i32::from(depth == 0 && head[at] == ">" && angles > 0);
        depth += i32::from(head[at] == "(") - i32::from(head[at] == ")");
        head[at] == "(" && depth == 1 && angles == 0
    });
    // `__attribute__((cold))` and `EXPORT(int)` only stand before a function's name.
    let is_part = |at: usize| head[at - 1].ends_with("__") || head[at - 1] == "operator";
    let opens: Vec<_> = opens.filter(|&at| !is_part(at)).collect();
    let Some(&open) = opens.iter().find(|&&at| !is_macro(head[at - 1])) else {
        return Some((spell(head[opens.last()? - 1..].iter().copied().take(MAX_TOKENS)), None));
    };
    // `PREFIX(grow)(int by)`
    if let [.., name, ")"] = head[..open]
        && is_name(name)
    {
        return Some((name.to_owned(), Some(head[open])));
    }
    let operator = head[..open].iter().rposition(|&it| it == "operator").filter(|at| open - at < 5);
    let mut start = operator.unwrap_or(open - 1);
    start -= usize::from(head[..start].ends_with(&["~"]));
    while let [.., _, ":", ":"] = head[..start] {
        start -= 3;
    }
    Some((spell(head[start..open].iter().copied()), Some(head[open])))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "namespace app {
__attribute__((cold)) EXPORT(int) Pool::grow(int by) {
    for (int i = 0; i < by; ++i)
        cells[i] =
            next();
    step(); step();
    step();
}
TEST(Pool, Grows) { grow(2); }
Pool::Pool() : size{0}, cells{} {
    grow(1);
}
}";

    fn at(line: u32) -> Option<(String, String, u32)> {
        let (within, code, nth) = Outline::of(CODE).statement(CODE, line);
        Some((within?, code, nth))
    }

    #[test]
    fn a_line_gives_its_whole_statements() {
        let grow = |code: &str, nth| Some(("Pool::grow".to_owned(), code.to_owned(), nth));
        assert_eq!(at(5), grow("for(int i=0;i<by;++i)cells[i]=next()", 0));
        assert_eq!([at(6), at(7), at(8)], [grow("step()step()", 0), grow("step()", 2), None]);
        assert_eq!(at(9).unwrap().0, "TEST(Pool, Grows)");
        assert_eq!(at(11).unwrap().0, "Pool::Pool");
    }

    #[test]
    fn functions_are_found_past_conditionals_and_by_odd_names() {
        let code = "#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\n}
            Pool::~Pool() {}\nint Pool::operator()(int) {}\nPool &operator=(Pool) {}
            std::function<int()> maker() {}
            int LIB(grow)(int by) {}";
        let outline = Outline::of(code);
        let names = [6, 7, 8, 9, 10, 11]
            .map(|line| &outline.functions[outline.function_at(line).unwrap()].name);
        assert_eq!(names, ["f", "Pool::~Pool", "Pool::operator()", "operator=", "maker", "grow"]);
    }

    #[test]
    fn a_name_is_looked_for_in_a_function_or_the_file() {
        let outline = Outline::of(CODE);
        let found = [Some(4), Some(9), None].map(|line| outline.mentions(CODE, "cells", line));
        assert_eq!(found, [true, false, true]);
    }
}
