//! The rules, kinds, causes and vendors in plain words.

use std::fmt::Write;

use strum::{EnumMessage, VariantArray};

use super::conditions::{self, globs, list};
use crate::knowledge::{Kind, Role, Rule, Rules, Sign, Vendor, template};
use crate::model::Verdict;

const SHARED_API: &str = "(an API that other libraries implement)";

/// Everything that is known under one name.
pub(super) struct Article {
    pub(super) section: &'static str,
    pub(super) name: String,
    /// One line for a listing.
    pub(super) summary: String,
    /// Paragraphs, each with a label or an empty one. An indented line is a command.
    pub(super) parts: Vec<(&'static str, String)>,
}

pub(super) fn articles(rules: &Rules) -> Vec<Article> {
    let entries = &rules.entries;
    let causes = entries.causes.iter().map(|cause| {
        let giving = entries.rules.iter().filter(|rule| rule.cause == Some(cause.name));
        let parts = vec![("", cause.meaning.to_string()), ("Rules", list(giving.map(|r| &*r.id)))];
        article("Causes", cause.name, first_sentence(&cause.meaning), parts)
    });
    let mut kinds: Vec<_> = entries.kinds.iter().map(kind).collect();
    kinds.dedup_by(|a, b| a.name == b.name);
    (words::<Verdict>("Verdicts").chain(causes))
        .chain(entries.rules.iter().map(rule))
        .chain(kinds)
        .chain(entries.vendors.iter().map(vendor))
        .chain(words::<Role>("Roles"))
        .chain(words::<Sign>("Signs"))
        .collect()
}

fn article(
    section: &'static str,
    name: impl ToString,
    summary: impl Into<String>,
    mut parts: Vec<(&'static str, String)>,
) -> Article {
    parts.retain(|(_, text)| !text.is_empty());
    Article { section, name: name.to_string(), summary: summary.into(), parts }
}

fn words<T>(section: &'static str) -> impl Iterator<Item = Article>
where
    T: VariantArray + EnumMessage + ToString,
{
    T::VARIANTS.iter().map(move |word| {
        let meaning = word.get_documentation().unwrap_or_default().trim();
        article(section, word.to_string(), meaning, vec![("", meaning.to_owned())])
    })
}

fn rule(rule: &Rule) -> Article {
    let cause = rule.cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
    let verdict = format!("{}{cause}, {} confidence", rule.verdict, rule.best_confidence());
    let mut fix = template::general(&rule.fix);
    for (clue, advice) in &rule.fix_for {
        let joint = if advice.starts_with(' ') { "\n  " } else { " " };
        let _ = write!(fix, "\n({clue}){joint}{}", template::general(advice).trim_start());
    }
    let parts = vec![
        ("Verdict", verdict.clone()),
        ("When", conditions::describe(rule)),
        ("Assumes", rule.assumes.as_deref().map(template::general).unwrap_or_default()),
        ("Why", template::general(&rule.reason)),
        ("Fix", fix),
        ("Left out beside", list(rule.echo_of.iter().map(String::as_str))),
        ("Source", rule.source.as_deref().unwrap_or_default().to_owned()),
    ];
    article("Rules", &rule.id, verdict, parts)
}

fn kind(kind: &Kind) -> Article {
    let parts = vec![
        ("", kind.meaning.to_string()),
        ("Fix", kind.advice.to_string()),
        ("Also called", globs(&kind.aliases)),
    ];
    article("Kinds", &kind.name, &*kind.meaning, parts)
}

fn vendor(vendor: &Vendor) -> Article {
    let summary = format!("{}, {}", vendor.name(), vendor.role());
    let handles =
        vendor.handles.iter().map(|h| format!("{} with `{}`", globs(&h.create), h.release));
    let versions = vendor.versions.iter().map(|v| format!("{}: {}", globs(&v.version), v.note));
    let parts = vec![
        ("", summary.clone()),
        ("", if vendor.shared_api { SHARED_API.to_owned() } else { String::new() }),
        ("Modules", globs(&vendor.modules)),
        ("Files", globs(&vendor.files)),
        ("Functions", globs(&vendor.functions)),
        ("One-time", globs(&vendor.one_time)),
        ("Release", handles.collect::<Vec<_>>().join("; ")),
        ("Versions", versions.collect::<Vec<_>>().join(" ")),
        ("Advice", vendor.advice.as_deref().unwrap_or_default().to_owned()),
        ("Tracker", vendor.tracker.as_deref().unwrap_or_default().to_owned()),
        ("Source", vendor.source.as_deref().unwrap_or_default().to_owned()),
        ("Checked against", vendor.checked.as_deref().unwrap_or_default().to_owned()),
    ];
    article("Vendors", &vendor.id, summary, parts)
}

fn first_sentence(text: &str) -> &str {
    text.find(". ").map_or(text, |end| &text[..=end])
}

impl Article {
    /// The article for a terminal `width` columns wide.
    pub(super) fn text(&self, width: usize) -> String {
        let mut text =
            format!("{} ({})\n", self.name, self.section.trim_end_matches('s').to_lowercase());
        let options = textwrap::Options::new(width.min(100)).break_words(false);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
        let options = options.initial_indent("  ").subsequent_indent("    ");
        for (label, part) in &self.parts {
            let part = if label.is_empty() { part.clone() } else { format!("{label}: {part}") };
            for line in part.replace('`', "").lines() {
                let is_command = line.starts_with(' ');
                let line =
                    if is_command { format!("    {line}") } else { textwrap::fill(line, &options) };
                let _ = writeln!(text, "{line}");
            }
        }
        text
    }
}
