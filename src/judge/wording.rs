//! Fills in a rule's texts.

use super::grounds;
use super::premises::Premises;
use crate::knowledge::{Rule, Rules, Subject, template};
use crate::model::{Finding, Verdict};

/// The finding that `rule` gives, without yet its place, stacks and counts.
pub(super) fn finding(premises: &Premises<'_>, rule: &Rule, rules: &Rules) -> Finding {
    let filter = rule.when.frames.first();
    let frame = filter.and_then(|filter| Some(premises.search().find(filter)?.name(filter)));
    let fill = |text: &str| {
        template::fill(text, |name| match name {
            "frame" => frame.as_deref(),
            _ => premises.value(name, rules),
        })
    };
    let advice = rule.fix_for.iter().filter(|(clue, _)| premises.clue(clue).is_some());
    let fixes = [&rule.fix].into_iter().chain(advice.map(|(_, fix)| fix));
    let mut fix: Vec<_> = fixes.map(|fix| fill(fix)).collect();
    let mut reason = fill(&rule.reason).trim_start().to_owned();

    let vendor = premises.library.map(|library| &library.shown);
    let may_be_vendors_leak = premises.subject == Subject::Leak && rule.verdict != Verdict::UserBug;
    let known = premises.library.and_then(|library| library.known);
    if let Some(known) = known.filter(|_| may_be_vendors_leak) {
        let version = vendor.and_then(|vendor| vendor.version.as_deref());
        let notes = known.versions.iter().filter(|v| version.is_some_and(|n| v.version.matches(n)));
        reason.extend(notes.flat_map(|version| [" ", &version.note]));
        fix.extend(known.advice.as_deref().map(str::to_owned));
    }

    let kind = rule.kind.as_deref().map_or_else(|| premises.kind.to_owned(), fill);
    let facts = grounds::of(premises, rule, rules, frame.as_deref());
    Finding {
        title: rule.title.as_deref().map_or_else(|| kind.clone(), fill),
        cause: rule.cause,
        confidence: grounds::confidence(&facts),
        rule: rule.id.clone(),
        reason,
        facts,
        fix: fix.join("\n"),
        vendor: vendor.cloned(),
        ..Finding::new(rule.verdict, premises.tool, kind)
    }
}
