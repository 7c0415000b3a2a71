//! The text of a suppression file. It holds no date, size or path, so it changes only with its rules.

use std::path::Path;

use super::plan::Purpose;
use super::rule::Reach;
use super::syntax::ON_PURPOSE;
use super::{Addition, Usage};
use crate::render::harmless;

/// The lines that must follow `existing`, the text of a file, to give it `additions`.
pub(crate) fn continuation(existing: &str, additions: &[Addition], usage: &Usage) -> String {
    let mut text = String::new();
    if !existing.is_empty() && additions.is_empty() {
        return text;
    }
    let assignment = usage.assignment(Some(Path::new("/absolute/path/of/this/file")));
    if existing.is_empty() {
        let runtime = usage.dialect.runtime();
        text += &format!("# Suppressions for {runtime}, written by sanlog. To use them, set\n");
        text += &format!("#   {assignment}\n");
    } else {
        text += if existing.ends_with('\n') { "" } else { "\n" };
        if !existing.contains(&assignment) {
            text += &format!("\n# Added by sanlog. To use these rules, set\n#   {assignment}\n");
        }
    }
    for addition in additions {
        text.push('\n');
        for line in addition.purposes.iter().map(introduce).chain([reach(addition).to_owned()]) {
            // A line break from a log would make a rule of the comment's rest.
            text += &harmless(&line.replace(['\n', '\t'], " "));
            text.push('\n');
        }
        text += &format!("{}\n", addition.rule);
    }
    text
}

fn introduce(purpose: &Purpose) -> String {
    match purpose {
        Purpose::Vendor { name, kind } => format!("# {name}: its own {kind}."),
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
