//! The grammar of functions and their names.

use std::mem::{replace, take};
use std::rc::Rc;

use super::node::{Node, Part, Tree, join};
use super::parser::Parser;

/// What the name of a function says of its signature.
#[derive(Default)]
pub(super) struct Signature {
    /// False for a name that is only mentioned, whose template arguments bind no parameters.
    declared: bool,
    is_template: bool,
    /// True for constructors, destructors and conversions.
    no_result: bool,
    qualifiers: String,
}

impl<'a> Parser<'a> {
    /// A function with its signature, or a variable.
    pub(super) fn encoding(&mut self) -> Option<Tree<'a>> {
        let outer = (take(&mut self.arguments), take(&mut self.in_lambda));
        let encoding = self.nested(|parser| match parser.peek(0) {
            b'T' | b'G' => parser.special_name(),
            _ => parser.function(),
        });
        (self.arguments, self.in_lambda) = outer;
        encoding
    }

    /// A special name: a thunk or wrapper that the compiler made for a function or variable.
    fn special_name(&mut self) -> Option<Tree<'a>> {
        const FOR_FUNCTIONS: [(&str, &str); 5] = [
            ("Th", "non-virtual thunk to "),
            ("Tv", "virtual thunk to "),
            ("Tc", "covariant return thunk to "),
            ("TW", "thread-local wrapper routine for "),
            ("TH", "thread-local initialization routine for "),
        ];
        let offsets = match self.peek(1) {
            b'h' => 1,
            b'v' => 2,
            _ => 0,
        };
        let covariant = self.peek(1) == b'c';
        let what = self.code(&FOR_FUNCTIONS)?;
        self.skip_offsets(offsets)?;
        for _ in 0..if covariant { 2 } else { 0 } {
            let offsets = if self.take(1)? == "v" { 2 } else { 1 };
            self.skip_offsets(offsets)?;
        }
        Some(join![what, self.encoding()?])
    }

    fn skip_offsets(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| {
            self.eat("n");
            self.ordinal().map(drop)
        })
    }

    fn function(&mut self) -> Option<Tree<'a>> {
        let mut signature = Signature { declared: true, ..Signature::default() };
        let pending = self.later.len();
        let name = self.name(&mut signature)?;
        for (parameter, index) in self.later.split_off(pending) {
            if let Node::Later(target) = &*parameter {
                target.set(Rc::downgrade(self.arguments.get(index)?)).ok()?;
            }
        }
        let at_end = |parser: &Self| matches!(parser.peek(0), 0 | b'E' | b'.' | b'_');
        if at_end(self) {
            return Some(name);
        }
        let has_result = signature.is_template && !signature.no_result;
        let result = if has_result { Some(self.ty()?) } else { None };
        let mut parameters = Vec::new();
        if !self.eat("v") {
            while !at_end(self) {
                parameters.push(self.ty()?);
            }
        }
        let rest = join!["(", Node::List(parameters), ")", signature.qualifiers];
        Some(Node::Function { result, name: Some(name), rest }.tree())
    }

    pub(super) fn name(&mut self, signature: &mut Signature) -> Option<Tree<'a>> {
        if self.eat("N") {
            return self.scoped_name(signature);
        }
        if self.eat("Z") {
            return self.nested(|parser| parser.local_name(signature));
        }
        let scope = self.eat("St").then(|| "std".tree());
        let name = if scope.is_none() && self.peek(0) == b'S' {
            self.substitution()?
        } else {
            let name = self.component(scope, signature)?;
            if self.peek(0) == b'I' { self.remember(name) } else { name }
        };
        if self.peek(0) == b'I' { self.instance(name, signature) } else { Some(name) }
    }

    fn scoped_name(&mut self, signature: &mut Signature) -> Option<Tree<'a>> {
        signature.qualifiers = self.qualifiers();
        signature.qualifiers += self.code(&[("O", " &&"), ("R", " &")]).unwrap_or_default();
        let mut name = None;
        while !self.eat("E") {
            signature.is_template = false;
            let longer = match (self.peek(0), self.peek(1)) {
                (b'S', _) => {
                    name = Some(if self.eat("St") { "std".tree() } else { self.substitution()? });
                    continue;
                }
                (b'T', _) => self.template_parameter()?,
                (b'I', _) => self.instance(name?, signature)?,
                (b'D', b't' | b'T') => self.decltype()?,
                _ => self.component(name, signature)?,
            };
            name = Some(self.remember(longer));
            self.eat("M");
        }
        // The whole name is a substitution candidate only where it is used as a type.
        self.substitutions.pop();
        name
    }

    /// Something declared inside a function.
    fn local_name(&mut self, signature: &mut Signature) -> Option<Tree<'a>> {
        let function = self.encoding()?;
        self.expect("E")?;
        if self.eat("d") {
            self.ordinal()?;
        }
        let outer = take(&mut self.arguments);
        let entity = if self.eat("s") { "string literal".tree() } else { self.name(signature)? };
        if !signature.declared {
            self.arguments = outer;
        }
        // Equal names in one function get a discriminator, such as `_0`, which is not printed.
        if self.peek(0) == b'_' && self.peek(1).is_ascii_digit() {
            self.take(2);
        } else if self.eat("__") {
            self.ordinal()?;
        }
        Some(join![function, "::", entity])
    }

    /// One more component after `scope`.
    fn component(
        &mut self,
        scope: Option<Tree<'a>>,
        signature: &mut Signature,
    ) -> Option<Tree<'a>> {
        self.eat("L");
        let mut name = match self.peek(0) {
            b'1'..=b'9' => self.identifier()?.tree(),
            b'U' => self.unnamed()?,
            b'C' | b'D' => {
                signature.no_result = true;
                self.structor(scope.as_ref()?.base_name())?
            }
            _ => {
                signature.no_result = self.rest.starts_with("cv");
                self.operator_name(signature.declared)?
            }
        };
        let base = name.base_name();
        while self.eat("B") {
            name = join![name, "[abi:", self.identifier()?, "]"];
        }
        if let Some(scope) = scope {
            name = join![scope, "::", name];
        }
        Some(Node::Name(name, base).tree())
    }

    /// A constructor or destructor.
    fn structor(&mut self, class: &'a str) -> Option<Tree<'a>> {
        let tilde = if self.take(1)? == "D" { "~" } else { "" };
        let inherited = self.eat("I");
        self.take(1).filter(|variant| variant.as_bytes()[0].is_ascii_digit())?;
        if inherited {
            self.nested(|parser| parser.name(&mut Signature { declared: true, ..<_>::default() }))?;
        }
        Some(join![tilde, class])
    }

    /// A closure or a type without a name.
    fn unnamed(&mut self) -> Option<Tree<'a>> {
        if self.eat("Ut") {
            return Some(join!["'unnamed", self.ordinal()?, "'"]);
        }
        self.expect("Ul")?;
        let outer = replace(&mut self.in_lambda, true);
        let parameters = if self.eat("vE") { Vec::new() } else { self.until("E", Self::ty)? };
        self.in_lambda = outer;
        Some(join!["'lambda", self.ordinal()?, "'(", Node::List(parameters), ")"])
    }

    pub(super) fn operator_name(&mut self, declared: bool) -> Option<Tree<'a>> {
        if self.eat("cv") {
            let outer = replace(&mut self.in_conversion, declared);
            let target = self.ty()?;
            self.in_conversion = outer;
            return Some(join!["operator ", target]);
        }
        if self.eat("li") {
            return Some(join!["operator\"\" ", self.identifier()?]);
        }
        let symbol = self.operator()?.symbol;
        Some(join![
            "operator",
            if symbol.starts_with(char::is_alphabetic) { " " } else { "" },
            symbol
        ])
    }

    /// `template` with the arguments that come next.
    pub(super) fn instance(
        &mut self,
        template: Tree<'a>,
        signature: &mut Signature,
    ) -> Option<Tree<'a>> {
        self.expect("I")?;
        if signature.declared {
            self.arguments.clear();
        }
        let mut arguments = Vec::new();
        while !self.eat("E") {
            let argument = self.template_argument()?;
            if signature.declared {
                self.arguments.push(argument.clone());
            }
            arguments.push(argument);
        }
        signature.is_template = true;
        let base = template.base_name();
        Some(Node::Name(join![template, "<", Node::List(arguments), ">"], base).tree())
    }

    /// `name`, with template arguments if any come next.
    pub(super) fn maybe_instance(&mut self, name: Tree<'a>) -> Option<Tree<'a>> {
        if self.peek(0) == b'I' {
            self.instance(name, &mut Signature::default())
        } else {
            Some(name)
        }
    }

    pub(super) fn template_argument(&mut self) -> Option<Tree<'a>> {
        self.nested(|parser| match (parser.peek(0), parser.peek(1)) {
            (b'X', _) => {
                parser.take(1);
                let value = parser.expression()?;
                parser.expect("E").map(|()| value)
            }
            (b'J', _) => {
                parser.take(1);
                Some(Node::List(parser.until("E", Self::template_argument)?).tree())
            }
            (b'L', _) => parser.literal(),
            (b'T', b'y' | b'n' | b't' | b'p' | b'k') => {
                parser.skip_parameter_declaration()?;
                parser.template_argument()
            }
            _ => parser.ty(),
        })
    }

    /// clang declares a template's parameter before its argument where overloads could clash.
    fn skip_parameter_declaration(&mut self) -> Option<Tree<'a>> {
        self.nested(|parser| match parser.take(2)? {
            "Ty" => Some("".tree()),
            "Tn" => parser.ty(),
            "Tk" => parser.name(&mut Signature::default()),
            "Tp" => parser.skip_parameter_declaration(),
            "Tt" => parser.until("E", Self::skip_parameter_declaration).map(|_| "".tree()),
            _ => None,
        })
    }
}
