//! The text of a suppression file. It holds no date, size or path, so it changes only with its rules.

use super::dialect::Dialect;
use super::plan::{Addition, Purpose};
use super::rule::Reach;
use super::syntax::{GIVER, ON_PURPOSE};
use crate::escape::escape_controls;

/// The lines that must follow `existing`, the text of a file, to give it `additions`.
/// `assignment` sets the options that they need, if they need any.
pub(crate) fn continuation(
    existing: &str,
    additions: &[Addition],
    dialect: Dialect,
    assignment: Option<&str>,
) -> String {
    let mut text = String::new();
    if existing.is_empty() {
        text += &format!("# Suppressions for {}, written by sanlog.\n", dialect.runtime());
    } else if additions.is_empty() {
        return text;
    } else if !existing.ends_with('\n') {
        text.push('\n');
    }
    if let Some(assignment) = assignment.filter(|assignment| !existing.contains(assignment)) {
        text += &format!("\n# To use the rules below, set\n#   {assignment}\n");
    }
    for addition in additions {
        text.push('\n');
        let lines = addition.purposes.iter().map(introduce).chain([reach(addition).to_owned()]);
        let giver = addition.giver.as_ref().filter(|_| addition.reach != Reach::Library);
        for line in lines.chain(giver.map(|giver| GIVER.join(giver))) {
            // A line break from a log would make a rule of the comment's rest.
            text += &escape_controls(&line.replace(['\n', '\t'], " "));
            text.push('\n');
        }
        text += &format!("{}\n", addition.rule);
    }
    text
}

fn introduce(purpose: &Purpose) -> String {
    match purpose {
        Purpose::Vendor { name, kind, rests_on_name: false } => {
            format!("# {name}: its own {kind}.")
        }
        Purpose::Vendor { name, kind, .. } => {
            format!("# {name}: its own {kind}, by a name alone. `sanlog run --prove` would tell.")
        }
        Purpose::Included { fingerprint, what } => format!("{ON_PURPOSE}{fingerprint}): {what}."),
    }
}

fn reach(addition: &Addition) -> &'static str {
    match (addition.reach, addition.rule.kind) {
        (Reach::OneTime, _) => "# This function runs once and hands nothing back to the program.",
        (Reach::Function, "leak") => "# Hides every leak that is allocated below this function.",
        (Reach::Function, "race_top") => "# Hides races on accesses made by this function itself.",
        (Reach::Function, _) => "# Hides every report of this type in or below this function.",
        (Reach::File, _) => "# Hides every report of this type in this source file.",
        (Reach::Library, "leak") => {
            "# BROAD: the whole library, as nothing narrower was found. It will also hide the \
             handles that you forget to release, and leaks in your callbacks."
        }
        (Reach::Library, _) => {
            "# BROAD: the whole library, as nothing narrower was found. It will also hide what \
             your own calls cause there."
        }
    }
}
