//! Finds the rule for some facts, and words the finding.

use std::collections::BTreeSet;

use super::stack::Library;
use crate::knowledge::{Rule, Rules, Sign, Signs, Subject, Tails, Values, When, template};
use crate::model::event::Link;
use crate::model::{Finding, Location, OwnedFrame, Tool};
use crate::names::{normal_path, qualified_name};

/// Everything that a rule can ask about one report or leak record.
pub(super) struct Facts<'a> {
    pub(super) subject: Subject,
    pub(super) tool: Tool,
    pub(super) kind: &'a str,
    pub(super) message: &'a str,
    pub(super) signs: Signs,
    pub(super) library: Option<&'a Library<'a>>,
    pub(super) frames: &'a [OwnedFrame],
    pub(super) link: Option<&'a Link>,
    /// Values for the rule's texts, besides those that follow from the facts above.
    pub(super) values: &'a [(&'a str, String)],
    pub(super) clues: Option<&'a Values>,
}

impl<'a> Facts<'a> {
    pub(super) fn new(subject: Subject, tool: Tool, kind: &'a str) -> Self {
        let (message, signs, frames, values) = Default::default();
        Self {
            subject,
            tool,
            kind,
            message,
            signs,
            library: None,
            frames,
            link: None,
            values,
            clues: None,
        }
    }

    pub(super) fn about(mut self, library: Option<&'a Library<'a>>) -> Self {
        if let Some(Library { known, distributed, versioned, .. }) = library {
            self.signs.set(Sign::KnownLibrary, known.is_some());
            self.signs.set(Sign::Packaged, *distributed || *versioned);
            self.signs.set(Sign::Foreign, *distributed || known.is_some());
        }
        Self { library, ..self }
    }

    /// The first rule that holds. The last built-in rule for each subject always does, unless a
    /// user's rule has taken its place; the report is then left undecided rather than lost.
    pub(super) fn rule<'r>(&self, rules: &'r Rules) -> &'r Rule {
        let mut candidates = rules.entries.rules.iter().filter(|rule| rule.line.is_none());
        candidates.find(|rule| self.meet(&rule.when)).unwrap_or(Rule::undecided())
    }

    fn meet(&self, when: &When) -> bool {
        let subject = match when.event {
            Some(subject) => subject == self.subject,
            None => matches!(self.subject, Subject::Leak | Subject::Fault),
        };
        let known = self.library.and_then(|library| library.known);
        subject
            && when.signs.iter().all(|&sign| self.signs.has(sign))
            && !when.unless.iter().any(|&sign| self.signs.has(sign))
            && (when.tool.is_empty() || when.tool.contains(&self.tool))
            && (when.kind.is_empty() || when.kind.matches(self.kind))
            && (when.message.is_empty() || when.message.matches(self.message))
            && (when.vendor.is_empty()
                || known.is_some_and(|known| when.vendor.contains(&known.id)))
            && (when.role.is_empty() || self.library.is_some_and(|l| when.role.contains(&l.role())))
            && self.meet_frames(when)
            && self.meet_link(when)
    }

    fn meet_frames(&self, when: &When) -> bool {
        let symbols = || self.frames.iter().map(|frame| &*frame.symbol);
        let function = |name: &str| when.function.matches(qualified_name(name));
        let file = |path: &str| when.file.match_tail(&Tails::new(&normal_path(path)));
        let module = |path: &str| when.module.match_module(path);
        (when.function.is_empty() || symbols().any(|s| s.function.as_deref().is_some_and(function)))
            && (when.file.is_empty() || symbols().any(|s| s.file.as_deref().is_some_and(file)))
            && (when.module.is_empty()
                || symbols().any(|s| s.module.as_deref().is_some_and(module)))
    }

    fn meet_link(&self, when: &When) -> bool {
        let mut symbols = self.link.into_iter().flat_map(|link| link.symbols.keys());
        let command = self.link.and_then(|link| link.command.as_ref());
        let mut errors = self.link.into_iter().flat_map(|link| &link.errors);
        (when.only_symbols.is_empty()
            || self.link.is_some() && symbols.clone().all(|s| when.only_symbols.matches(s)))
            && !symbols.any(|symbol| when.no_symbols.matches(symbol))
            && when
                .command
                .as_ref()
                .is_none_or(|p| command.is_some_and(|c| p.is_match(c.as_bytes())))
            && when.error.as_ref().is_none_or(|p| errors.any(|error| p.is_match(error.as_bytes())))
    }

    /// The finding that `rule` gives, without yet its place, stacks and counts.
    pub(super) fn finding(&self, rule: &Rule, rules: &Rules) -> Finding {
        let kind = rules.kind(self.kind);
        let library = self.library.map(|library| &library.shown);
        let known = self.library.and_then(|library| library.known);
        let clue = |name: &str| self.clues?.get(name).map(String::as_str);
        let value = |name: &str| {
            let given = self.values.iter().find(|(key, _)| *key == name).map(|(_, value)| &**value);
            given.or_else(|| match name {
                "kind" => Some(self.kind),
                "meaning" => kind.map(|kind| &*kind.meaning),
                "advice" => kind.map(|kind| &*kind.advice),
                "vendor" => library.map(|library| &*library.name),
                "module" => library.and_then(|library| library.module.as_deref()),
                "tracker" => known.and_then(|known| known.tracker.as_deref()),
                _ => clue(name).filter(|value| !value.is_empty()),
            })
        };
        let fill = |text: &str| template::fill(text, value);
        let advice =
            rule.fix_for.iter().filter(|(name, _)| clue(name).is_some()).map(|(_, fix)| fix);
        let mut fix: Vec<_> = [&rule.fix].into_iter().chain(advice).map(|fix| fill(fix)).collect();
        let mut reason = fill(&rule.reason).trim_start().to_owned();
        if let Some(known) = known
            .filter(|_| self.subject == Subject::Leak && rule.verdict != crate::Verdict::UserBug)
        {
            let version = library.and_then(|library| library.version.as_deref());
            let notes =
                known.versions.iter().filter(|v| version.is_some_and(|n| v.version.matches(n)));
            reason.extend(notes.flat_map(|version| [" ", &version.note]));
            fix.extend(known.advice.clone());
        }
        let kind = rule.kind.as_deref().map_or_else(|| self.kind.to_owned(), fill);
        Finding {
            id: String::new(),
            fingerprint: String::new(),
            verdict: rule.verdict,
            tool: self.tool,
            title: rule.title.as_deref().map_or_else(|| kind.clone(), fill),
            kind,
            cause: rule.cause,
            confidence: rule.confidence,
            rule: rule.id.clone(),
            message: self.message.to_owned(),
            reason,
            evidence: Vec::new(),
            fix: fix.join("\n"),
            location: Location::default(),
            vendor: library.cloned(),
            count: 0,
            tests: BTreeSet::new(),
            symbols: BTreeSet::new(),
            target: None,
            stacks: Vec::new(),
            memory: None,
            leaked: None,
            seen: Vec::new(),
            excerpt: String::new(),
            cut: false,
            garbled: false,
            baseline: None,
            records: Vec::new(),
        }
    }
}

/// A frame as a line of evidence.
pub(super) fn frame_line(frames: &[OwnedFrame], index: usize) -> String {
    format!("#{index} {}", frames[index].symbol)
}
