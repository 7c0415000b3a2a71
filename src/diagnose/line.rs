//! What the source has on a frame's line, and how values pass from frame to frame.

use std::iter::successors;

use super::call::{Call, MAX_CALLS, is_releaser};
use crate::knowledge::IDIOMS;
use crate::syntax::{Field, Kind, Node, Source};

impl<'c> Call<'c> {
    /// The syntax tree of its function.
    pub(super) fn body(self) -> Option<Node<'c>> {
        self.source()?.function_at(self.line()?)
    }

    /// The nodes of the statements on its line.
    pub(super) fn code(self) -> Vec<Node<'c>> {
        self.body().zip(self.line()).map(|(body, line)| body.on_line(line)).unwrap_or_default()
    }

    /// The call, the `new` or the `delete` on its line that leads to the next frame.
    pub(super) fn node(self) -> Option<Node<'c>> {
        let (code, callee) = (Some(self.code()).filter(|it| !it.is_empty())?, self.callee()?);
        let pick = |fits: &dyn Fn(Node<'c>) -> bool| {
            self.at_column(code.iter().copied().filter(|&it| fits(it)))
        };
        let is_destructor = callee.starts_with('~');
        let by_name = |node: Node<'c>| match node.kind() {
            Kind::New => callee.starts_with("operator new"),
            Kind::Delete => callee.starts_with("operator delete") || is_destructor,
            _ => node.callee() == Some(&callee),
        };
        // A macro or a pointer to a function may stand for it: `FREE(p)`, `hooks->allocate(n)`.
        let roles = [&IDIOMS.words.releases, &IDIOMS.words.allocates];
        let role = roles.into_iter().find(|role| role.match_word(&callee));
        let by_role = |node: Node<'c>| {
            node.callee().zip(role).is_some_and(|(name, role)| role.match_word(name))
        };
        pick(&by_name).or_else(|| pick(&by_role))
    }

    /// The one of `nodes`, or the last that is at the frame's column.
    fn at_column(self, nodes: impl Iterator<Item = Node<'c>>) -> Option<Node<'c>> {
        match &Vec::from_iter(nodes)[..] {
            [only] => Some(*only),
            many => {
                let (line, column) = self.line().zip(self.frame().symbol.column)?;
                many.iter().rfind(|node| node.covers(line, column)).copied()
            }
        }
    }

    /// The pointers through which its line may have reached the memory in the report.
    pub(super) fn pointers(self) -> Vec<Node<'c>> {
        let mut found: Vec<Node<'c>> = match self.called().and(self.node()) {
            Some(call) if call.is(Kind::Delete) => call.children().map(Node::bare).collect(),
            // In C, `pool->release(p)` is given no more than its arguments.
            Some(call) => call
                .receiver()
                .filter(|_| !self.source().is_some_and(Source::is_c))
                .into_iter()
                .chain(call.arguments())
                .filter(|&it| may_point(it))
                .collect(),
            None => self.accesses().into_iter().filter_map(Node::dereferenced).collect(),
        };
        found.iter_mut().for_each(|pointer| *pointer = pointer.base());
        let firsts = found
            .iter()
            .enumerate()
            .filter(|&(at, it)| !found[..at].iter().any(|old| old.is_like(*it)));
        firsts.map(|(_, &pointer)| pointer).collect()
    }

    /// The `*p`, `p->n` and `p[i]` on its line; only those at the frame's column, if any is.
    pub(super) fn accesses(self) -> Vec<Node<'c>> {
        let mut all = self.code();
        all.retain(|node| {
            node.dereferenced().is_some() && !node.ancestors().any(|it| it.is(Kind::Sizeof))
        });
        let place = self.line().zip(self.frame().symbol.column);
        let is_there =
            |node: &Node<'_>| place == Some(node.child(Field::Member).unwrap_or(*node).start());
        if all.iter().any(is_there) {
            all.retain(is_there);
        }
        all
    }

    /// What its caller passes for `node`, if that is a parameter that still has its value.
    pub(super) fn passed_as(self, node: Node<'c>) -> Option<(Self, Node<'c>)> {
        let caller = self.caller().filter(|caller| caller.depth == self.depth + 1)?;
        Some((caller, caller.node()?.argument(node.parameter()?)?))
    }

    /// `node`, and what each caller in turn passes for it.
    pub(super) fn trace(self, node: Node<'c>) -> impl Iterator<Item = (Self, Node<'c>)> {
        successors(Some((self, node)), |&(call, node)| call.passed_as(node.resolved()))
            .take(MAX_CALLS)
    }

    /// Whether C++ code that its line does not spell out has freed the block: a destructor, or a
    /// method of a container. The unwinder loses their frames if they are in the shared library.
    pub(super) fn deletes_implicitly(self) -> bool {
        self.outside().last().is_some_and(|name| name.starts_with("operator delete"))
            && !self.code().iter().any(|node| node.is(Kind::Delete))
    }

    /// Whether its function hands a new block to its caller: by its name, or by returning the result
    /// of the call on its line.
    pub(super) fn is_allocator(self) -> bool {
        let name = self.name();
        let returns = || self.node()?.outer().parent()?.of(Kind::Return);
        !self.is_test() && (IDIOMS.words.allocates.match_word(&name) || returns().is_some())
    }

    /// The first of its callers that is no allocator, or else the last.
    pub(super) fn past_allocators(self) -> Self {
        self.outwards().find(|call| !call.is_allocator() || call.caller().is_none()).unwrap_or(self)
    }

    /// What the call on its line releases, where there is just one candidate.
    pub(super) fn released(self) -> Option<Node<'c>> {
        let node = self.node()?;
        if self.callee().is_some_and(|name| name.starts_with("realloc")) {
            return node.argument(0);
        }
        only(self.pointers())
            .filter(|_| node.is(Kind::Delete) || node.callee().is_some_and(is_releaser))
    }
}

/// The one of `items`, unless there are none or several.
pub(super) fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// False for an argument that is surely no pointer.
fn may_point(argument: Node<'_>) -> bool {
    match argument.base().variable() {
        Some(variable) => {
            variable.stars() > 0 || variable.array().is_some() || !variable.is_primitive()
        }
        None => matches!(
            argument.base().kind(),
            Kind::Name | Kind::Member | Kind::Subscript | Kind::Pointer
        ),
    }
}
