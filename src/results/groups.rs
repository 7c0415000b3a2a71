//! Joins the findings that one change would mend.

use std::collections::BTreeMap;

use super::identity::digest;
use crate::model::Finding;

/// Sets the group of each diagnosis. A finding that is alone has its own id for that.
pub(super) fn assign(findings: &mut [Finding]) {
    let ties = || {
        findings.iter().enumerate().filter_map(|(at, it)| Some((at, &it.diagnosis.as_ref()?.ties)))
    };
    let mut sets = Sets((0..findings.len()).collect());
    let mut linked: BTreeMap<&str, usize> = BTreeMap::new();
    for (at, ties) in ties() {
        ties.links.iter().for_each(|link| sets.join(at, *linked.entry(link).or_insert(at)));
    }
    for (at, ties) in ties() {
        ties.follows
            .iter()
            .filter_map(|link| linked.get(&**link))
            .for_each(|&other| sets.join(at, other));
    }

    let mut sizes = vec![0; findings.len()];
    (0..findings.len()).for_each(|at| sizes[sets.root(at)] += 1);
    // A group is named after its first link, so that it keeps its name when it gains a finding.
    let mut names: Vec<Option<String>> = vec![None; findings.len()];
    for (link, at) in linked {
        let root = sets.root(at);
        if sizes[root] > 1 {
            names[root].get_or_insert_with(|| digest(&[link], 5));
        }
    }
    for (at, finding) in findings.iter_mut().enumerate() {
        if let Some(diagnosis) = &mut finding.diagnosis {
            diagnosis.group.clone_from(names[sets.root(at)].as_ref().unwrap_or(&finding.id));
        }
    }
}

/// Disjoint sets of positions. Each position has another of its set, and the root has itself.
struct Sets(Vec<usize>);

impl Sets {
    fn root(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
