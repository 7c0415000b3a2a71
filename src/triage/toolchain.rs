//! Judges failed links, one-line messages, and what `sanlog doctor` finds.

use super::decide::Facts;
use crate::knowledge::{Family, LinkLineKind, Rule, Rules, Sign, Signs, Subject, Values};
use crate::model::event::{Link, Message};
use crate::model::{Finding, Tool};
use crate::names::file_name;

/// The clue that stands in for a link's target when the log does not name it.
const SHARED_LIBRARY_CLUE: &str = "shared-library";

pub(super) fn link(link: &Link, rules: &Rules) -> Finding {
    let families = needed_families(link, rules);
    let sanitizers: Vec<_> = families.iter().map(|family| &*family.sanitizer).collect();
    let values = [
        ("sanitizer", Some(sanitizers.join(","))),
        ("runtime", families.first().map(|family| family.runtime.clone())),
        ("target", link.target.as_deref().map(|target| file_name(target).to_owned())),
        ("linker", link.command.as_deref().and_then(|command| driver(command, rules))),
        ("compiler", link.compiled_by.iter().find_map(|command| driver(command, rules))),
    ];
    let values: Vec<_> =
        values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    let facts = Facts {
        message: link.errors.first().map_or("", String::as_str),
        signs: signs(link, &families),
        link: Some(link),
        values: &values,
        clues: Some(&link.clues),
        ..Facts::new(Subject::Link, Tool::Linker, "undefined-symbol")
    };
    let lines = || link.command.iter().chain(&link.errors);
    Finding {
        evidence: lines().take(4).cloned().collect(),
        excerpt: lines().flat_map(|line| [line, "\n"]).collect(),
        symbols: link.symbols.keys().cloned().collect(),
        target: link.target.clone(),
        ..facts.finding(facts.rule(rules), rules)
    }
}

/// The runtimes that supply the symbols of `link`, without those that another brings along.
fn needed_families<'r>(link: &Link, rules: &'r Rules) -> Vec<&'r Family> {
    let missing: Vec<_> = link.symbols.keys().filter_map(|symbol| rules.family(symbol)).collect();
    let mut needed: Vec<&Family> = Vec::new();
    for family in &rules.entries.families {
        let brings = |other: &&Family| {
            family.linked_by.is_match(format!("-fsanitize={}", other.sanitizer).as_bytes())
        };
        if missing.iter().any(|&other| std::ptr::eq(other, family)) && !needed.iter().any(brings) {
            needed.push(family);
        }
    }
    needed
}

fn signs(link: &Link, families: &[&Family]) -> Signs {
    let command = link.command.as_deref().unwrap_or_default();
    let words = || command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let has_flag = families.iter().all(|family| family.linked_by.is_match(command.as_bytes()));
    let is_whole = has_flag || !words().any(hides_arguments);
    let by_target = match &link.target {
        Some(target) => is_shared_library(target),
        None => link.command.is_none() && link.clues.contains_key(SHARED_LIBRARY_CLUE),
    };

    let mut signs = Signs::default();
    signs.set(Sign::CommandShown, link.command.is_some() && is_whole);
    signs.set(Sign::FlagInCommand, has_flag);
    signs.set(Sign::SharedLibrary, by_target || words().any(|word| word == "-shared"));
    signs
}

/// Whether `word` is a response file, or stands for words that were left out.
fn hides_arguments(word: &str) -> bool {
    let is_mach_o_path =
        ["@rpath", "@loader_path", "@executable_path"].iter().any(|p| word.starts_with(p));
    word.starts_with('@') && !is_mach_o_path || matches!(word, "..." | "[...]" | "…")
}

/// Whether `target` is an ELF shared library, or libtool's name for one.
fn is_shared_library(target: &str) -> bool {
    file_name(target).split('.').skip(1).any(|ending| matches!(ending, "so" | "la"))
}

/// The compiler that `command` runs.
fn driver(command: &str, rules: &Rules) -> Option<String> {
    let entries =
        rules.entries.link_lines.iter().filter(|line| line.tells == LinkLineKind::Command);
    entries
        .filter_map(|line| line.pattern.values(command.as_bytes()))
        .find_map(|mut v| v.remove("driver"))
}

/// The finding for `message`, unless its rule needs a clue that the log lacks.
pub(super) fn message(message: &Message, log_clues: &Values, rules: &Rules) -> Option<Finding> {
    let rule = rules.rule(&message.rule)?;
    let mut clues = log_clues.clone();
    clues.extend(message.clues.clone());
    if !rule.line.as_ref()?.clues.iter().all(|clue| clues.contains_key(clue)) {
        return None;
    }
    let mut values: Vec<_> =
        message.values.iter().map(|(name, value)| (&**name, value.clone())).collect();
    let symbol = crate::parse::LinkDraft::symbol(&message.values, rules);
    if let Some(family) = symbol.and_then(|symbol| rules.family(symbol)) {
        values
            .extend([("sanitizer", family.sanitizer.clone()), ("runtime", family.runtime.clone())]);
    }
    let kind = default_kind(rule);
    let facts = Facts {
        message: &message.text,
        values: &values,
        clues: Some(&clues),
        ..Facts::new(Subject::Binary, message.tool, &kind)
    };
    Some(Finding {
        evidence: vec![message.text.clone()],
        excerpt: format!("{}\n", message.text),
        symbols: symbol.into_iter().map(str::to_owned).collect(),
        ..facts.finding(rule, rules)
    })
}

fn default_kind(rule: &Rule) -> String {
    rule.cause.map_or_else(|| rule.id.clone(), |cause| cause.to_string())
}

#[cfg(feature = "cli")]
impl Rules {
    /// The finding that the rule `id`, one with `when.event = "binary"`, gives for `target`.
    /// `values` fill its texts, and the one named `symbols` lists the undefined symbols.
    pub(crate) fn finding(
        &self,
        id: &str,
        target: &str,
        values: &[(&str, String)],
        evidence: Vec<String>,
    ) -> Finding {
        let rule = self.rule(id).unwrap_or(Rule::undecided());
        let values = [&[("target", target.to_owned())], values].concat();
        let kind = default_kind(rule);
        let tool = rule.tool.unwrap_or(Tool::Loader);
        let message = evidence.first().map_or("", String::as_str);
        let facts = Facts { message, values: &values, ..Facts::new(Subject::Binary, tool, &kind) };
        let symbols = values
            .iter()
            .filter(|(name, _)| *name == "symbols")
            .flat_map(|(_, all)| all.split_whitespace());
        let finding = facts.finding(rule, self);
        Finding {
            count: 1,
            symbols: symbols.map(str::to_owned).collect(),
            target: Some(target.to_owned()),
            seen: vec![crate::Sighting { job: None, input: target.to_owned(), line: 0, count: 1 }],
            evidence,
            ..finding
        }
    }
}
