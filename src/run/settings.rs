//! What the sanitizers' options mean for one process.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::evidence::Environment;
use crate::evidence::options::Variables;
use crate::knowledge::{RUNTIMES, Sanitizer};
use crate::model::Tool;

#[derive(Default)]
pub(super) struct Settings {
    /// Each switch that is set, whether it is on, and the variable that decides.
    pub(super) switches: BTreeMap<&'static str, (bool, &'static str)>,
    /// The sanitizers that end the process at their first report.
    pub(super) halting: BTreeSet<Tool>,
    /// The prefixes of the files to which the user has its reports written.
    pub(super) log_paths: Vec<PathBuf>,
}

impl Settings {
    pub(super) fn of<'v>(
        variables: &Variables,
        log_paths: impl Iterator<Item = &'v str>,
        runtimes: &BTreeSet<Tool>,
        environment: &Environment,
        pid: u32,
    ) -> Self {
        let all = || RUNTIMES.sanitizers.iter();
        let switches = all().flat_map(|sanitizer| {
            // LSan inside ASan reads ASan's variable first.
            let hosts = all()
                .filter(|it| runtimes.contains(&it.tool) && it.holds.contains(&sanitizer.tool));
            let read = Vec::from_iter(hosts.chain([sanitizer]).map(|it| &*it.variable));
            sanitizer
                .switches
                .iter()
                .filter_map(move |it| Some((&**it, variables.switch(&read, it)?)))
        });
        let halts = |sanitizer: &&Sanitizer| {
            let set = variables.switch(&[&sanitizer.variable], "halt_on_error");
            set.map_or(sanitizer.halts, |(on, _)| on)
        };
        Self {
            switches: switches.collect(),
            halting: all().filter(halts).map(|sanitizer| sanitizer.tool).collect(),
            log_paths: log_paths.flat_map(|path| prefixes(path, environment, Some(pid))).collect(),
        }
    }
}

/// Where a `log_path` may lead. Newer runtimes expand the patterns in it, and older ones do not.
pub(super) fn prefixes(path: &str, environment: &Environment, pid: Option<u32>) -> Vec<PathBuf> {
    if ["stderr", "stdout"].contains(&path) {
        return Vec::new();
    }
    let patterns = [
        ("%H", environment.text("HOME")),
        ("%t", environment.text("TMPDIR")),
        ("%p", pid.map(|it| it.to_string())),
    ];
    let expand = |part: &str| {
        let known = patterns.iter().filter_map(|(pattern, value)| Some((pattern, value.as_ref()?)));
        known.fold(part.to_owned(), |part, (pattern, value)| part.replace(pattern, value))
    };
    let expanded = Vec::from_iter(path.split("%%").map(expand)).join("%");
    BTreeSet::from([path, &expanded]).into_iter().map(|path| environment.resolve(path)).collect()
}
