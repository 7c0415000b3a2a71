//! The state of reading one name of the Itanium C++ ABI, and the small pieces of its grammar.

use super::node::{Node, Part, Tree, join};

/// Real names nest a few dozen levels deep. A deeper one must not overflow the stack.
const DEEPEST: usize = 192;
/// A tree is dropped by recursion, and can be as deep as its name is long.
const LONGEST: usize = 16 << 10;

/// The classes of the standard library that have a code: their short and their full spelling,
/// and the name of their constructors.
const STANDARD: [(&str, &str, &str, &str); 6] = [
    ("Sa", "allocator", "", "allocator"),
    ("Sb", "basic_string", "", "basic_string"),
    ("Ss", "string", "<char, std::char_traits<char>, std::allocator<char>>", "basic_string"),
    ("Si", "istream", "<char, std::char_traits<char>>", "basic_istream"),
    ("So", "ostream", "<char, std::char_traits<char>>", "basic_ostream"),
    ("Sd", "iostream", "<char, std::char_traits<char>>", "basic_iostream"),
];

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub(super) rest: &'a str,
    /// The earlier parts that `S_`, `S0_` and so on stand for.
    pub(super) substitutions: Vec<Tree<'a>>,
    /// The template arguments that `T_`, `T0_` and so on stand for.
    pub(super) arguments: Vec<Tree<'a>>,
    /// Parameters in the type of a conversion operator, with the index of their argument.
    pub(super) later: Vec<(Tree<'a>, usize)>,
    pub(super) in_conversion: bool,
    pub(super) in_lambda: bool,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(name: &'a str) -> Self {
        Self { rest: name, ..Self::default() }
    }

    /// The whole name, with the suffix of a compiler's clone.
    pub(super) fn symbol(mut self) -> Option<Tree<'a>> {
        self.expect("_Z").filter(|()| self.rest.len() <= LONGEST)?;
        let encoding = self.encoding()?;
        match self.rest {
            "" => Some(encoding),
            suffix => suffix.starts_with('.').then(|| join![encoding, " (", suffix, ")"]),
        }
    }

    /// Runs a rule that may recur.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let parsed = if self.depth > DEEPEST { None } else { rule(self) };
        self.depth -= 1;
        parsed
    }

    pub(super) fn peek(&self, ahead: usize) -> u8 {
        self.rest.as_bytes().get(ahead).copied().unwrap_or(0)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.expect(text).is_some()
    }

    pub(super) fn expect(&mut self, text: &str) -> Option<()> {
        self.rest = self.rest.strip_prefix(text)?;
        Some(())
    }

    pub(super) fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    pub(super) fn take_while(&mut self, wanted: fn(&u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().take_while(wanted).count()).unwrap_or_default()
    }

    pub(super) fn digits(&mut self) -> &'a str {
        self.take_while(u8::is_ascii_digit)
    }

    /// Digits and the `_` after them.
    pub(super) fn ordinal(&mut self) -> Option<&'a str> {
        let digits = self.digits();
        self.expect("_").map(|()| digits)
    }

    /// The text that `table` gives for the code that comes next.
    pub(super) fn code(&mut self, table: &[(&str, &'static str)]) -> Option<&'static str> {
        table.iter().find(|(code, _)| self.eat(code)).map(|(_, text)| *text)
    }

    /// Items up to and including `end`.
    pub(super) fn until(
        &mut self,
        end: &str,
        item: impl Fn(&mut Self) -> Option<Tree<'a>>,
    ) -> Option<Vec<Tree<'a>>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
        }
        Some(items)
    }

    pub(super) fn identifier(&mut self) -> Option<&'a str> {
        let length = self.digits().parse().ok()?;
        let name = self.take(length)?;
        Some(if name.starts_with("_GLOBAL__N") { "(anonymous namespace)" } else { name })
    }

    pub(super) fn qualifiers(&mut self) -> String {
        let [restrict, volatile, constant] = ["r", "V", "K"].map(|code| self.eat(code));
        let words = [(constant, " const"), (volatile, " volatile"), (restrict, " restrict")];
        words.iter().filter(|(present, _)| *present).map(|(_, word)| *word).collect()
    }

    /// Makes `tree` available to later substitutions.
    pub(super) fn remember(&mut self, tree: Tree<'a>) -> Tree<'a> {
        self.substitutions.push(tree.clone());
        tree
    }

    pub(super) fn substitution(&mut self) -> Option<Tree<'a>> {
        if let Some(&(_, short, arguments, base)) = STANDARD.iter().find(|row| self.eat(row.0)) {
            let structor = matches!(self.peek(0), b'C' | b'D') && self.peek(1).is_ascii_digit();
            let name =
                if structor { join!["std::", base, arguments] } else { join!["std::", short] };
            return Some(Node::Name(name, base).tree());
        }
        self.expect("S")?;
        let number = self.take_while(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
        self.expect("_")?;
        self.substitutions.get(index(number, 36)?).cloned()
    }

    pub(super) fn template_parameter(&mut self) -> Option<Tree<'a>> {
        self.expect("T")?;
        let index = index(self.ordinal()?, 10)?;
        if self.in_conversion {
            let later = Node::Later(Default::default()).tree();
            self.later.push((later.clone(), index));
            return Some(later);
        }
        if self.in_lambda {
            return Some("auto".tree());
        }
        let argument = self.arguments.get(index)?;
        Some(match &**argument {
            Node::List(elements) => Node::Pack(elements.clone()).tree(),
            _ => argument.clone(),
        })
    }
}

/// The index that the digits stand for: 0 in `S_`, 1 in `S0_`, 2 in `S1_`.
fn index(number: &str, radix: u32) -> Option<usize> {
    if number.is_empty() {
        Some(0)
    } else {
        usize::from_str_radix(number, radix).ok()?.checked_add(1)
    }
}
