//! The comparisons that keep an index inside its block, and those that fail to.

use super::block::Sizing;
use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use crate::knowledge::IDIOMS;
use crate::syntax::{Field, Kind, Node};

/// A comparison that holds wherever an access runs.
pub(super) struct Bound<'c> {
    comparison: Node<'c>,
    pub(super) index: Node<'c>,
    pub(super) limit: Node<'c>,
    /// True when the index may equal the limit.
    pub(super) is_inclusive: bool,
    pub(super) is_loop: bool,
}

/// The upper bounds on the index of `access`: from the loops and the `if`s around it, and from those
/// before it that leave.
pub(super) fn bounds_of(access: Node<'_>) -> impl Iterator<Item = Bound<'_>> {
    let earlier = access.function().all(Kind::If).filter(move |it| it.dominates(access));
    let leaves = |it: &Node<'_>| {
        let arm = it.child(Field::Consequence).into_iter().flat_map(Node::descendants);
        arm.into_iter().any(|it| matches!(it.kind(), Kind::Return | Kind::Goto | Kind::Break))
    };
    let passed = earlier.filter(leaves).filter_map(|it| Some((it.child(Field::Condition)?, false)));
    let comparisons = access.guards().chain(passed).flat_map(|(condition, holds)| {
        condition.split(if holds { "&&" } else { "||" }).into_iter().map(move |it| (it, holds))
    });
    comparisons.filter_map(move |(comparison, holds)| {
        let (left, right) = comparison.operands(&["<", "<=", ">", ">="])?;
        let operator = comparison.operator();
        let (index, limit) =
            if operator.starts_with('<') == holds { (left, right) } else { (right, left) };
        let used = access.index()?;
        let is_loop = comparison.statement().is(Kind::Loop);
        let is_inclusive = operator.ends_with('=') == holds;
        let is_same = used.is_like(index)
            || used.is_like(index.resolved())
            || used.is(Kind::Update) && used.base().is_like(index);
        is_same.then_some(Bound { comparison, index, limit, is_inclusive, is_loop })
    })
}

/// A bound that lets the index reach the end of the block, or far past it.
pub(super) fn diagnose<'c>(
    case: &Case<'c>,
    sizing: Option<&Sizing<'c>>,
    used: Call<'c>,
) -> Option<Draft> {
    let block = case.block();
    // A struct's first byte outside the block may be that of any member.
    let is_next_element = block.is_none_or(|it| it.offset > Some(0) && it.distance() < 64);
    let element = case.access_size().filter(|_| used.called().is_none());
    let mut bounds = used
        .accesses()
        .into_iter()
        .flat_map(|access| bounds_of(access).map(move |it| (access, it)));
    let (mistake, access, bound) = bounds.find_map(|(access, bound)| {
        let array = access.dereferenced()?;
        let (_, limit) = used.trace(bound.limit).last()?;
        let is_in_bytes = limit.resolved().of(Kind::Sizeof).and_then(|it| it.child(Field::Value));
        if is_in_bytes.is_some_and(|it| Some(it.last_name()) == case.variable())
            && element > Some(1)
        {
            return Some(("bytes-for-count", access, bound));
        }
        let elements =
            block.and_then(|it| it.size?.checked_div(element?)).or_else(|| case.array_length());
        let is_count = sizing.is_some_and(|it| it.is_counted_by(used, bound.limit))
            || elements.is_some() && value_of(used, limit) == elements
            || measures(bound.limit.resolved(), array, element);
        (bound.is_inclusive && is_count && is_next_element).then_some(("off-by-one", access, bound))
    })?;
    let Bound { comparison, index, limit, .. } = bound;
    let mended = match comparison.operator() {
        "<=" => "<",
        ">=" => ">",
        ">" => ">=",
        _ => "<=",
    };
    let blame = used.mark_at(comparison);
    let draft =
        Draft::new(mistake, blame.clone()).quote("comparison", comparison).quote("access", access);
    let draft =
        draft.quote("index", index).quote("limit", limit).quote("array", access.dereferenced());
    Some(draft.with("operator", comparison.operator()).with("mended", mended).mark("bound", blame))
}

/// The value of a number, or of a macro that the frame's file defines as one.
fn value_of(call: Call<'_>, node: Node<'_>) -> Option<u64> {
    node.resolved()
        .number()
        .or_else(|| call.source()?.constant(node.resolved().of(Kind::Name)?.text()))
}

/// Whether `limit` is `array.size()`, `sizeof array / sizeof *array`, or the `sizeof` of bytes.
fn measures(limit: Node<'_>, array: Node<'_>, element: Option<u64>) -> bool {
    let is_of_array = |it: Node<'_>| {
        it.is(Kind::Sizeof) && it.child(Field::Value).is_some_and(|it| it.is_like(array))
    };
    let is_size = limit.callee().is_some_and(|name| IDIOMS.names.lengths.matches(name));
    is_size && limit.receiver().is_some_and(|it| it.is_like(array))
        || limit.operands(&["/"]).is_some_and(|(whole, _)| is_of_array(whole))
        || is_of_array(limit) && element == Some(1)
}
