//! The block that a report is about, as the source asks for it.

use super::call::Call;
use super::case::Case;
use crate::knowledge::IDIOMS;
use crate::model::{Place, StackRole};
use crate::syntax::{Field, Kind, Node};

/// The place that chose a block's size.
pub(super) struct Sizing<'c> {
    pub(super) call: Call<'c>,
    /// The allocating call, the `new` or the array's declarator.
    pub(super) node: Node<'c>,
    /// What is multiplied to give the size, with each variable that is set once as its value.
    pub(super) factors: Vec<Node<'c>>,
    /// The same, as they are written.
    pub(super) written: Vec<Node<'c>>,
    /// True when the factors count elements and not bytes.
    pub(super) is_typed: bool,
}

impl<'c> Sizing<'c> {
    pub(super) fn of(case: &Case<'c>) -> Option<Self> {
        match case.place()? {
            Place::Stack(_) => Self::of_local(case),
            _ => Self::of_allocation(case.call(StackRole::Allocation)?),
        }
    }

    /// It goes past the functions that only pass their parameter on as the size.
    pub(super) fn of_allocation(mut call: Call<'c>) -> Option<Self> {
        let mut node = call.node()?;
        if node.is(Kind::New) {
            let length = node.child(Field::Declarator).and_then(|it| it.child(Field::Size));
            return Some(Self::new(call, node, Vec::from_iter(length), true));
        }
        let positions = &IDIOMS.allocators.get(&call.callee()?)?.size;
        // A macro or a hook may take other arguments than the allocator that it stands for.
        (node.arguments().count() == positions.last()? + 1).then_some(())?;
        let mut sizes: Vec<_> = positions.iter().filter_map(|&at| node.argument(at)).collect();
        while let Some(passed) =
            sizes.iter().map(|&size| passed_on(call, size)).collect::<Option<Vec<_>>>()
        {
            call = passed[0].0;
            (node, sizes) = (call.node()?, passed.into_iter().map(|(_, size)| size).collect());
        }
        Some(Self::new(call, node, sizes, false))
    }

    fn of_local(case: &Case<'c>) -> Option<Self> {
        let (call, name) = (case.call(StackRole::Variable)?, case.variable()?);
        let array = call.body()?.variables().find(|it| it.name.text() == name)?.array()?;
        Some(Self::new(call, array, Vec::from_iter(array.child(Field::Size)), true))
    }

    fn new(call: Call<'c>, node: Node<'c>, sizes: Vec<Node<'c>>, is_typed: bool) -> Self {
        let written: Vec<_> = sizes.iter().flat_map(|size| size.split("*")).collect();
        let factors = written.iter().flat_map(|it| it.resolved().split("*")).collect();
        Self { call, node, factors, written, is_typed }
    }

    /// What the new block is assigned to.
    pub(super) fn target(&self) -> Option<Node<'c>> {
        self.node.assigned_to().map(|(_, target)| target)
    }

    /// The factors but for a `sizeof` or a 1.
    pub(super) fn counts(&self) -> impl Iterator<Item = Node<'c>> {
        self.factors.iter().copied().filter(|it| !it.is(Kind::Sizeof) && it.number() != Some(1))
    }

    /// How the allocation spells one of its `factors`.
    pub(super) fn as_written(&self, factor: Node<'c>) -> Node<'c> {
        self.written.iter().copied().find(|it| it.resolved() == factor).unwrap_or(factor)
    }

    pub(super) fn is_constant(&self) -> bool {
        let is_macro = |name: &str| !name.bytes().any(|it| it.is_ascii_lowercase());
        self.counts().all(|it| it.number().is_some() || is_macro(it.text()))
    }

    /// Whether `bound`, in the frame `at`, is the number of the block's elements: the same variable,
    /// a member that is set from it, or what some caller passes for both.
    pub(super) fn is_counted_by(&self, at: Call<'c>, bound: Node<'c>) -> bool {
        let counts = Vec::from_iter(
            self.written
                .iter()
                .copied()
                .filter(|it| !it.is(Kind::Sizeof) && it.number() != Some(1)),
        );
        let [count] = counts[..] else { return false };
        let stored = count.function().descendants().filter_map(Node::assigns);
        let stored = stored.filter(|(_, value)| value.is_like(count)).map(|(target, _)| target);
        let ours: Vec<_> = spellings(self.call, count).chain(stored).collect();
        let is_named =
            |it: Node<'_>| matches!(it.kind(), Kind::Name | Kind::Member | Kind::MemberName);
        let is_same = |a: Node<'_>, b: Node<'_>| {
            a.is_like(b) || is_named(a) && is_named(b) && a.last_name() == b.last_name()
        };
        spellings(at, bound).any(|theirs| ours.iter().any(|&ours| is_same(ours, theirs)))
    }
}

fn passed_on<'c>(call: Call<'c>, size: Node<'c>) -> Option<(Call<'c>, Node<'c>)> {
    // `malloc(n ? n : 1)`
    let arm = size.of(Kind::Conditional).and_then(|it| it.child(Field::Consequence));
    call.passed_as(arm.unwrap_or(size).resolved())
}

/// All that stands for the value of `node`, in its frame and in those that pass it down. The name
/// of a parameter says nothing of its value where a caller's is known.
fn spellings<'c>(call: Call<'c>, node: Node<'c>) -> impl Iterator<Item = Node<'c>> {
    let last = call.trace(node).last().map_or(node, |(_, node)| node);
    [last.bare(), last.resolved()].into_iter()
}
