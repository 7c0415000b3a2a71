//! A pointer that is null, or points to no memory.

use super::call::Call;
use super::case::Case;
use super::draft::{Draft, place};
use super::line::only;
use crate::knowledge::IDIOMS;
use crate::model::StackRole;
use crate::syntax::{Field, Kind, Node};

pub(super) fn diagnose(case: &Case<'_>) -> Option<Draft> {
    let is_null = case.report.memory.address.is_some_and(|it| it.is_in_zero_page())
        || case.report.message.contains("null pointer");
    let used = case.call(StackRole::Fault)?;
    if !is_null {
        return wild(case, used);
    } else if let Some(draft) = null_object(used) {
        return Some(draft.mark("used", used.mark()));
    }
    let mut pointers = used.pointers();
    // Of `a->b->c`, the `a` that an `if` has tested or an earlier line has used is not the one.
    pointers.retain(|&it| !is_known_valid(it));
    let is_jump = case.report.pc.is_some_and(|it| it.is_in_zero_page());
    let pointer = only(pointers).filter(|_| !is_jump && case.report.kind != "nonnull-attribute");
    let draft = pointer.and_then(|pointer| unchecked(used, pointer)).unwrap_or_else(|| {
        let mistake = match used.callee() {
            _ if is_jump => "null-called",
            Some(name) if IDIOMS.names.borrowers.matches(&name) => "null-passed",
            _ if case.report.kind == "nonnull-attribute" => "null-passed",
            Some(_) => "null-used-below",
            None => "null-used",
        };
        let draft = Draft::new(mistake, used.mark()).quote("pointer", pointer);
        draft.maybe("callee", used.callee()).link_by_blame("null")
    });
    Some(draft.mark_once("used", used.mark()))
}

/// The line has no pointer but `this`, which only a caller can check.
fn null_object(used: Call<'_>) -> Option<Draft> {
    let is_bare_member = |it: &Node<'_>| it.is(Kind::Name) && it.variable().is_none();
    (used.called().is_none()
        && used.accesses().is_empty()
        && used.code().iter().any(is_bare_member))
    .then_some(())?;
    // One method may pass `this` on to another.
    let mut calls = used
        .outwards()
        .skip(1)
        .map_while(|caller| Some((caller, caller.node()?.child(Field::Function)?)));
    let (caller, method) = calls.find(|(_, method)| method.is(Kind::Member))?;
    let object = method.operand("->")?;
    let plain = || {
        Draft::new("null-object", caller.mark())
            .quote("pointer", object)
            .with("callee", method.last_name())
    };
    Some(
        unchecked(caller, object)
            .unwrap_or_else(|| plain().link_by_blame("null"))
            .mark("called", caller.mark()),
    )
}

/// The address is neither null nor near any block.
fn wild(case: &Case<'_>, used: Call<'_>) -> Option<Draft> {
    let address = case.report.memory.address.filter(|_| case.report.memory.access.is_some())?;
    let expression = if used.called().is_some() { used.node() } else { only(used.accesses()) };
    let by = expression.map(Node::quote).or(used.callee()).map(|it| format!(", in {it}"));
    let draft =
        Draft::new("wild-access", used.mark()).with("verb", case.verb()).with("address", address);
    Some(draft.maybe("in", by).mark("used", used.mark()).link_by_blame("null"))
}

fn is_known_valid(pointer: Node<'_>) -> bool {
    let is_it = |node: Node<'_>| node.is_like(pointer);
    let is_tested = pointer
        .guards()
        .any(|(test, outcome)| test.split("||").len() == 1 && test.finds_null(!outcome, &is_it));
    let since = pointer.definition().map(|(assignment, _)| assignment);
    let mut earlier =
        pointer.function().descendants().filter(|it| it.dereferenced().is_some_and(is_it));
    let is_stepped = pointer.loops().next().is_some() && pointer.assignments().count() > 1;
    let is_array = pointer.variable().is_some_and(|it| it.array().is_some());
    is_tested
        || is_array
        || !is_stepped
            && earlier.any(|it| {
                it.dominates(pointer)
                    && it.line() < pointer.line()
                    && since.is_none_or(|since| since.precedes(it))
                    && !it.ancestors().any(|it| it.is(Kind::Sizeof))
            })
}

/// The pointer is the result of a call, and nothing on its way has tested it.
fn unchecked<'c>(used: Call<'c>, pointer: Node<'c>) -> Option<Draft> {
    let is_tested = |name: Node<'c>| {
        let mut tests = name
            .function()
            .descendants()
            .filter(|it| it.role() == Field::Condition && it.precedes(name));
        tests.any(|test| {
            [true, false]
                .into_iter()
                .any(|outcome| test.finds_null(outcome, &|it| it.is_like(name)))
        })
    };
    let way = Vec::from_iter(used.trace(pointer));
    let &(call, name) =
        way.last().filter(|(call, _)| call.depth == used.depth || !call.is_test())?;
    let result =
        name.resolved().of(Kind::Call).filter(|_| !way.iter().any(|&(_, it)| is_tested(it)))?;
    let got = call.mark_at(result);
    let draft = Draft::new("result-not-checked", got.clone())
        .quote("call", result)
        .link(format!("null {}", place(&got)));
    Some(
        draft
            .caused_by(&if call.depth == used.depth { used.mark() } else { got.clone() })
            .link(format!("null {}", place(&call.mark())))
            .mark("got", got),
    )
}
