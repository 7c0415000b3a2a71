//! The statements and functions of a source file, found by its braces and semicolons alone. That
//! needs no preprocessor, and serves C, C++, CUDA and HIP alike.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use crate::model::Statement;
use crate::names::{is_name, spell, tokens};

/// The rest of a longer statement, such as a table, is left out.
const MAX_TOKENS: usize = 200;
/// So are further statements on one line.
const MAX_ON_A_LINE: usize = 16;

#[derive(Default)]
pub(super) struct Outline {
    /// In the order of the file. The head of a block, such as `if (n > 0)`, counts as one.
    statements: Vec<Span>,
    functions: Vec<Function>,
    /// All the names in the file.
    names: HashSet<Box<str>>,
}

struct Span {
    lines: RangeInclusive<u32>,
    code: String,
    /// How many statements before it in its function have the same code.
    nth: u32,
    function: Option<usize>,
}

struct Function {
    /// As it is declared: `grow`, `Pool::grow` or `TEST(Pool, Grows)`.
    name: String,
    /// The names that it uses.
    names: HashSet<Box<str>>,
}

/// An outline in the making.
#[derive(Default)]
struct Reader<'t> {
    outline: Outline,
    pending: Vec<(&'t str, u32)>,
    /// The open parentheses in the innermost block, and in each block around it.
    parentheses: usize,
    blocks: Vec<usize>,
    /// How many blocks lie around the function that is open, if one is.
    function_depth: Option<usize>,
    has_just_closed: bool,
    repeats: HashMap<String, u32>,
}

impl Outline {
    pub(super) fn of(text: &str) -> Self {
        let mut reader = Reader::default();
        tokens(text).for_each(|(token, line)| reader.push(token, line));
        reader.end_statement();
        reader.outline
    }

    /// The code on `line`, with whatever its statements have on other lines.
    pub(super) fn statement(&self, path: &str, line: u32) -> Statement {
        let spans = self.spans(line);
        let code = spans.iter().flat_map(|span| tokens(&span.code).map(|(token, _)| token));
        Statement {
            path: path.to_owned(),
            within: spans.last().and_then(|last| Some(self.functions[last.function?].name.clone())),
            code: spell(code),
            nth: if let [only] = spans { only.nth } else { 0 },
        }
    }

    /// Whether the function around `line` uses `name`, or without one, anything in the file does.
    pub(super) fn mentions(&self, name: &str, line: Option<u32>) -> bool {
        let function = line.and_then(|line| self.spans(line).last()?.function);
        function.map_or(&self.names, |index| &self.functions[index].names).contains(name)
    }

    fn spans(&self, line: u32) -> &[Span] {
        let after =
            &self.statements[self.statements.partition_point(|it| *it.lines.end() < line)..];
        &after[..after.iter().take(MAX_ON_A_LINE).take_while(|it| it.lines.contains(&line)).count()]
    }
}

impl<'t> Reader<'t> {
    fn push(&mut self, token: &'t str, line: u32) {
        match token {
            ";" if self.parentheses == 0 => self.end_statement(),
            "{" => {
                if self.function_depth.is_none() {
                    self.open_function();
                }
                self.end_statement();
                self.blocks.push(std::mem::take(&mut self.parentheses));
            }
            "}" => {
                self.end_statement();
                self.parentheses = self.blocks.pop().unwrap_or(0);
                self.has_just_closed =
                    self.function_depth.take_if(|depth| *depth >= self.blocks.len()).is_some();
            }
            _ => {
                self.parentheses += usize::from(token == "(");
                self.parentheses = self.parentheses.saturating_sub((token == ")").into());
                self.pending.push((token, line));
            }
        }
    }

    /// Opens a function, if the block that begins is one.
    fn open_function(&mut self) {
        // In `Pool() : size{0}, cells{} {`, each pair of braces seems to end the function.
        let goes_on = self.has_just_closed && self.pending.first().is_none_or(|it| it.0 == ",");
        if !goes_on {
            let Some(name) = declared(&self.pending) else { return };
            self.outline.functions.push(Function { name, names: HashSet::default() });
            self.repeats.clear();
        }
        self.function_depth = Some(self.blocks.len());
    }

    fn end_statement(&mut self) {
        self.has_just_closed = false;
        let (Some(&(_, first)), Some(&(_, last))) = (self.pending.first(), self.pending.last())
        else {
            return;
        };
        let Outline { statements, functions, names } = &mut self.outline;
        let function = self.function_depth.map(|_| functions.len() - 1);
        let all = || self.pending.iter().map(|&(token, _)| token);
        let used = || all().filter(|token| is_name(token)).map(Box::from);
        names.extend(used());
        function.into_iter().for_each(|index| functions[index].names.extend(used()));
        let code = spell(all().take(MAX_TOKENS));
        let nth = *self.repeats.entry(code.clone()).and_modify(|nth| *nth += 1).or_default();
        statements.push(Span { lines: first..=last, code, nth, function });
        self.pending.clear();
    }
}

/// The function that the head of a block declares, if it has parameters.
fn declared(head: &[(&str, u32)]) -> Option<String> {
    let head: Vec<_> = head.iter().map(|&(token, _)| token).collect();
    let is_macro = |name: &str| name.chars().all(|it| it.is_ascii_uppercase() || it == '_');
    let mut depth = 0;
    let opens = (1..head.len()).filter(|&at| {
        depth += i32::from(head[at] == "(") - i32::from(head[at] == ")");
        head[at] == "(" && depth == 1
    });
    // `__attribute__((cold))` and `EXPORT(int)` only stand before a function's name.
    let opens: Vec<_> = opens.filter(|&at| !head[at - 1].ends_with("__")).collect();
    let Some(&open) = opens.iter().find(|&&at| !is_macro(head[at - 1])) else {
        return Some(spell(head[opens.last()? - 1..].iter().copied().take(MAX_TOKENS)));
    };
    let mut start = open - 1;
    while let [.., _, ":", ":"] = head[..start] {
        start -= 3;
    }
    Some(spell(head[start..open].iter().copied()))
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
        let Statement { within, code, nth, .. } = Outline::of(CODE).statement("a.cc", line);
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
    fn a_name_is_looked_for_in_a_function_or_the_file() {
        let outline = Outline::of(CODE);
        let found = [Some(4), Some(9), None].map(|line| outline.mentions("cells", line));
        assert_eq!(found, [true, false, true]);
    }
}
