//! Leaked blocks that only hold each other.

use super::call::Call;
use super::draft::Draft;
use crate::knowledge::IDIOMS;
use crate::prose::list;
use crate::syntax::{Kind, Node};

/// Whether the cycle is itself the mistake. A tree with pointers to parents is one too, and leaks
/// only because its holder does not release it.
pub(super) fn is_to_blame(first: Call<'_>) -> bool {
    is_shared(first)
        || first.past_allocators().body().is_some_and(|it| !closing_links(it).is_empty())
}

fn is_shared(first: Call<'_>) -> bool {
    first.outside().any(|name| IDIOMS.names.sharing.matches(name))
        || first.code().iter().any(|it| it.text().contains("shared_ptr"))
}

/// `first` is the project's innermost frame in the allocation of one of them.
pub(super) fn diagnose(first: Call<'_>) -> Draft {
    let call = first.past_allocators();
    let links = call.body().map(closing_links).unwrap_or_default();
    let closing = links.last().map(|&link| call.mark_at(link));
    let mistake = if is_shared(first) { "cycle-of-shared-owners" } else { "cycle" };
    let how =
        (!links.is_empty()).then(|| format!(", by {}", list(links.iter().map(|it| it.quote()), 3)));
    let draft = Draft::new(mistake, closing.unwrap_or_else(|| call.mark())).maybe("how", how);
    let draft = draft.mark("allocated", call.mark()).caused_by(&call.mark());
    let draft =
        links.iter().fold(draft, |draft, &link| draft.read().mark("linked", call.mark_at(link)));
    draft.link(format!("cycle {}", call.scope()))
}

/// The statements by which two variables come to hold each other, or one itself: `a->next = b` and
/// `b->previous = a`.
fn closing_links(function: Node<'_>) -> Vec<Node<'_>> {
    let links = function.descendants().filter_map(|node| {
        let pushed = || {
            node.receiver()
                .zip(node.argument(0))
                .filter(|_| node.callee().is_some_and(|it| IDIOMS.names.growing.matches(it)))
        };
        let (place, value) = node.assigns().or_else(pushed)?;
        Some((node, place.of(Kind::Member)?.root_name()?, value.of(Kind::Name)?))
    });
    let links: Vec<_> = links.take(64).collect();
    let closed = links.iter().enumerate().find_map(|(at, &(link, from, to))| {
        let (back, ..) = links[..=at].iter().find(|(_, a, b)| a.is_like(to) && b.is_like(from))?;
        Some(if *back == link { vec![link] } else { vec![*back, link] })
    });
    closed.unwrap_or_default()
}
