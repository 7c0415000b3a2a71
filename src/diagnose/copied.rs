//! A class that owns a pointer, and is copied.

use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use crate::model::StackRole;
use crate::syntax::{Kind, Node};

/// A class's destructor has freed a block that the class allocated, and a live object of the class
/// still has it.
pub(super) fn diagnose<'c>(case: &Case<'c>, free: Call<'c>, used: Call<'c>) -> Option<Draft> {
    let class = free.name().strip_prefix('~')?.to_owned();
    let is_member = |call: Call<'_>| {
        let function = call.function().unwrap_or_default();
        function.rsplit("::").take(2).any(|part| part.trim_start_matches('~') == class)
    };
    let allocation = case.call(StackRole::Allocation)?.past_wrappers();
    (is_member(allocation) && is_member(used)).then_some(())?;
    // After `delete this` or `item.~Item()` it is one object, destroyed twice.
    let is_explicit = |node: &Node<'_>| node.callee().is_some_and(|name| name.starts_with('~'));
    (!free.caller()?.code().iter().any(is_explicit)).then_some(())?;

    let member = free.released();
    let shallow = member.and_then(|member| shallow_copy(free, &class, member));
    let draft = match shallow {
        Some(copy) => Draft::new("shallow-copy", free.mark_beside(copy))
            .mark("copied", free.mark_beside(copy)),
        None => Draft::new("owner-copied", free.mark()),
    };
    Some(draft.with("class", &class).quote("member", member))
}

/// Where the class's own copy or move takes over `member`, and leaves it in the original too.
fn shallow_copy<'c>(free: Call<'c>, class: &str, member: Node<'c>) -> Option<Node<'c>> {
    let mut copiers = free.source()?.functions(|name, _| name == class || name == "operator=");
    copiers.find_map(|copier| {
        let original =
            copier.variables().find(|it| it.parameter() == Some(0) && it.type_name() == class)?;
        let is_theirs = |node: Node<'_>| {
            node.is(Kind::Member)
                && node.last_name() == member.last_name()
                && node.root_name().is_some_and(|root| root.is_like(original.name))
        };
        let assignments = || copier.descendants().filter_map(|node| Some((node, node.assigns()?)));
        let (copy, _) = assignments().find(|(_, (_, value))| is_theirs(*value))?;
        (!assignments().any(|(_, (target, _))| is_theirs(target))).then_some(copy)
    })
}
