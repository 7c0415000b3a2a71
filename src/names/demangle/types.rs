//! The grammar of types.

use super::name::Signature;
use super::node::{Node, Part, Tree, join};
use super::parser::Parser;

#[rustfmt::skip]
const BUILTIN: [(&str, &str); 28] = [
    ("v", "void"), ("b", "bool"), ("c", "char"), ("a", "signed char"), ("h", "unsigned char"),
    ("s", "short"), ("t", "unsigned short"), ("i", "int"), ("j", "unsigned int"), ("l", "long"),
    ("m", "unsigned long"), ("x", "long long"), ("y", "unsigned long long"), ("n", "__int128"),
    ("o", "unsigned __int128"), ("f", "float"), ("d", "double"), ("e", "long double"),
    ("g", "__float128"), ("w", "wchar_t"), ("z", "..."), ("Dh", "half"), ("Du", "char8_t"),
    ("Ds", "char16_t"), ("Di", "char32_t"), ("Da", "auto"), ("Dc", "decltype(auto)"),
    ("Dn", "std::nullptr_t"),
];

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Option<Tree<'a>> {
        if let Some(builtin) = self.code(&BUILTIN) {
            return Some(builtin.tree());
        }
        if self.eat("DF") {
            return Some(join!["_Float", self.ordinal()?]);
        }
        let ty = if self.peek(0) == b'S' && self.peek(1) != b't' {
            let earlier = self.substitution()?;
            if self.peek(0) != b'I' {
                return Some(earlier);
            }
            self.maybe_instance(earlier)?
        } else {
            self.nested(Self::compound)?
        };
        Some(self.remember(ty))
    }

    fn compound(&mut self) -> Option<Tree<'a>> {
        let qualifiers = self.qualifiers();
        if self.peek(0) == b'F' || self.rest.starts_with("Do") {
            return self.function_type(qualifiers);
        }
        let node = if !qualifiers.is_empty() {
            Node::Qualified(self.ty()?, qualifiers)
        } else if self.eat("P") {
            Node::Pointer(self.ty()?, "*".tree())
        } else if let Some(mark) = self.code(&[("R", "&"), ("O", "&&")]) {
            Node::Reference { to: self.ty()?, rvalue: mark == "&&" }
        } else if self.eat("M") {
            let class = self.ty()?;
            Node::Pointer(self.ty()?, join![class, "::*"])
        } else if self.eat("A") {
            let length = self.length()?;
            Node::Array { of: self.ty()?, length }
        } else if self.eat("Dp") {
            Node::Expansion(self.ty()?)
        } else {
            return self.named_type();
        };
        Some(node.tree())
    }

    fn named_type(&mut self) -> Option<Tree<'a>> {
        if self.eat("Dv") {
            let length = self.length()?;
            return Some(join![self.ty()?, " vector[", length, "]"]);
        }
        if self.eat("C") {
            return Some(join![self.ty()?, " complex"]);
        }
        if self.eat("u") {
            let name = self.identifier()?;
            if !self.eat("I") {
                return Some(name.tree());
            }
            return Some(join![name, "(", Node::List(self.until("E", Self::ty)?), ")"]);
        }
        match self.peek(0) {
            b'D' => self.decltype(),
            b'T' => {
                let parameter = self.template_parameter()?;
                // After a conversion's type, arguments belong to the operator.
                if self.peek(0) != b'I' || self.in_conversion {
                    return Some(parameter);
                }
                let template = self.remember(parameter);
                self.maybe_instance(template)
            }
            _ => self.name(&mut Signature::default()),
        }
    }

    fn function_type(&mut self, mut qualifiers: String) -> Option<Tree<'a>> {
        let exceptions = if self.eat("Do") { " noexcept" } else { "" };
        self.expect("F")?;
        self.eat("Y");
        let result = Some(self.ty()?);
        let mut parameters = Vec::new();
        qualifiers += loop {
            if let Some(reference) = self.code(&[("E", ""), ("RE", " &"), ("OE", " &&")]) {
                break reference;
            }
            if !self.eat("v") {
                parameters.push(self.ty()?);
            }
        };
        let rest = join!["(", Node::List(parameters), ")", qualifiers, exceptions];
        Some(Node::Function { result, name: None, rest }.tree())
    }

    /// The length of an array or vector, which may be absent.
    fn length(&mut self) -> Option<Tree<'a>> {
        if let Some(digits) = self.ordinal() {
            return Some(digits.tree());
        }
        let length = self.expression()?;
        self.expect("_").map(|()| length)
    }

    pub(super) fn decltype(&mut self) -> Option<Tree<'a>> {
        self.expect("Dt").or_else(|| self.expect("DT"))?;
        let value = self.expression()?;
        self.expect("E").map(|()| join!["decltype(", value, ")"])
    }
}
