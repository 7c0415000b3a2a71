//! The grammar of the expressions that templates and `decltype` put into a signature.

use super::node::{Node, Part, Tree, join};
use super::parser::Parser;

// How loosely operators bind. Those of the other binary operators stand in the table.
const POSTFIX: u8 = 1;
const UNARY: u8 = 2;
const CAST: u8 = 3;
const LOGICAL_OR: u8 = 15;
const CONDITIONAL: u8 = 16;
const ASSIGN: u8 = 17;
const COMMA: u8 = 18;

#[rustfmt::skip]
const OPERATORS: [(&str, &str, u8); 50] = [
    ("cl", "()", POSTFIX), ("ix", "[]", POSTFIX), ("pt", "->", POSTFIX), ("dt", ".", POSTFIX),
    ("pp", "++", POSTFIX), ("mm", "--", POSTFIX),
    ("nw", "new", UNARY), ("na", "new[]", UNARY), ("dl", "delete", UNARY),
    ("da", "delete[]", UNARY), ("aw", "co_await", UNARY), ("ps", "+", UNARY), ("ng", "-", UNARY),
    ("ad", "&", UNARY), ("de", "*", UNARY), ("co", "~", UNARY), ("nt", "!", UNARY),
    ("pm", "->*", 4), ("ds", ".*", 4), ("ml", "*", 5), ("dv", "/", 5), ("rm", "%", 5),
    ("pl", "+", 6), ("mi", "-", 6), ("ls", "<<", 7), ("rs", ">>", 7), ("ss", "<=>", 8),
    ("lt", "<", 9), ("gt", ">", 9), ("le", "<=", 9), ("ge", ">=", 9), ("eq", "==", 10),
    ("ne", "!=", 10), ("an", "&", 11), ("eo", "^", 12), ("or", "|", 13), ("aa", "&&", 14),
    ("oo", "||", LOGICAL_OR),
    ("aS", "=", ASSIGN), ("pL", "+=", ASSIGN), ("mI", "-=", ASSIGN), ("mL", "*=", ASSIGN),
    ("dV", "/=", ASSIGN), ("rM", "%=", ASSIGN), ("aN", "&=", ASSIGN), ("oR", "|=", ASSIGN),
    ("eO", "^=", ASSIGN), ("lS", "<<=", ASSIGN), ("rS", ">>=", ASSIGN), ("cm", ",", COMMA),
];

const CASTS: [(&str, &str); 4] = [
    ("sc", "static_cast"),
    ("dc", "dynamic_cast"),
    ("rc", "reinterpret_cast"),
    ("cc", "const_cast"),
];

const LITERAL_SUFFIXES: [(&str, &str); 6] =
    [("i", ""), ("j", "u"), ("l", "l"), ("m", "ul"), ("x", "ll"), ("y", "ull")];

pub(super) struct Operator {
    pub(super) symbol: &'static str,
    binding: u8,
}

impl<'a> Parser<'a> {
    pub(super) fn operator(&mut self) -> Option<Operator> {
        let &(_, symbol, binding) = OPERATORS.iter().find(|(code, ..)| self.eat(code))?;
        Some(Operator { symbol, binding })
    }

    pub(super) fn expression(&mut self) -> Option<Tree<'a>> {
        self.nested(|parser| {
            let global = if parser.eat("gs") { "::" } else { "" };
            match parser.operator() {
                Some(operator) => {
                    let text = parser.operation(&operator, global)?;
                    Some(Node::Expression(text, operator.binding).tree())
                }
                None if global.is_empty() => parser.keyword_or_value(),
                None => Some(join![global, parser.dependent_name()?]),
            }
        })
    }

    /// An expression, in parentheses if it binds as loosely as `limit`.
    fn operand(&mut self, limit: u8) -> Option<Tree<'a>> {
        Some(Node::Operand(self.expression()?, limit).tree())
    }

    fn operands(&mut self, end: &str) -> Option<Node<'a>> {
        self.until(end, |parser| parser.operand(COMMA)).map(Node::List)
    }

    fn operation(&mut self, operator: &Operator, global: &'a str) -> Option<Tree<'a>> {
        let Operator { symbol, binding } = *operator;
        Some(match (symbol, binding) {
            ("()", _) => join![self.expression()?, "(", self.operands("E")?, ")"],
            ("[]", _) => join![self.operand(POSTFIX)?, "[", self.expression()?, "]"],
            ("++" | "--", _) if self.eat("_") => join![symbol, self.operand(UNARY)?],
            ("++" | "--", _) => join![self.operand(UNARY)?, symbol],
            ("new" | "new[]", _) => join![global, symbol, self.allocation()?],
            ("delete" | "delete[]", _) => join![global, symbol, " ", self.expression()?],
            (_, UNARY) => join![symbol, self.operand(UNARY)?],
            ("." | "->" | ".*" | "->*", _) => {
                join![self.operand(binding + 1)?, symbol, self.operand(binding)?]
            }
            (",", _) => join![self.expression()?, ", ", self.operand(COMMA)?],
            (_, ASSIGN) => join![self.operand(LOGICAL_OR)?, " ", symbol, " ", self.operand(COMMA)?],
            _ => join![self.operand(binding + 1)?, " ", symbol, " ", self.operand(binding)?],
        })
    }

    /// What follows `new`.
    fn allocation(&mut self) -> Option<Tree<'a>> {
        let place = if self.eat("_") { "".tree() } else { join!["(", self.operands("_")?, ")"] };
        let ty = self.ty()?;
        self.eat("pi");
        let values = if self.eat("E") { "".tree() } else { join!["(", self.operands("E")?, ")"] };
        Some(join![place, " ", ty, values])
    }

    fn keyword_or_value(&mut self) -> Option<Tree<'a>> {
        let (text, binding) = if let Some(cast) = self.code(&CASTS) {
            (join![cast, "<", self.ty()?, ">(", self.expression()?, ")"], POSTFIX)
        } else if let Some(word) = self.code(&[("st", "sizeof ("), ("at", "alignof (")]) {
            (join![word, self.ty()?, ")"], UNARY)
        } else if let Some(word) =
            self.code(&[("sz", "sizeof ("), ("az", "alignof ("), ("nx", "noexcept (")])
        {
            (join![word, self.expression()?, ")"], UNARY)
        } else if self.eat("cv") {
            let ty = self.ty()?;
            let values =
                if self.eat("_") { self.operands("E")?.tree() } else { self.expression()? };
            (join!["(", ty, ")(", values, ")"], CAST)
        } else if self.eat("qu") {
            let (test, then) = (self.operand(CONDITIONAL)?, self.expression()?);
            (join![test, " ? ", then, " : ", self.operand(COMMA)?], CONDITIONAL)
        } else {
            return self.value();
        };
        Some(Node::Expression(text, binding).tree())
    }

    fn value(&mut self) -> Option<Tree<'a>> {
        match self.peek(0) {
            b'L' => self.literal(),
            b'T' => self.template_parameter(),
            _ if self.eat("fpT") => Some("this".tree()),
            _ if self.eat("fp") => self.function_parameter(),
            _ if self.eat("fL") => {
                self.digits();
                self.expect("p")?;
                self.function_parameter()
            }
            _ if self.eat("sp") => Some(Node::Expansion(self.expression()?).tree()),
            _ if self.eat("sZ") => {
                Some(join!["sizeof...(", Node::Expansion(self.expression()?), ")"])
            }
            _ if self.eat("il") => Some(join!["{", self.operands("E")?, "}"]),
            _ if self.eat("tl") => Some(join![self.ty()?, "{", self.operands("E")?, "}"]),
            _ if self.eat("u") => {
                let name = self.identifier()?;
                Some(join![name, "(", Node::List(self.until("E", Self::template_argument)?), ")"])
            }
            _ => self.dependent_name(),
        }
    }

    fn function_parameter(&mut self) -> Option<Tree<'a>> {
        self.qualifiers();
        Some(join!["fp", self.ordinal()?])
    }

    /// A name that the compiler could not look up, with its scopes.
    fn dependent_name(&mut self) -> Option<Tree<'a>> {
        let mut parts = Vec::new();
        if self.eat("sr") {
            let listed = self.eat("N") || self.peek(0).is_ascii_digit();
            if !self.peek(0).is_ascii_digit() {
                parts.push(self.ty()?);
            }
            if listed {
                parts.extend(self.until("E", Self::simple_name)?);
            }
        }
        let last = if self.eat("dn") {
            join!["~", if self.peek(0).is_ascii_digit() { self.simple_name()? } else { self.ty()? }]
        } else if self.eat("on") {
            let name = self.operator_name(false)?;
            self.maybe_instance(name)?
        } else {
            self.simple_name()?
        };
        Some(parts.into_iter().rfold(last, |name, scope| join![scope, "::", name]))
    }

    fn simple_name(&mut self) -> Option<Tree<'a>> {
        let name = self.identifier()?.tree();
        self.maybe_instance(name)
    }

    pub(super) fn literal(&mut self) -> Option<Tree<'a>> {
        const WORDS: [(&str, &str); 4] =
            [("b0", "false"), ("b1", "true"), ("Dn0", "nullptr"), ("Dn", "nullptr")];
        self.expect("L")?;
        let value = if self.eat("_Z") || self.eat("Z") {
            self.encoding()?
        } else if let Some(word) = self.code(&WORDS) {
            word.tree()
        } else if let Some(suffix) = self.code(&LITERAL_SUFFIXES) {
            join![self.integer(), suffix]
        } else {
            join!["(", self.ty()?, ")", self.integer()]
        };
        self.expect("E").map(|()| value)
    }

    fn integer(&mut self) -> Tree<'a> {
        join![if self.eat("n") { "-" } else { "" }, self.digits()]
    }
}
