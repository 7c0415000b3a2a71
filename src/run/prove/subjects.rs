//! Finds what to run again for each leak report: its process's test, or else the whole command.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::model::event::Leaks;
use crate::run::harvest::Harvest;
use crate::run::launch::Launch;

/// A test, or else the whole command, with the reports of its processes.
pub(super) struct Subject<'a> {
    pub(super) name: String,
    pub(super) launch: &'a Launch,
    pub(super) reports: Vec<Leaks>,
}

/// Only a launch that was seen in a running process is used. A log's text decides nothing but the id.
pub(super) fn subjects<'a>(
    reports: Vec<Leaks>,
    harvest: &'a Harvest,
    command: &'a Launch,
) -> Vec<Subject<'a>> {
    let Harvest { census, lineage, tests, identities, .. } = harvest;
    let by_pid: HashMap<_, _> =
        census.starts.iter().map(|start| (start.own_pid, start.place.test)).collect();
    let mut subjects = IndexMap::new();
    for report in reports {
        let test = report.pid.and_then(|pid| *by_pid.get(&pid)?);
        let test = test.and_then(|test| Some((test, lineage.tests[test].launch.as_ref()?)));
        let subject = subjects.entry(test.map(|(test, _)| test)).or_insert_with(|| {
            let name = test
                .and_then(|(test, _)| identities[test])
                .map(|at| format!("the test {}", tests[at].name));
            let name = name.unwrap_or_else(|| "another test".to_owned());
            Subject {
                name,
                launch: test.map_or(command, |(_, launch)| launch),
                reports: Vec::new(),
            }
        });
        subject.reports.push(report);
    }
    // The whole command is the dearest, and the tests may answer for it.
    subjects.sort_by_key(|test, _| (test.is_none(), *test));
    subjects.into_values().collect()
}
