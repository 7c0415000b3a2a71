//! Findings that one change would mend, as one row.

use std::borrow::Cow;
use std::cmp::Reverse;

use indexmap::IndexMap;

use super::words::function;
use crate::model::{Basis, Finding, Mark};

/// The role of the marks that stand for a group's other findings.
pub(super) const ALSO: &str = "also";

#[derive(Clone, Debug)]
pub(super) struct Group<'a> {
    /// The one that tells the mistake best, with the counts of them all and a mark for each other.
    pub(super) whole: Cow<'a, Finding>,
    /// That one first.
    pub(super) members: Vec<&'a Finding>,
}

impl<'a> Group<'a> {
    /// Worst first, but with those that the baseline knows after the others.
    pub(super) fn all_of(findings: &'a [Finding]) -> Vec<Self> {
        let mut members: IndexMap<&str, Vec<&Finding>> = IndexMap::new();
        for finding in findings {
            members.entry(finding.group()).or_default().push(finding);
        }
        let mut groups: Vec<_> = members.into_values().map(Self::new).collect();
        groups.sort_by_key(|group| !group.whole.is_new());
        groups
    }

    pub(super) fn new(mut members: Vec<&'a Finding>) -> Self {
        let has_source =
            |it: &Finding| it.diagnosis.as_ref().is_some_and(|it| it.basis == Basis::Source);
        members.sort_by_key(|it| {
            Reverse((it.is_new(), it.memory.is_some(), has_source(it), it.count))
        });
        let mut whole = Cow::Borrowed(members[0]);
        if let [_, others @ ..] = &members[..]
            && !others.is_empty()
        {
            let whole = whole.to_mut();
            others.iter().for_each(|other| whole.count_in(other));
            whole.coalesce_sightings();
            whole.title = format!("{}, {} places", whole.title, members.len());
            whole
                .diagnosis
                .iter_mut()
                .for_each(|it| it.marks.extend(others.iter().map(|other| also(other))));
        }
        Self { whole, members }
    }
}

fn also(Finding { location, .. }: &Finding) -> Mark {
    Mark {
        role: ALSO.to_owned(),
        function: location.function.as_deref().map(function),
        file: location.path.clone().or_else(|| location.file.clone()),
        line: location.line,
        source: location.source.clone(),
    }
}
