//! A stack overflow.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use crate::model::StackRole;
use crate::syntax::Field;

/// A function that a stack has less often is not part of what filled it.
const LEAST_REPEATS: usize = 3;

pub(super) fn diagnose(case: &Case<'_>) -> Option<Draft> {
    let top = case.call(StackRole::Fault)?;
    let mut frames: BTreeMap<String, Vec<Call<'_>>> = BTreeMap::new();
    for call in top.outwards() {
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
    let mut round: Vec<_> = round
        .filter(|it| it.function().is_some_and(|name| frames.contains_key(&name)))
        .take(6)
        .collect();
    round.reverse();

    let names = round.iter().filter_map(|call| call.function());
    let through = Some(Vec::from_iter(names).join(", then ")).filter(|it| !it.is_empty());
    let draft = Draft::new("runaway-recursion", hub.mark())
        .maybe("through", through.map(|it| format!(" through {it}")));
    let draft =
        [hub].into_iter().chain(round).fold(draft, |draft, call| draft.mark("recurs", call.mark()));
    let draft = draft.caused_by(&crate::model::Mark { line: None, ..hub.mark() });
    let links = frames
        .iter()
        .map(|(name, calls)| format!("recursion {} {name}", calls[0].file().unwrap_or_default()));
    Some(links.fold(draft, Draft::link))
}

/// No function repeats, so one frame is too large.
fn large_frame(top: Call<'_>) -> Draft {
    let size = |array: &crate::syntax::Node<'_>| {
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
