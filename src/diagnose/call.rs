//! A frame of the project in its stack, and its code.

use std::iter::successors;
use std::sync::Arc;

use foldhash::HashMap;

use crate::knowledge::{Globs, IDIOMS};
use crate::model::{Mark, OwnedFrame, Owner, Trace};
use crate::names::{base_name, file_name, intercepted, qualified_name, words};
use crate::syntax::{Field, Kind, Node, Source};

/// A walk looks at no more of a stack's frames.
const MAX_CALLS: usize = 64;

/// The files of the frames that the checkout has, by their paths in it.
pub(crate) type Sources = HashMap<String, Arc<Source>>;

#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    frames: &'c [OwnedFrame],
    /// Its position in the stack.
    pub(super) depth: usize,
    sources: &'c Sources,
}

impl<'c> Call<'c> {
    pub(super) fn innermost(stack: &'c Trace, sources: &'c Sources) -> Option<Self> {
        Self { frames: &stack.frames, depth: 0, sources }.own_from(0)
    }

    fn own_from(self, from: usize) -> Option<Self> {
        let depth =
            (from..self.frames.len()).find(|&at| self.frames[at].owner == Owner::Project)?;
        Some(Self { depth, ..self })
    }

    /// The project's next frame.
    pub(super) fn caller(self) -> Option<Self> {
        self.own_from(self.depth + 1)
    }

    /// Itself and its callers.
    pub(super) fn outwards(self) -> impl Iterator<Item = Self> + Clone {
        successors(Some(self), |call| call.caller()).take(MAX_CALLS)
    }

    /// Whether its function hands a new block to its caller: by its name, or by returning the result
    /// of the call on its line.
    pub(super) fn is_allocator(self) -> bool {
        let name = self.name();
        let returns = || self.node()?.outer().parent()?.of(Kind::Return);
        !self.is_test() && (has_word(&name, &IDIOMS.words.allocates) || returns().is_some())
    }

    /// The first of its callers that is no allocator, or else the last.
    pub(super) fn past_allocators(self) -> Self {
        self.outwards().find(|call| !call.is_allocator() || call.caller().is_none()).unwrap_or(self)
    }

    /// The same, for the functions that allocate any size of block for anyone, as `xmalloc` does.
    pub(super) fn past_wrappers(self) -> Self {
        let wraps =
            |call: &Self| has_word(&call.name(), &IDIOMS.words.wraps) && call.caller().is_some();
        self.outwards().find(|call| !wraps(call)).unwrap_or(self)
    }

    pub(super) fn frame(self) -> &'c OwnedFrame {
        &self.frames[self.depth]
    }

    pub(super) fn line(self) -> Option<u32> {
        self.frame().symbol.line.filter(|&line| line > 0)
    }

    pub(super) fn file(self) -> Option<&'c str> {
        self.frame().path.as_deref().or(self.frame().symbol.file.as_deref())
    }

    /// Its function's qualified name. Where UBSan prints none, the source has it.
    pub(super) fn function(self) -> Option<String> {
        let printed = self.frame().symbol.function.as_deref().map(qualified_name);
        printed.or_else(|| self.frame().statement.as_ref()?.within.clone())
    }

    pub(super) fn name(self) -> String {
        self.function().map(|name| base_name(&name)).unwrap_or_default()
    }

    /// Its file and its function, as a link names them.
    pub(super) fn scope(self) -> String {
        format!("{} {}", self.file().unwrap_or_default(), self.function().unwrap_or_default())
    }

    pub(super) fn is_in_same_function(self, other: Self) -> bool {
        let (ours, theirs) = (&self.frame().symbol, &other.frame().symbol);
        ours.function.is_some() && (&ours.function, &ours.file) == (&theirs.function, &theirs.file)
    }

    pub(super) fn is_at_same_line(self, other: Self) -> bool {
        let (ours, theirs) = (&self.frame().symbol, &other.frame().symbol);
        ours == theirs
            || self.is_in_same_function(other) && ours.line.is_some() && ours.line == theirs.line
    }

    /// Whether its function or its file is a test's or a fuzzer's, by name.
    pub(super) fn is_test(self) -> bool {
        let file = self.file().unwrap_or_default();
        // The folders above the project's root may have any name.
        let file = if self.frame().path.is_some() { file } else { file_name(file) };
        has_word(&self.name(), &IDIOMS.words.tests) || has_word(file, &IDIOMS.words.tests)
    }

    /// The last names of the frames that it runs outside the project, from the one that it called.
    pub(super) fn outside(self) -> impl Iterator<Item = String> {
        let inner = self.frames[..self.depth].iter().rev();
        let foreign = inner.take_while(|frame| frame.owner != Owner::Project);
        foreign.filter_map(|frame| frame.symbol.function.as_deref()).map(plain_name)
    }

    /// Whether C++ code that its line does not spell out has freed the block: a destructor, or a
    /// method of a container. The unwinder loses their frames if they are in the shared library.
    pub(super) fn deletes_implicitly(self) -> bool {
        self.outside().last().is_some_and(|name| name.starts_with("operator delete"))
            && !self.code().iter().any(|node| node.is(Kind::Delete))
    }

    /// Whether the frames inside it pass through a third party's library.
    pub(super) fn is_calling_vendor(self) -> bool {
        let mut inner =
            self.frames[..self.depth].iter().rev().take_while(|it| it.owner != Owner::Project);
        inner.any(|frame| frame.owner == Owner::Vendor)
    }

    /// The frame just inside it.
    pub(super) fn called(self) -> Option<&'c OwnedFrame> {
        self.frames.get(self.depth.checked_sub(1)?)
    }

    /// The last name of the function that it called.
    pub(super) fn callee(self) -> Option<String> {
        self.called()?.symbol.function.as_deref().map(plain_name)
    }

    /// Its file, unless that has changed since the log was made.
    pub(super) fn source(self) -> Option<&'c Source> {
        let statement = self.frame().statement.as_ref().filter(|it| it.text.is_some())?;
        self.sources.get(&statement.path).map(|source| &**source)
    }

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
        let (code, callee) = (self.code(), self.callee()?);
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
        let role = roles.into_iter().find(|role| has_word(&callee, role));
        let by_role = |node: Node<'c>| {
            node.callee().zip(role).is_some_and(|(name, role)| has_word(name, role))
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

    /// Its own line.
    pub(super) fn mark(self) -> Mark {
        let source = self.frame().statement.as_ref().and_then(|it| it.text.clone());
        let file = self.file().map(str::to_owned);
        Mark { function: self.function(), file, line: self.line(), source, ..Mark::default() }
    }

    /// Another line of its function, if one is known.
    pub(super) fn mark_line(self, line: Option<u32>) -> Mark {
        let Some(number) = line else { return self.mark() };
        Mark { line, source: self.source().and_then(|source| source.line(number)), ..self.mark() }
    }

    /// The line of `node`, which is in its function.
    pub(super) fn mark_at(self, node: Node<'_>) -> Mark {
        self.mark_line(Some(node.line()))
    }

    /// The line of `node`, which is in some function of its file.
    pub(super) fn mark_beside(self, node: Node<'_>) -> Mark {
        Mark { function: Some(node.function_name().to_owned()), ..self.mark_at(node) }
    }
}

/// The one of `items`, unless there are none or several.
pub(super) fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// Whether one of the words in `name` is among `list`.
pub(super) fn has_word(name: &str, list: &Globs) -> bool {
    words(name).iter().any(|word| list.matches(word))
}

/// Whether a function's name says that it releases what it is given.
pub(super) fn is_releaser(name: &str) -> bool {
    name.starts_with('~') || has_word(name, &IDIOMS.words.releases)
}

fn plain_name(function: &str) -> String {
    intercepted(&base_name(function)).to_owned()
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
