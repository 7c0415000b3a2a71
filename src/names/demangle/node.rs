//! The tree of a mangled name, and how it prints.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::{Rc, Weak};

/// Substitutions let a short name stand for a tree of any size and depth.
const MOST_STEPS: usize = 1 << 20;
const DEEPEST: usize = 512;

pub(super) type Tree<'a> = Rc<Node<'a>>;

pub(super) enum Node<'a> {
    Text(Cow<'a, str>),
    /// Parts that print one after another.
    Join(Vec<Tree<'a>>),
    /// A name, and the part of it that its constructors are called by.
    Name(Tree<'a>, &'a str),
    /// Parts that print with commas between them.
    List(Vec<Tree<'a>>),
    /// An expression, and how loosely its operator binds.
    Expression(Tree<'a>, u8),
    /// An expression that needs parentheses if it binds as loosely as this.
    Operand(Tree<'a>, u8),
    Qualified(Tree<'a>, String),
    /// A type, and the `*` or `Class::*` after it.
    Pointer(Tree<'a>, Tree<'a>),
    Reference {
        to: Tree<'a>,
        rvalue: bool,
    },
    Array {
        of: Tree<'a>,
        length: Tree<'a>,
    },
    /// A function or, without a name, its type. `rest` runs from the parameters on.
    Function {
        result: Option<Tree<'a>>,
        name: Option<Tree<'a>>,
        rest: Tree<'a>,
    },
    /// A template parameter that stands for many arguments.
    Pack(Vec<Tree<'a>>),
    /// A pattern that prints once for each element of the packs in it.
    Expansion(Tree<'a>),
    /// A template parameter that is used before its argument is given.
    Later(OnceCell<Weak<Node<'a>>>),
}

/// Anything that can be a part of [`join!`].
pub(super) trait Part<'a> {
    fn tree(self) -> Tree<'a>;
}

impl<'a> Part<'a> for Tree<'a> {
    fn tree(self) -> Tree<'a> {
        self
    }
}

impl<'a> Part<'a> for Node<'a> {
    fn tree(self) -> Tree<'a> {
        Rc::new(self)
    }
}

impl<'a> Part<'a> for &'a str {
    fn tree(self) -> Tree<'a> {
        Node::Text(self.into()).tree()
    }
}

impl<'a> Part<'a> for String {
    fn tree(self) -> Tree<'a> {
        Node::Text(self.into()).tree()
    }
}

macro_rules! join {
    ($($part:expr),+) => { std::rc::Rc::new(Node::Join(vec![$($part.tree()),+])) };
}
pub(super) use join;

impl<'a> Node<'a> {
    /// What a constructor of this class is called.
    pub(super) fn base_name(&self) -> &'a str {
        match self {
            Self::Name(_, base) | Self::Text(Cow::Borrowed(base)) => base,
            _ => "",
        }
    }
}

/// The text of a tree, unless it passes the limits.
pub(super) fn print(node: &Node<'_>) -> Option<String> {
    let mut printer = Printer::default();
    printer.whole(node)?;
    Some(printer.out)
}

/// C declarators wrap what they declare, so each node prints a left and a right side.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

#[derive(Default)]
struct Printer {
    out: String,
    /// Within an expansion: the element being printed, and the pack's length once one is met.
    element: usize,
    pack_length: Option<usize>,
    steps: usize,
    depth: usize,
}

impl Printer {
    fn whole(&mut self, node: &Node<'_>) -> Option<()> {
        self.side(node, Side::Left)?;
        self.side(node, Side::Right)
    }

    fn side(&mut self, node: &Node<'_>, side: Side) -> Option<()> {
        self.steps += 1;
        self.depth += 1;
        if self.steps > MOST_STEPS || self.depth > DEEPEST {
            return None;
        }
        match (node, side) {
            (Node::Pack(_) | Node::Later(_), _) => {
                if let Some(target) = self.target(node) {
                    self.side(&target, side)?;
                }
            }
            (Node::Pointer(to, mark), _) => self.pointer(to, mark, side)?,
            (Node::Reference { to, rvalue }, _) => self.reference(to, *rvalue, side)?,
            (_, Side::Left) => self.left(node)?,
            (_, Side::Right) => self.right(node)?,
        }
        self.depth -= 1;
        Some(())
    }

    fn left(&mut self, node: &Node<'_>) -> Option<()> {
        match node {
            Node::Text(text) => self.out.push_str(text),
            Node::Join(parts) => parts.iter().try_for_each(|part| self.whole(part))?,
            Node::Name(inner, _) | Node::Expression(inner, _) => self.whole(inner)?,
            Node::List(items) => self.list(items)?,
            Node::Operand(inner, limit) => {
                let wrap = matches!(**inner, Node::Expression(_, binding) if binding >= *limit);
                self.out.extend(wrap.then_some('('));
                self.whole(inner)?;
                self.out.extend(wrap.then_some(')'));
            }
            Node::Qualified(inner, qualifiers) => {
                self.side(inner, Side::Left)?;
                self.out.push_str(qualifiers);
            }
            Node::Array { of, .. } => self.side(of, Side::Left)?,
            Node::Function { result, name, .. } => {
                if let Some(result) = result {
                    self.side(result, Side::Left)?;
                    if name.is_none() || !self.has_right_side(result) {
                        self.out.push(' ');
                    }
                }
                name.iter().try_for_each(|name| self.whole(name))?;
            }
            Node::Expansion(pattern) => self.expansion(pattern)?,
            _ => {}
        }
        Some(())
    }

    fn right(&mut self, node: &Node<'_>) -> Option<()> {
        match node {
            Node::Qualified(inner, _) => self.side(inner, Side::Right),
            Node::Array { of, length } => {
                self.out.push_str(if self.out.ends_with(']') { "[" } else { " [" });
                self.whole(length)?;
                self.out.push(']');
                self.side(of, Side::Right)
            }
            Node::Function { result, rest, .. } => {
                self.whole(rest)?;
                result.iter().try_for_each(|result| self.side(result, Side::Right))
            }
            _ => Some(()),
        }
    }

    fn list(&mut self, items: &[Tree<'_>]) -> Option<()> {
        let start = self.out.len();
        for item in items {
            let before_comma = self.out.len();
            if before_comma > start {
                self.out.push_str(", ");
            }
            let before_item = self.out.len();
            self.whole(item)?;
            if self.out.len() == before_item {
                self.out.truncate(before_comma);
            }
        }
        Some(())
    }

    fn expansion(&mut self, pattern: &Node<'_>) -> Option<()> {
        let outer = (std::mem::take(&mut self.element), self.pack_length.take());
        let start = self.out.len();
        self.whole(pattern)?;
        match self.pack_length {
            None => self.out.push_str("..."),
            Some(0) => self.out.truncate(start),
            Some(length) => (1..length).try_for_each(|element| {
                self.element = element;
                self.out.push_str(", ");
                self.whole(pattern)
            })?,
        }
        (self.element, self.pack_length) = outer;
        Some(())
    }

    /// A reference to a reference is one reference, and an rvalue one only if both are.
    fn reference(&mut self, to: &Tree<'_>, rvalue: bool, side: Side) -> Option<()> {
        match self.target(to).as_deref().unwrap_or(to) {
            Node::Reference { to, rvalue: inner } => {
                self.side(&Node::Reference { to: to.clone(), rvalue: rvalue && *inner }, side)
            }
            _ => self.pointer(to, &Node::Text(if rvalue { "&&" } else { "&" }.into()), side),
        }
    }

    fn pointer(&mut self, to: &Tree<'_>, mark: &Node<'_>, side: Side) -> Option<()> {
        let is_member = matches!(mark, Node::Join(_));
        let (open, close) = match *self.unqualified(to) {
            Node::Array { .. } if !is_member => (" (", ")"),
            Node::Array { .. } | Node::Function { .. } => ("(", ")"),
            _ if is_member => (" ", ""),
            _ => ("", ""),
        };
        if side == Side::Right {
            self.out.push_str(close);
            return self.side(to, side);
        }
        self.side(to, side)?;
        self.out.push_str(open);
        self.whole(mark)
    }

    fn has_right_side(&mut self, node: &Tree<'_>) -> bool {
        let mut node = self.unqualified(node);
        for _ in 0..DEEPEST {
            let (Node::Pointer(to, _) | Node::Reference { to, .. }) = &*node else { break };
            node = self.unqualified(to);
        }
        matches!(*node, Node::Array { .. } | Node::Function { .. })
    }

    fn unqualified<'a>(&mut self, node: &Tree<'a>) -> Tree<'a> {
        let mut node = node.clone();
        for _ in 0..DEEPEST {
            node = match (self.target(&node), &*node) {
                (Some(target), _) => target,
                (None, Node::Qualified(inner, _)) => inner.clone(),
                _ => break,
            };
        }
        node
    }

    /// What a template parameter stands for just now.
    fn target<'a>(&mut self, node: &Node<'a>) -> Option<Tree<'a>> {
        match node {
            Node::Pack(elements) => {
                self.pack_length.get_or_insert(elements.len());
                elements.get(self.element).cloned()
            }
            Node::Later(target) => target.get()?.upgrade(),
            _ => None,
        }
    }
}
