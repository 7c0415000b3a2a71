//! The `sanlog.toml` that keeps later runs to what the first one had.

use std::collections::BTreeSet;
use std::fmt;

use toml::Value;

use crate::model::Checked;
use crate::names::file_name;

pub(crate) const SETTINGS: &str = "sanlog.toml";
pub(crate) const PROVEN: &str = "sanlog-proven.toml";
pub(super) const BASELINE: &str = "sanlog-baseline.json";

pub(super) struct Settings {
    require: Vec<String>,
    exempt: Vec<String>,
    pub(super) accurate: bool,
    pub(super) prove: bool,
    pub(super) suppressions: Option<&'static str>,
}

impl Settings {
    /// Requires each sanitizer that checked a program. The programs that lack one are exempt, unless
    /// they are most: then it is the sanitizer that is the exception.
    pub(super) fn of(checked: &Checked) -> Self {
        let own = || checked.programs.iter().filter(|program| !program.exempt);
        let instrumented = || own().filter(|program| !program.sanitizers.is_empty());
        let is_usual = |name: &&String| {
            2 * instrumented().filter(|it| it.sanitizers.contains(*name)).count()
                >= instrumented().count()
        };
        let require: BTreeSet<_> = checked.sanitizers.iter().filter(is_usual).cloned().collect();
        let exempt = own().filter(|program| !program.sanitizers.is_superset(&require));
        let exempt: BTreeSet<_> =
            exempt.map(|program| file_name(&program.path).to_owned()).collect();
        let (require, exempt) = (require.into_iter().collect(), exempt.into_iter().collect());
        Self { require, exempt, accurate: false, prove: false, suppressions: None }
    }

    /// What a person should know of them, in sentences.
    pub(super) fn remarks(&self) -> impl Iterator<Item = String> {
        let required = format!("Required of every program: {}.", self.require.join(", "));
        let exempt = format!("Exempt, since they lack some of that: {}.", self.exempt.join(", "));
        [required].into_iter().chain((!self.exempt.is_empty()).then_some(exempt))
    }
}

/// Writes the file.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = [
            (
                "A run fails unless these check every program of the project.",
                "require",
                Some(Value::from(self.require.clone())),
            ),
            (
                "Nothing is required of these programs.",
                "exempt",
                (!self.exempt.is_empty()).then(|| self.exempt.clone().into()),
            ),
            (
                "A test that fails only on a finding which passes the gate does not fail the run.",
                "excuse",
                Some(true.into()),
            ),
            (
                "The known findings. `sanlog run --prune` drops those that are mended.",
                "baseline",
                Some(BASELINE.into()),
            ),
            (
                "Whole stacks tell a new leak from a known one. They make each allocation slower.",
                "accurate",
                self.accurate.then(|| true.into()),
            ),
            (
                "A test whose leak is in doubt runs again, traced, to show whose leak it is.",
                "prove",
                self.prove.then(|| true.into()),
            ),
            (
                "Rules for the vendors' own leaks, proven to hide none of the project's.",
                "suppressions",
                self.suppressions.map(Value::from),
            ),
        ];
        writeln!(out, "# Settings for `sanlog run`. A flag of the same name wins over each.")?;
        let mut given =
            keys.into_iter().filter_map(|(comment, key, value)| Some((comment, key, value?)));
        given.try_for_each(|(comment, key, value)| writeln!(out, "\n# {comment}\n{key} = {value}"))
    }
}
