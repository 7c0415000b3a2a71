//! A leak: the function that had the block last, and how it lost it.

use super::call::{Call, Sources};
use super::custody::{Custody, Fate};
use super::draft::Draft;
use super::{cycle, member};
use crate::knowledge::IDIOMS;
use crate::model::event::Loss;
use crate::model::{Amount, Diagnosis, Mark, Owner, Trace};
use crate::prose::{count, list};
use crate::syntax::{Kind, Node};

/// The diagnosis of the blocks that were allocated at `stack`, of which one process `lost` so much.
/// `loss` is indirect when other leaked blocks point to them, and `is_cycle` when that is true of all.
pub(crate) fn leak(
    stack: &Trace,
    lost: Amount,
    loss: Loss,
    is_cycle: bool,
    sources: &Sources,
) -> Option<Diagnosis> {
    let first = Call::innermost(stack, sources)?;
    let draft = match loss {
        // All that a library allocates for one call hangs from what it returns.
        Loss::Indirect if !first.is_calling_vendor() => {
            let held = (!(is_cycle && cycle::is_to_blame(first))).then(|| holder(first)).flatten();
            held.unwrap_or_else(|| {
                if is_cycle { cycle::diagnose(first) } else { unexplained(first.past_allocators()) }
            })
        }
        _ => follow(first),
    };
    let blocks =
        if lost.blocks > 1 { format!(" in {} blocks", lost.blocks) } else { String::new() };
    let draft = draft.with("bytes", count(lost.bytes, "byte") + &blocks);
    draft.link_by_blame("leak").mark_once("allocated", first.mark()).finish()
}

/// The outermost function that gets a pointer to the structure around a block, and does not release it.
fn holder(first: Call<'_>) -> Option<Draft> {
    let holds = |call: &Call<'_>| matches!(receipt(*call, None, true), (_, Fate::Held(_)));
    first.outwards().filter(holds).last().map(follow)
}

fn unexplained(call: Call<'_>) -> Draft {
    lost("not-released", call, call.mark())
}

/// Follows the block outwards for as long as each function hands it to its caller.
fn follow(first: Call<'_>) -> Draft {
    let (mut call, mut output) = (first, None);
    // A function that hands the block on may still have a path that loses it.
    let mut suspect = None;
    // Once some structure holds the block too, a caller need not release it on every path.
    let mut is_shared = false;
    loop {
        let (node, mut fate) = receipt(call, output, call.depth == first.depth);
        let mut holder = None;
        if let Some((Fate::Held(variable), taken)) = node.map(|node| (fate, node)) {
            let custody = Custody::new(variable, taken);
            if let Some(place) = custody.overwritten().filter(|_| !is_shared) {
                let mistake =
                    if place == taken { "overwritten-each-round" } else { "pointer-overwritten" };
                let draft =
                    lost(mistake, call, call.mark_at(place)).quote("pointer", variable.name);
                return draft.mark("replaced", (place != taken).then(|| call.mark_at(place)));
            }
            let end = custody.last_fate();
            let early = end
                .filter(|_| !is_shared)
                .and_then(|(end, fate)| early_exit(call, &custody, end, fate));
            fate = end.map_or(Fate::Dropped, |(_, fate)| fate);
            let is_used = custody.uses.iter().any(|(name, _)| {
                name.outer()
                    .parent()
                    .is_some_and(|it| it.dereferenced().is_some() || it.is(Kind::Arguments))
            });
            // A caller that works with the block has got it, so the paths below did not lose it.
            suspect = suspect.filter(|_| !(is_used && matches!(fate, Fate::Dropped))).or(early);
            (holder, is_shared) = (Some(variable.name), is_shared || custody.is_shared());
        }
        let caller = call
            .caller()
            .filter(|it| it.depth == call.depth + 1 || !matches!(fate, Fate::Output(_)));
        (call, output) = match (fate, caller) {
            (Fate::Returned, Some(caller)) => (caller, None),
            (Fate::Output(position), Some(caller)) => (caller, Some(position)),
            (Fate::Unknown, Some(caller)) if call.is_allocator() => (caller, None),
            _ => return suspect.unwrap_or_else(|| settle(call, fate, holder, node)),
        };
    }
}

/// The call by which this frame gets the block, and what it does with it there. `output` is the
/// position of the argument that the callee fills, if it does not return the block.
fn receipt(call: Call<'_>, output: Option<usize>, is_first: bool) -> (Option<Node<'_>>, Fate<'_>) {
    let Some(node) = call.node() else { return (None, Fate::Unknown) };
    if let Some(argument) = output.and_then(|position| node.argument(position)) {
        let passed_on =
            argument.parameter().filter(|_| argument.variable().is_some_and(|it| it.stars() > 1));
        let target = || Fate::of_target(argument.operand("&").unwrap_or(argument));
        return (Some(node), passed_on.map_or_else(target, Fate::Output));
    }
    // Only an allocator is sure to return the block. Another library function may have kept it.
    let is_sure =
        !is_first || call.callee().is_some_and(|name| IDIOMS.allocators.contains_key(&name));
    match Fate::of(node) {
        fate @ (Fate::Returned | Fate::Stored(_)) => (Some(node), fate),
        Fate::Held(variable) if is_sure || variable.stars() > 0 => {
            (Some(node), Fate::Held(variable))
        }
        fate => (Some(node), if is_sure { fate } else { Fate::Unknown }),
    }
}

/// The frame that kept the block, where no path in it stands out.
fn settle<'c>(
    call: Call<'c>,
    fate: Fate<'c>,
    holder: Option<Node<'c>>,
    node: Option<Node<'c>>,
) -> Draft {
    let draft = |mistake| lost(mistake, call, call.mark()).quote("pointer", holder);
    match fate {
        Fate::Dropped | Fate::Used if holder.is_none() => {
            draft("result-dropped").quote("call", node)
        }
        Fate::Dropped => draft("never-released"),
        // A library's functions are given its own objects all the time.
        Fate::Passed(taker) if !call.is_calling_vendor() => {
            draft("passed-on-and-lost").read().maybe("taker", taker.callee())
        }
        Fate::Released if holder.is_some() => draft("release-not-reached"),
        Fate::Stored(place) => match member::diagnose(call, place) {
            Some(draft) => draft.maybe("allocator", call.callee()).mark("allocated", call.mark()),
            None => draft("stored-and-lost").quote("member", place),
        },
        _ => draft("not-released"),
    }
}

fn lost(mistake: &'static str, call: Call<'_>, blame: Mark) -> Draft {
    let is_own = call.called().is_some_and(|frame| frame.owner == Owner::Project);
    let release = call.callee().filter(|_| !is_own).and_then(|name| IDIOMS.allocators.get(&name));
    let draft = Draft::new(mistake, blame).maybe("allocator", call.callee());
    draft
        .maybe("release", release.map(|it| format!(" with {}", it.release)))
        .mark("allocated", call.mark())
}

fn early_exit<'c>(
    call: Call<'c>,
    custody: &Custody<'c>,
    end: Node<'c>,
    fate: Fate<'c>,
) -> Option<Draft> {
    let exits = custody.exits(end);
    let first = *exits.first()?;
    let lines = list(exits.iter().map(|exit| exit.line()), 4);
    let keyword = first.text().split(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
    let mistake = if exits.len() == 1 { "early-exit" } else { "early-exits" };
    let skipped = if matches!(fate, Fate::Released) { "released" } else { "handed on" };
    let draft = lost(mistake, call, call.mark_at(first)).quote("pointer", custody.variable.name);
    let draft = draft
        .with("keyword", keyword)
        .with("lines", lines)
        .with("skipped", skipped)
        .with("end-line", end.line());
    Some(exits.iter().take(3).fold(draft, |draft, &exit| draft.mark("leaves", call.mark_at(exit))))
}
