//! A stack overflow.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use crate::model::{Mark, StackRole};
use crate::prose::list;
use crate::syntax::{Field, Node};

/// A function that a stack has less often is not part of what filled it.
const LEAST_REPEATS: usize = 3;
const MOST_NAMED: usize = 6;

pub(super) fn diagnose(case: &Case<'_>) -> Option<Draft> {
    let top = case.call(StackRole::Fault)?;
    let mut frames: BTreeMap<String, Vec<Call<'_>>> = BTreeMap::new();
    for call in successors(Some(top), |call| call.caller()) {
        frames.entry(call.function()?).or_default().push(call);
    }
    frames.retain(|_, calls| calls.len() >= LEAST_REPEATS);
    // Where the stack ran out is chance, so the choice must not depend on the frames near its top.
    let sites =
        |calls: &[Call<'_>]| BTreeSet::from_iter(calls[1..].iter().map(|it| it.line())).len();
    let Some((_, calls)) = frames.iter().min_by_key(|(_, calls)| Reverse(sites(calls))) else {
        return Some(large_frame(top));
    };
    let hub = *calls[1..].iter().min_by_key(|call| call.line())?;
    let round = hub.outwards().skip(1).take_while(|call| !call.is_in_same_function(hub));
    let mut round: Vec<_> = round.collect();
    round.reverse();

    let through = Some(list(round.iter().filter_map(|call| call.function()), MOST_NAMED))
        .filter(|it| !it.is_empty());
    let draft = Draft::new("runaway-recursion", hub.mark())
        .maybe("through", through.map(|it| format!(" through {it}")));
    let draft =
        [hub].into_iter().chain(round).fold(draft, |draft, call| draft.mark("recurs", call.mark()));
    let draft = draft.caused_by(&Mark { line: None, ..hub.mark() });
    let links = frames.values().map(|calls| format!("recursion {}", calls[0].scope()));
    Some(links.fold(draft, Draft::link))
}

/// No function repeats, so one frame is too large.
fn large_frame(top: Call<'_>) -> Draft {
    let size = |array: &Node<'_>| {
        let factors = array.child(Field::Size).map(|size| size.split("*")).unwrap_or_default();
        factors
            .iter()
            .map(|it| it.number())
            .try_fold(1_u64, |all, it| Some(all.saturating_mul(it?)))
            .unwrap_or(u64::MAX)
    };
    let arrays =
        top.body().into_iter().flat_map(|body| body.variables()).filter(|it| it.is_automatic());
    let largest =
        arrays.filter_map(|it| it.array()).max_by_key(size).filter(|it| size(it) >= 1 << 16);
    match largest {
        Some(array) => Draft::new("large-local", top.mark_at(array))
            .quote("array", array)
            .mark("declared", top.mark_at(array)),
        None => Draft::new("stack-exhausted", top.mark()).mark("at", top.mark()),
    }
    .link_by_blame("stack")
}
