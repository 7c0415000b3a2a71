//! An access outside its block.

use super::block::Sizing;
use super::call::Call;
use super::case::Case;
use super::draft::{Draft, place};
use super::line::only;
use super::{bound, helper, size};
use crate::knowledge::{IDIOMS, Trouble};
use crate::model::{Block, Mark, Place, StackRole};
use crate::prose::count;
use crate::syntax::{Field, Kind, Node};

pub(super) fn diagnose(case: &Case<'_>) -> Option<Draft> {
    let (used, sizing) = (case.call(StackRole::Fault)?, Sizing::of(case));
    let by_bound = || bound::diagnose(case, sizing.as_ref(), used);
    let Some(block) = case.block().filter(|block| is_overrun(case, block)) else {
        // UBSan names no block.
        let draft = by_bound().filter(|_| case.array_length().is_some())?;
        return Some(
            draft.with("object", "the array").mark("used", used.mark()).link(line_link(used)),
        );
    };
    let maker = sizing
        .as_ref()
        .map(|it| it.call)
        .or_else(|| Some(case.call(StackRole::Allocation)?.past_wrappers()));
    let origin = match (case.place()?, maker) {
        (Place::Heap(_), maker) => maker.map(Call::mark),
        _ => case.call(StackRole::Variable).map(|owner| owner.mark_line(case.declared_at())),
    };
    let by_size = || size::diagnose(case, sizing.as_ref()?, used);
    let draft = match by_size().or_else(by_bound).or_else(|| unterminated(case, block, used)) {
        Some(draft) => draft.link_by_blame("overflow"),
        None => unexplained(case, block, sizing.as_ref(), used, origin.as_ref()),
    };
    let is_heap = matches!(case.place()?, Place::Heap(_));
    let draft =
        draft.with("action", case.action()).with("verb", case.verb()).with("object", case.object());
    let draft = draft.maybe("size", block.size.map(|size| count(size, "byte")));
    let draft = draft
        .mark_once(if is_heap { "allocated" } else { "declared" }, origin)
        .mark_once("used", used.mark());
    Some(draft)
}

fn is_overrun(case: &Case<'_>, block: &Block) -> bool {
    let (Some(offset), Some(size)) = (block.offset, block.size) else { return false };
    let end = offset.unsigned_abs().saturating_add(case.access_size().unwrap_or(0));
    let is_outside = offset < 0 || offset.unsigned_abs() >= size || end > size;
    is_outside
        && (case.report.memory.access.is_some()
            || IDIOMS.trouble(&case.report.kind) == Some(Trouble::Overflow))
}

/// A string function has read a whole block and found no end, which the block's maker should have
/// put there. A test's block may be meant to have none.
fn unterminated<'c>(case: &Case<'c>, block: &Block, used: Call<'c>) -> Option<Draft> {
    let callee = used.callee().filter(|name| IDIOMS.names.string_readers.matches(name))?;
    (!case.is_write() && case.access_size() > block.size && block.distance() == 0).then_some(())?;
    let blame = match case.place()? {
        Place::Heap(_) => case
            .call(StackRole::Allocation)
            .map(Call::past_wrappers)
            .filter(|it| !it.is_test())?
            .mark(),
        Place::Stack(_) => {
            case.call(StackRole::Variable).filter(|it| !it.is_test())?.mark_line(case.declared_at())
        }
        _ => {
            let name = case.variable()?;
            let functions = used.source()?.functions(|_, text| text.contains(name)).take(16);
            let stores = |it: Node<'c>| {
                it.descendants()
                    .filter_map(Node::assigns)
                    .rfind(|(target, _)| target.dereferenced().is_some_and(|it| it.text() == name))
            };
            let [(store, _)] = Vec::from_iter(functions.filter_map(stores))[..] else {
                return None;
            };
            used.mark_beside(store)
        }
    };
    Some(Draft::new("not-terminated", blame.clone()).with("callee", callee).mark("filled", blame))
}

/// UBSan and ASan may both report one access.
pub(super) fn line_link(call: Call<'_>) -> String {
    format!("overflow {}", place(&call.mark()))
}

/// The source shows no slip in the size or the bound, or is not at hand.
fn unexplained<'c>(
    case: &Case<'c>,
    block: &Block,
    sizing: Option<&Sizing<'c>>,
    used: Call<'c>,
    origin: Option<&Mark>,
) -> Draft {
    let chooser = helper::chooser(case, used);
    let is_heap = matches!(case.place(), Some(Place::Heap(_)));
    let maker = origin.filter(|it| is_heap && it.function != chooser.function());
    let from = maker.and_then(|it| it.function.as_ref()).map(|name| format!(" from {name}"));
    let expression = match used.called() {
        Some(_) => used.node(),
        None => only(used.accesses()),
    };
    let draft = match () {
        _ if lacks_terminator(case, block, used) => {
            Draft::new("terminator-past-end", chooser.mark())
        }
        _ if chooser.depth > used.depth => Draft::new("overrun-through-helper", chooser.mark()),
        _ if measures_pointer(used) => Draft::new("length-of-pointer", chooser.mark()),
        _ => Draft::new("overrun", chooser.mark()),
    };
    let by = expression
        .map(|it| format!(", in {}", it.quote()))
        .or(used.callee().map(|name| format!(", in {name}")));
    let draft = if expression.is_some() { draft.read() } else { draft };
    let draft = draft.maybe("in", by).maybe("from", from).maybe("callee", chooser.callee());
    let draft = draft.with("position", position(case, block, used));
    let draft = draft.mark("called", (chooser.depth > used.depth).then(|| chooser.mark()));
    tie(draft, case, sizing, [used, chooser], origin)
}

/// Says which other findings are the same bug, when all that is known is that `used` overran a block.
fn tie<'c>(
    draft: Draft,
    case: &Case<'c>,
    sizing: Option<&Sizing<'c>>,
    [used, chooser]: [Call<'c>; 2],
    origin: Option<&Mark>,
) -> Draft {
    let object = format!(
        "{} {}",
        origin.map(place).unwrap_or_default(),
        case.variable().unwrap_or_default()
    );
    // Without the source, the function that `main` gives each of its blocks to may be a mere helper.
    let draft =
        match origin.filter(|_| chooser.depth == used.depth && helper::may_be_helper(case, used)) {
            Some(origin) => draft.caused_by(origin),
            None => draft.link_by_blame("overflow"),
        };
    // One missing check shows on several lines of a function.
    let is_known = (origin.is_some() || case.variable().is_some()) && chooser.function().is_some();
    let draft = if is_known {
        draft.link(format!("overflow {}{} {object}", chooser.scope(), branch(chooser)))
    } else {
        draft
    };
    // So does one block that is made too small, in several functions. But input is read by many.
    let is_computed = sizing.is_none_or(|it| !it.is_constant());
    let maker = case.call(StackRole::Allocation).map(Call::past_wrappers);
    match maker.filter(|it| is_computed && !it.is_test() && chooser.depth == used.depth) {
        Some(_) if case.is_write() => draft.link(format!("block {object}")),
        Some(_) => draft.follow(format!("block {object}")),
        None => draft,
    }
}

/// The line of the `case`, or of the arm of an `else if`, that the frame is in.
fn branch(call: Call<'_>) -> String {
    let is_chained = |it: Node<'_>| {
        it.ancestors()
            .skip(2)
            .take(1)
            .chain(it.child(Field::Alternative).and_then(|it| it.children().next()))
            .any(|it| it.is(Kind::If))
    };
    let is_arm = |it: &Node<'_>| {
        it.is(Kind::Case) || it.role() == Field::Consequence && it.parent().is_some_and(is_chained)
    };
    let arm = call.code().first().and_then(|node| node.ancestors().find(is_arm));
    arm.map(|arm| format!(":{}", arm.line())).unwrap_or_default()
}

/// Whether a string fills the block, and only its terminator falls outside.
fn lacks_terminator(case: &Case<'_>, block: &Block, used: Call<'_>) -> bool {
    let copier = used.callee().and_then(|name| IDIOMS.copiers.get(&name));
    let is_one_more = case
        .access_size()
        .zip(block.size)
        .is_some_and(|(size, it)| size.checked_sub(it) == Some(1));
    let is_at_end = block.offset > Some(0) && block.distance() == 0;
    let is_store = case.access_size() == Some(1) && size::terminator_store(used).is_some();
    case.is_write()
        && is_at_end
        && (is_store || is_one_more && copier.is_some_and(|it| it.terminator))
}

/// Whether the length of a copy is the `sizeof` of the pointer that it copies to or from.
fn measures_pointer(used: Call<'_>) -> bool {
    let measured = || {
        let copy = used.node()?;
        let length = copy.argument(IDIOMS.copiers.get(copy.callee()?)?.length?)?;
        let pointer = length.of(Kind::Sizeof)?.child(Field::Value)?;
        pointer
            .variable()
            .filter(|it| it.stars() > 0 && copy.arguments().any(|it| it.is_like(pointer)))
    };
    measured().is_some()
}

/// Where the access lies against the block: `just past the end of`.
fn position(case: &Case<'_>, block: &Block, used: Call<'_>) -> String {
    let offset = block.offset.unwrap_or(0);
    match block.distance() {
        distance if offset < 0 => format!(", starting {} before", count(distance, "byte")),
        // The address of a copy is only its first bad byte.
        _ if used.outside().last().is_some_and(|it| IDIOMS.names.borrowers.matches(it))
            && case.access_size() > Some(1) =>
        {
            ", which run past the end of".to_owned()
        }
        0 if Some(offset.unsigned_abs()) < block.size => {
            format!(" at offset {offset}, which run past the end of")
        }
        0 => " just past the end of".to_owned(),
        distance => format!(" at offset {offset}, {} past the end of", count(distance, "byte")),
    }
}
