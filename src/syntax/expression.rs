//! The parts of one expression.

use std::iter::successors;

use super::kind::{Field, Kind};
use super::node::Node;

impl<'t> Node<'t> {
    pub(crate) fn operator(self) -> &'t str {
        self.child(Field::Operator).map_or("", Node::text)
    }

    /// The operands of a binary expression with one of these operators.
    pub(crate) fn operands(self, operators: &[&str]) -> Option<(Self, Self)> {
        operators.contains(&self.operator()).then_some(())?;
        Some((self.child(Field::Left)?.bare(), self.child(Field::Right)?.bare()))
    }

    /// The terms of a sum or the factors of a product; itself if it is neither.
    pub(crate) fn split(self, operator: &str) -> Vec<Self> {
        match self.bare().operands(&[operator]) {
            Some((left, right)) => [left.split(operator), right.split(operator)].concat(),
            None => vec![self.bare()],
        }
    }

    /// The one operand of `!x`, `*p`, `p->next` or `a[i]`, if it has this operator.
    pub(crate) fn operand(self, operator: &str) -> Option<Self> {
        self.child(Field::Argument).filter(|_| self.operator() == operator).map(Node::bare)
    }

    /// What it only puts in parentheses or casts.
    fn wrapped(self) -> Option<Self> {
        match self.kind() {
            Kind::Parentheses => self.children().last(),
            Kind::Cast => self.child(Field::Value),
            Kind::Call if self.callee()?.ends_with("_cast") => self.argument(0),
            _ => None,
        }
    }

    /// Itself without parentheses and casts.
    pub(crate) fn bare(self) -> Self {
        successors(Some(self), |node| node.wrapped()).last().unwrap_or(self)
    }

    /// The outermost expression that has its value.
    pub(crate) fn outer(self) -> Self {
        let wrapper = |node: &Self| {
            let is_arm = |it: Self| it.is(Kind::Conditional) && node.role() != Field::Condition;
            let mut above = node.ancestors().skip(1).take(2);
            above.find(|&it| it.bare() == node.bare() || is_arm(it) && node.parent() == Some(it))
        };
        successors(Some(self), wrapper).last().unwrap_or(self)
    }

    /// The last name of the function that it calls: `erase` for `items.erase(it)`.
    pub(crate) fn callee(self) -> Option<&'t str> {
        Some(self.of(Kind::Call)?.child(Field::Function)?.last_name())
    }

    /// `size` for `pool->size`, `Pool::size` and `size<int>`.
    pub(crate) fn last_name(self) -> &'t str {
        let inner = |node: &Self| node.child(Field::Member).or(node.child(Field::Name));
        successors(Some(self.bare()), inner).last().map_or("", Node::text)
    }

    /// The object whose method it calls.
    pub(crate) fn receiver(self) -> Option<Self> {
        let method = self.of(Kind::Call)?.child(Field::Function)?.of(Kind::Member)?;
        method.child(Field::Argument).map(Node::bare)
    }

    pub(crate) fn arguments(self) -> impl Iterator<Item = Self> {
        self.child(Field::Arguments).into_iter().flat_map(Node::children).map(Node::bare)
    }

    pub(crate) fn argument(self, position: usize) -> Option<Self> {
        self.arguments().nth(position)
    }

    /// The call or the `new` that has it as an argument.
    pub(crate) fn passed_to(self) -> Option<Self> {
        let list = self.outer().parent()?.of(Kind::Arguments)?;
        list.parent().filter(|_| list.role() == Field::Arguments)
    }

    /// The `i` of `a[i]`.
    pub(crate) fn index(self) -> Option<Self> {
        let index = self.child(Field::Index)?;
        Some(if index.is(Kind::Arguments) { index.children().next()? } else { index }.bare())
    }

    /// The pointer or the array through which it reaches memory: the `p` of `*p`, `p->n` and `p[i]`.
    pub(crate) fn dereferenced(self) -> Option<Self> {
        match self.kind() {
            Kind::Subscript => self.child(Field::Argument).map(Node::bare),
            Kind::Pointer | Kind::Member => self.operand("*").or(self.operand("->")),
            _ => None,
        }
    }

    /// Itself without the arithmetic on it: `p` for `p + n`, `p++` and `&p[n]`.
    pub(crate) fn base(self) -> Self {
        let inner = |node: &Self| match node.kind() {
            Kind::Binary => node.operands(&["+", "-"]).map(|(left, _)| left),
            Kind::Update => node.child(Field::Argument).map(Node::bare),
            Kind::Pointer => node.operand("&")?.of(Kind::Subscript)?.dereferenced(),
            _ => None,
        };
        successors(Some(self.bare()), inner).last().unwrap_or(self)
    }

    /// The variable at which it starts: `pool` for `&pool->cells[i].name` and `pool.data() + 1`.
    pub(crate) fn root_name(self) -> Option<Self> {
        let inner = |node: &Self| node.receiver().or(node.child(Field::Argument)).map(Node::base);
        successors(Some(self.base()), inner).last()?.of(Kind::Name)
    }

    /// Whether it reads like `other`, whatever its spaces.
    pub(crate) fn is_like(self, other: Node<'_>) -> bool {
        let solid = |byte: &u8| !byte.is_ascii_whitespace();
        let (ours, theirs) = (self.bare().text().bytes(), other.bare().text().bytes());
        ours.filter(solid).eq(theirs.filter(solid))
    }

    /// Whether some part of it reads like `part`.
    pub(crate) fn mentions(self, part: Node<'_>) -> bool {
        self.all(part.bare().kind()).any(|node| node.is_like(part))
    }

    /// The value of a whole number, `'\0'` or a null pointer.
    pub(crate) fn number(self) -> Option<u64> {
        match self.bare().of(Kind::Literal)?.text() {
            "'\\0'" | "NULL" | "nullptr" => Some(0),
            text => match text.trim_end_matches(['u', 'U', 'l', 'L']).split_once(['x', 'X']) {
                Some((_, hex)) => u64::from_str_radix(hex, 16).ok(),
                None => text.trim_end_matches(['u', 'U', 'l', 'L']).parse().ok(),
            },
        }
    }

    /// The target and the value of `a = b`, `int a = b`, `T a(b)` or a constructor's `a(b)`.
    pub(crate) fn assigns(self) -> Option<(Self, Self)> {
        let (target, value) = match self.kind() {
            Kind::Assignment => return self.operands(&["="]),
            // C++ has no `Initializer` in `if (T *a = b)`.
            Kind::Initializer | Kind::Declaration => {
                (self.child(Field::Declarator)?.declared()?, self.child(Field::Value)?)
            }
            Kind::MemberInitializer => (self.children().next()?, self.children().last()?),
            _ => return None,
        };
        let only = value.of(Kind::Arguments).filter(|list| list.children().count() == 1);
        Some((target, only.and_then(|list| list.children().next()).unwrap_or(value).bare()))
    }

    /// The assignment that has it as its value, and that one's target.
    pub(crate) fn assigned_to(self) -> Option<(Self, Self)> {
        let outer = self.outer();
        outer.ancestors().skip(1).take(2).find_map(|node| {
            let (target, value) = node.assigns()?;
            (value == outer.bare()).then_some((node, target))
        })
    }

    /// The name in a declarator.
    pub(super) fn declared(self) -> Option<Self> {
        let inner = |node: &Self| match node.kind() {
            Kind::ReferenceDeclarator => node.children().next(),
            _ => node.child(Field::Declarator),
        };
        successors(Some(self), inner).last()?.of(Kind::Name)
    }
}
