//! Goes past the helpers that only do as they are told, to the caller that chose the size.

use super::bound::bounds_of;
use super::call::Call;
use super::case::Case;
use super::parting::Parting;
use crate::knowledge::IDIOMS;
use crate::model::StackRole;
use crate::syntax::{Kind, Node};

/// Without the source, a function this many calls above the access is not blamed for it.
const MAX_HELPERS: usize = 2;

/// The frame that is to blame for the access in `used`.
pub(super) fn chooser<'c>(case: &Case<'c>, used: Call<'c>) -> Call<'c> {
    if used.body().is_none() {
        return by_stacks(case, used).unwrap_or(used);
    }
    let (mut call, mut given) = (used, orders(case, used).unwrap_or_default());
    while let Some(passed) = passed_down(call, &given) {
        (call, given) = passed;
    }
    call
}

/// Whether the source is not at hand, and `used` writes to a block that its direct caller has made.
pub(super) fn may_be_helper<'c>(case: &Case<'c>, used: Call<'c>) -> bool {
    let is_direct = |maker: Call<'_>| used.caller().is_some_and(|it| it.depth == maker.depth);
    used.body().is_none() && case.is_write() && maker_above(case, used).is_some_and(is_direct)
}

/// The function that made the block has handed it to a helper, which copies or fills it. But `main`
/// hands its blocks to all sorts of functions.
fn by_stacks<'c>(case: &Case<'c>, used: Call<'c>) -> Option<Call<'c>> {
    let maker = maker_above(case, used)?;
    let helpers = used.outwards().take_while(|call| call.depth < maker.depth).count();
    let copies = used.callee().is_some_and(|name| IDIOMS.copiers.contains_key(&name));
    (copies && helpers <= MAX_HELPERS || may_be_helper(case, used) && maker.name() != "main")
        .then_some(maker)
}

/// The frame above `used` of the function that made the block, unless that is a test.
fn maker_above<'c>(case: &Case<'c>, used: Call<'c>) -> Option<Call<'c>> {
    let maker = case.call(StackRole::Allocation).map(Call::past_wrappers);
    let chooser = match maker {
        Some(maker) => Parting::of(maker, used).filter(|it| it.first.depth == maker.depth)?.second,
        None => {
            let owner = case.call(StackRole::Variable)?;
            used.outwards().find(|call| call.is_in_same_function(owner))?
        }
    };
    Some(chooser).filter(|it| !it.is_test())
}

/// The buffer and whatever decides how much of it is accessed.
fn orders<'c>(case: &Case<'c>, used: Call<'c>) -> Option<Vec<Node<'c>>> {
    if used.called().is_some() {
        // A compiler may have put `memcpy` in the place of `strcpy`.
        let mut copies =
            used.code().into_iter().filter_map(|it| Some((it, IDIOMS.copiers.get(it.callee()?)?)));
        let (copy, copier) = copies.next().filter(|_| copies.next().is_none())?;
        let buffer = if case.is_write() { copier.to } else { copier.from? };
        let amount = copier.length.or(copier.from)?;
        // A helper that is told how much room there is should have looked.
        let is_told_room = copier.length.is_none()
            && copy.function().variables().filter(|it| it.parameter().is_some()).count() > 2;
        let (buffer, amount) =
            copy.argument(buffer).zip(copy.argument(amount)).filter(|_| !is_told_room)?;
        // In `move(array, from, count)` the caller also says where in the array.
        let element = buffer.operand("&").filter(|_| is_straight(copy));
        let given = element.and_then(|it| Some(vec![it.root_name()?, it.index()?, amount]));
        return Some(given.unwrap_or_else(|| vec![buffer, amount]));
    }
    let mut given = Vec::new();
    for access in used.accesses() {
        given.push(access.dereferenced()?);
        let index = access.index().filter(|index| index.number().is_none());
        let sweep = bounds_of(access).find(|it| it.is_loop && !it.is_inclusive);
        match (sweep, index) {
            (Some(sweep), _) => given.push(sweep.limit),
            // `read_u16(p)` and `at(p, i)` have no bound to check.
            (None, index) if is_straight(access) && access.operand("->").is_none() => {
                given.extend(index)
            }
            _ => return None,
        }
    }
    Some(given)
}

/// Whether the function around `node` decides nothing.
fn is_straight(node: Node<'_>) -> bool {
    let decides = |it: Node<'_>| {
        matches!(it.kind(), Kind::If | Kind::Loop | Kind::Switch | Kind::Conditional)
    };
    !node.function().descendants().any(decides)
}

/// The caller and what it passes, if all of `given` is made of this frame's parameters.
fn passed_down<'c>(call: Call<'c>, given: &[Node<'c>]) -> Option<(Call<'c>, Vec<Node<'c>>)> {
    let terms = given.iter().flat_map(|it| it.resolved().split("+")).flat_map(|it| it.split("*"));
    let terms = terms.filter(|it| it.number().is_none() && !it.is(Kind::Sizeof));
    let measured =
        |it: Node<'c>| it.argument(0).filter(|_| it.callee() == Some("strlen")).unwrap_or(it);
    let passed: Vec<_> =
        terms.map(|it| call.passed_as(measured(it).base())).collect::<Option<_>>()?;
    let caller = passed.first()?.0;
    // A test may well give a function too little, to see that it notices.
    (!caller.is_test() || call.is_test() || passed.len() > 1)
        .then(|| (caller, passed.into_iter().map(|(_, it)| it).collect()))
}
