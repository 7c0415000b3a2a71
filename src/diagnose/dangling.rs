//! A pointer to a local variable or a temporary that outlives it.

use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use crate::knowledge::IDIOMS;
use crate::model::StackRole;
use crate::syntax::{Field, Kind, Node, Variable};

/// A use after return or after scope.
pub(super) fn local(case: &Case<'_>) -> Option<Draft> {
    let (owner, used) = (case.call(StackRole::Variable)?, case.call(StackRole::Fault)?);
    let (line, name) = (case.declared_at(), case.variable());
    let variable = owner.body().and_then(|body| {
        let mut named = body.variables().filter(|it| Some(it.name.text()) == name);
        named.find(|it| line.is_none_or(|line| it.name.line() == line))
    });
    let declared = variable.map(|it| owner.mark_at(it.name));
    let ended = if case.report.kind.ends_with("return") {
        "its function has returned"
    } else {
        "its scope has ended"
    };
    let temporary = || {
        let views =
            owner.body()?.descendants().filter(|it| line.is_none_or(|line| it.line() == line));
        of_temporary(owner, views.collect()).filter(|_| name.is_none())
    };
    let escaped = || {
        let (escape, how) = escape(variable?)?;
        let draft = Draft::new("local-escapes", owner.mark_at(escape)).read().with("how", how);
        Some(draft.mark("declared", declared.clone()).mark("escapes", owner.mark_at(escape)))
    };
    let draft = temporary().or_else(escaped).unwrap_or_else(|| {
        let blame = declared.clone().unwrap_or_else(|| owner.mark_line(line));
        Draft::new("local-outlived", blame.clone()).mark("declared", blame)
    });
    let draft = draft.maybe("variable", name.map(|name| format!("`{name}`"))).with("ended", ended);
    Some(draft.with("verb", case.verb()).mark("used", used.mark()).link_by_blame("dead"))
}

/// A heap block that went with the temporary or the local string that `free` destroys.
pub(super) fn view(free: Call<'_>) -> Option<Draft> {
    let is_changed = super::kept::moved(free).is_some();
    (free.deletes_implicitly() && !is_changed).then_some(())?;
    of_temporary(free, free.code()).or_else(|| {
        let mut locals =
            free.body()?.variables().filter(|it| it.stars() == 0 && !it.is_reference());
        let (variable, (escape, how)) = locals.find_map(|it| Some((it, escape(it)?)))?;
        // The line of a destructor is that of the `return`, or the end of the scope.
        let ends_here =
            [escape.line(), variable.scope().last_line()].map(Some).contains(&free.line());
        let draft = Draft::new("local-escapes", free.mark_at(escape)).with("how", how);
        let draft = draft.quote("variable", variable.name).with("ended", "it is destroyed");
        ends_here.then(|| draft.mark("escapes", free.mark_at(escape)))
    })
}

/// One of `nodes` keeps or returns a pointer into a temporary.
fn of_temporary<'c>(call: Call<'c>, nodes: Vec<Node<'c>>) -> Option<Draft> {
    let is_temporary = |node: &Node<'_>| match node.kind() {
        Kind::Call => {
            node.callee().is_some_and(|name| !IDIOMS.names.viewing.matches(name) && name != "move")
        }
        _ => node.operands(&["+"]).is_some(),
    };
    let mut found = nodes.into_iter().filter_map(|node| {
        let (holder, value, is_view) = match node.assigns() {
            Some((target, value)) => (Some(target), value, target.variable().is_some_and(is_view)),
            None => (None, node.of(Kind::Return)?.children().next()?.bare(), returns_view(node)),
        };
        let temporary = viewed(value).or(is_view.then_some(value)).filter(is_temporary)?;
        Some((node, holder, value, temporary))
    });
    let (node, holder, value, temporary) = found.next().filter(|_| found.next().is_none())?;
    let draft = Draft::new("view-of-temporary", call.mark_at(node)).quote("pointer", holder);
    Some(draft.quote("view", value).quote("temporary", temporary).mark("kept", call.mark_at(node)))
}

fn is_view(variable: Variable<'_>) -> bool {
    IDIOMS.names.views.matches(variable.type_name())
}

fn returns_view(node: Node<'_>) -> bool {
    node.return_type().split_whitespace().any(|word| IDIOMS.names.views.matches(word))
}

/// The `s` of `s.c_str()`.
fn viewed(value: Node<'_>) -> Option<Node<'_>> {
    value
        .base()
        .callee()
        .filter(|name| IDIOMS.names.viewing.matches(name))
        .and(value.base().receiver())
}

/// Where the address of `variable` leaves its scope, and how, as the end of a sentence. Passing it
/// to a function is the weakest sign, and counts only where there is just one such call.
fn escape(variable: Variable<'_>) -> Option<(Node<'_>, String)> {
    variable.is_automatic().then_some(())?;
    let addresses = Vec::from_iter(variable.uses().filter_map(|name| address_from(name, variable)));
    let leaves = addresses.iter().find_map(|&address| {
        // A pointer of the same scope may carry it further.
        let alias = address.assigned_to().and_then(|(_, target)| target.variable());
        let alias = alias.filter(|it| variable.scope().contains(it.name) && it.is_automatic());
        match alias {
            Some(alias) => alias.uses().find_map(|name| outlet(name, variable)),
            None => outlet(address, variable),
        }
    });
    leaves.or_else(|| {
        let mut calls = addresses.iter().filter_map(|it| it.passed_to()?.callee().zip(Some(*it)));
        let mut keepers =
            calls.by_ref().filter(|(callee, _)| !IDIOMS.names.borrowers.matches(callee));
        let (callee, address) = keepers.next().filter(|_| keepers.next().is_none())?;
        Some((address, format!("passes it to {callee}")))
    })
}

/// The expression around `name` that refers to the variable's own memory.
fn address_from<'c>(name: Node<'c>, variable: Variable<'c>) -> Option<Node<'c>> {
    let lambda = name.function();
    if lambda.is(Kind::Lambda) && !lambda.contains(variable.name) {
        return lambda.child(Field::Captures)?.text().contains('&').then_some(lambda);
    }
    let parts = name.ancestors().take_while(|it| it.root_name() == Some(name));
    let is_address = |it: &Node<'_>| {
        it.base() == name && variable.array().is_some()
            || it.operand("&").is_some()
            || viewed(*it).is_some()
    };
    let binds = name
        .assigned_to()
        .and_then(|(_, target)| target.variable())
        .is_some_and(|it| is_view(it) || it.is_reference());
    let is_returned = name.outer().parent().is_some_and(|it| {
        it.is(Kind::Return) && (returns_view(it) || it.return_type().contains('&'))
    });
    parts.filter(is_address).last().or((binds || is_returned).then_some(name))
}

fn outlet<'c>(address: Node<'c>, variable: Variable<'c>) -> Option<(Node<'c>, String)> {
    let what =
        if address.is(Kind::Lambda) { "a lambda that refers to it" } else { "a pointer to it" };
    if address.outer().parent()?.is(Kind::Return) {
        return Some((address, format!("returns {what}")));
    }
    let (_, target) = address.assigned_to()?;
    let holder =
        target.variable().filter(|it| it.is_automatic() && variable.scope().contains(it.name));
    holder.is_none().then(|| (address, format!("stores {what} in {}", target.quote())))
}
