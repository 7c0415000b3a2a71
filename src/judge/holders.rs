//! Follows the pointers that a traced rerun found between leaked blocks.

use super::leaders::Judged;
use super::signature::Leak;
use crate::model::proof::Proof;

/// For each traced record, the one whose fate it shares, which may be itself. Of the records that
/// hold it, however indirectly, that is the one with the worst verdict, unless its own is worse.
///
/// `order` has the positions of the records, the likeliest to lead first.
pub(super) fn of(leaks: &[Leak], judged: &[Judged<'_>], order: &[usize]) -> Vec<Option<usize>> {
    let holds = |at: usize| match leaks[at].proof.as_deref() {
        Some(Proof::Traced(traced)) => Some(&traced.holds),
        _ => None,
    };
    let mut order = Vec::from_iter(order.iter().copied().filter(|&at| holds(at).is_some()));
    order.sort_by_key(|&at| judged[at].rule.verdict);
    let mut leaders = vec![None; leaks.len()];
    for leader in order {
        let mut reached = vec![leader];
        while let Some(at) = reached.pop() {
            if leaders[at].is_none() {
                leaders[at] = Some(leader);
                reached.extend(holds(at).into_iter().flatten());
            }
        }
    }
    leaders
}
