//! A pointer, a reference or an iterator that is kept while its block moves or goes.

use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use super::parting::Parting;
use crate::knowledge::IDIOMS;
use crate::model::{Owner, StackRole};
use crate::names::base_name;
use crate::syntax::{Field, Kind, Node, Variable};

/// How the block went.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Move {
    Realloc,
    Growth,
    Erasure,
}

pub(super) fn diagnose<'c>(
    case: &Case<'c>,
    free: Call<'c>,
    used: Call<'c>,
    parting: Parting<'c>,
) -> Option<Draft> {
    let Some((how, method)) = moved(free) else { return across_call(used, free, parting) };
    let Parting { first, second } = parting;
    let container = if how == Move::Realloc {
        free.released()
    } else {
        method_call(free, &method).and_then(method_of).map(|(object, _)| object)
    };
    let finish = |draft: Draft| {
        let draft = draft.with("method", &method).quote("container", container);
        let draft = draft.maybe(
            "through",
            first.callee().filter(|_| first.depth > free.depth).map(|it| format!(" through {it}")),
        );
        draft.mark("moved", first.mark()).mark("used", second.mark())
    };

    let change = if first.depth == free.depth { method_call(free, &method) } else { first.node() };
    if let Some(range) = change.and_then(|change| range_around(change, container?, second)) {
        return Some(finish(
            Draft::new("changed-while-iterating", first.mark()).mark("loop", first.mark_at(range)),
        ));
    }
    if let Some((name, taken)) =
        change.and_then(|change| stale(change, container, first.depth == free.depth, second))
    {
        let mistake = match how {
            Move::Realloc => "kept-across-realloc",
            Move::Growth => "kept-across-growth",
            Move::Erasure => "kept-across-erase",
        };
        let kept = first.mark_at(taken);
        return Some(finish(
            Draft::new(mistake, kept.clone()).quote("pointer", name).mark("kept", kept),
        ));
    }
    if how == Move::Realloc && first.depth > free.depth && loses_result(free) {
        return Some(finish(Draft::new("realloc-result-lost", free.mark())));
    }
    // A test keeps no pointer that it does not use itself, so the one that moved the block left it.
    let is_left =
        first.is_test() && second.depth > used.depth || case.report.memory.access.is_none();
    let blame = if is_left { free.past_wrappers() } else { first };
    let mistake = match how {
        Move::Realloc => "moved-by-realloc",
        Move::Growth => "moved-by-growth",
        Move::Erasure => "erased-from-container",
    };
    let draft =
        Draft::new(mistake, blame.mark()).with("method", &method).quote("container", container);
    Some(draft.mark("moved", free.past_wrappers().mark()).mark("used", used.mark()))
}

/// The stack of the free stops inside a library, before any frame of the project. Where that is a
/// string's growth, the source of the use may still show which.
pub(super) fn without_free<'c>(case: &Case<'c>, used: Call<'c>) -> Option<Draft> {
    let names =
        case.stack(StackRole::Free)?.frames.iter().filter_map(|it| it.symbol.function.as_deref());
    let last = names.map(base_name).next_back()?;
    let grown = || {
        let changes = used.body()?.descendants().rev().filter(|it| Some(it.line()) <= used.line());
        let mut changes = changes.filter_map(|it| Some((it, method_of(it)?)));
        changes.find_map(|(change, (container, method))| {
            let (name, taken) = stale(change, Some(container), true, used)
                .filter(|_| IDIOMS.names.growing.matches(method))?;
            let draft =
                Draft::new("kept-across-growth", used.mark_at(taken)).with("method", method);
            let draft = draft.quote("pointer", name).quote("container", container);
            Some(draft.mark("kept", used.mark_at(taken)).mark("moved", used.mark_at(change)))
        })
    };
    let draft = IDIOMS.names.growing.matches(&last).then(grown).flatten();
    let draft =
        draft.unwrap_or_else(|| Draft::new("freed-out-of-sight", used.mark()).with("callee", last));
    Some(
        draft
            .with("verb", case.verb())
            .with("object", case.object())
            .mark("used", used.mark())
            .link_by_blame("freed"),
    )
}

/// How `realloc` or a standard container has freed the block, and by which function.
pub(super) fn moved(free: Call<'_>) -> Option<(Move, String)> {
    let how = |name: &str| match name {
        _ if name.starts_with("realloc") => Some(Move::Realloc),
        _ if IDIOMS.names.growing.matches(name) => Some(Move::Growth),
        _ => IDIOMS.names.erasing.matches(name).then_some(Move::Erasure),
    };
    let is_standard =
        free.called().is_some_and(|it| matches!(it.owner, Owner::System | Owner::Sanitizer));
    let by_stack = free.outside().filter(|_| is_standard).find(|name| how(name).is_some());
    let by_source = || {
        let mut methods = free.code().into_iter().filter_map(method_of).map(|(_, name)| name);
        methods.find(|name| how(name).is_some() && free.deletes_implicitly()).map(str::to_owned)
    };
    let name = by_stack.or_else(by_source)?;
    Some((how(&name)?, name))
}

/// The object and the name of the method that `node` calls.
fn method_of(node: Node<'_>) -> Option<(Node<'_>, &str)> {
    let appends = || node.operands(&["+="]).map(|(object, _)| (object, "operator+="));
    node.receiver().zip(node.callee()).or_else(appends)
}

/// The call of `method` on the line of `free`. A compiler may have inlined it into another.
fn method_call<'c>(free: Call<'c>, method: &str) -> Option<Node<'c>> {
    free.node().or_else(|| {
        free.code().into_iter().find(|&it| method_of(it).is_some_and(|(_, name)| name == method))
    })
}

/// The `for (x : container)` around `change`, if the use is its next step.
fn range_around<'c>(change: Node<'c>, container: Node<'c>, used: Call<'c>) -> Option<Node<'c>> {
    let is_over_it = |range: &Node<'_>| {
        range.child(Field::Right).is_some_and(|it| it.last_name() == container.last_name())
    };
    change.loops().filter(is_over_it).find(|range| Some(range.line()) == used.line())
}

/// The variable on the line of `used` that was pointed into the container before `change`, and where.
/// Unless `change` `is_direct`, `container` is what some function below it calls the container.
fn stale<'c>(
    change: Node<'c>,
    container: Option<Node<'c>>,
    is_direct: bool,
    used: Call<'c>,
) -> Option<(Node<'c>, Node<'c>)> {
    let given = Vec::from_iter(
        change.receiver().into_iter().chain(change.arguments()).filter_map(Node::root_name),
    );
    let is_into_it = |value: Node<'_>| {
        let mut names =
            value.descendants().filter(|it| matches!(it.kind(), Kind::Name | Kind::MemberName));
        let is_given = |name: Node<'_>| !is_direct && given.iter().any(|it| it.is_like(name));
        names
            .any(|name| container.is_some_and(|it| it.last_name() == name.text()) || is_given(name))
    };
    let mut names = used.code().into_iter().filter(|it| it.is(Kind::Name));
    names.find_map(|name| {
        let variable = name.variable()?;
        let taken = name.assignments().rfind(|(assignment, _)| assignment.precedes(change));
        let is_old_address = is_direct
            && container.is_some_and(|it| it.is_like(name))
            && method_of(change).is_none()
            && !name.assignments().any(|(assignment, _)| change.precedes(assignment));
        let points_into =
            taken.is_some_and(|(_, value)| points(variable, value) && is_into_it(value));
        let place = taken.map_or(variable.name, |(assignment, _)| assignment);
        ((is_old_address || points_into) && !is_renewed(name, change)).then_some((name, place))
    })
}

/// Whether a variable with this value refers to memory, and is no copy of it.
fn points(variable: Variable<'_>, value: Node<'_>) -> bool {
    let names = &IDIOMS.names;
    let gives_address = value.operand("&").is_some()
        || value
            .base()
            .callee()
            .is_some_and(|it| names.iterating.matches(it) || names.viewing.matches(it));
    variable.stars() > 0
        || variable.is_reference()
        || names.views.matches(variable.type_name())
        || variable.type_name() == "auto" && gives_address
}

/// Whether `name` is always given a new value between `change` and its own use.
fn is_renewed(name: Node<'_>, change: Node<'_>) -> bool {
    name.assignments().any(|(assignment, value)| {
        let is_after = assignment.contains(change) || change.precedes(assignment);
        is_after && !value.mentions(name) && assignment.dominates(name)
            || assignment.contains(change)
    })
}

/// Whether `realloc` is given a parameter, and its result never leaves the function.
fn loses_result(free: Call<'_>) -> bool {
    let result = || free.node()?.assigned_to()?.1.variable().filter(|it| !it.is_reference());
    let leaves = |name: Node<'_>| {
        name.assigned_to().is_some() || name.outer().parent().is_some_and(|it| it.is(Kind::Return))
    };
    free.released().and_then(Node::variable).is_some_and(|it| it.parameter().is_some())
        && result().is_some_and(|result| !result.uses().any(leaves))
}

/// The function in which the stacks part holds a pointer across a call that frees its block.
fn across_call<'c>(
    used: Call<'c>,
    free: Call<'c>,
    Parting { first, second }: Parting<'c>,
) -> Option<Draft> {
    let change = first.node().filter(|_| first.depth > free.depth)?;
    let [pointer] = used.pointers()[..] else { return None };
    let (_, name) = used.trace(pointer).find(|(call, _)| call.depth == second.depth)?;
    let variable =
        name.variable().filter(|it| it.name.precedes(change) && !is_renewed(name, change))?;
    // To call a function that releases the pointer is to free it, which is another mistake.
    first.released().is_none().then_some(())?;
    let taken = name.assignments().rfind(|(assignment, _)| assignment.precedes(change));
    let kept = first.mark_at(taken.map_or(variable.name, |(assignment, _)| assignment));
    let draft = Draft::new("kept-across-call", first.mark())
        .quote("pointer", name)
        .maybe("callee", first.callee());
    Some(
        draft
            .mark("kept", kept)
            .mark("called", first.mark())
            .mark("freed", free.mark())
            .mark("used", second.mark()),
    )
}
