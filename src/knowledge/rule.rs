//! A rule: conditions, and the verdict and advice that follow from them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::Deserialize;

use super::frame_filter::Depth;
use super::{FrameFilter, Globs, Pattern, Role, Sign, Text, template};
use crate::model::{Cause, Confidence, Tool, Verdict, words};

/// A verdict and the conditions under which it holds.
///
/// The first rule whose conditions all hold decides. Users' rules are tried before the built-in
/// ones, and a rule with a built-in id takes that rule's place.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Rule {
    /// Names it in findings and for `sanlog explain`.
    pub(crate) id: String,
    /// The conditions on a report.
    #[serde(default = "When::none")]
    pub(crate) when: Arc<When>,
    /// Makes this a rule for one-line messages, in place of `when`.
    pub(crate) line: Option<LineTrigger>,
    /// Whose problem it is.
    pub(crate) verdict: Verdict,
    /// How the toolchain fails; given exactly when the verdict is `toolchain-mismatch`.
    pub(crate) cause: Option<Cause>,
    /// What the verdict takes for granted beyond its conditions, as a sentence. Findings list it
    /// among their facts.
    pub(crate) assumes: Option<Text>,
    /// How far that can be trusted. A finding is as sure as the weakest of its facts.
    #[serde(default = "high")]
    pub(crate) confidence: Confidence,
    /// Who prints the message. By default it is the sanitizer that the line names, or `asan`.
    pub(crate) tool: Option<Tool>,
    /// The kind of a message's finding. By default it is the name of the cause.
    pub(crate) kind: Option<Text>,
    /// A few words for the summary table. By default they come from the report.
    pub(crate) title: Option<Text>,
    /// Why the verdict holds. `{name}` and `{name|default}` stand for values from the log.
    pub(crate) reason: Text,
    /// What to do. A command to paste stands indented on a line of its own.
    pub(crate) fix: Text,
    /// More advice, each added when the log shows the clue that is its key.
    #[serde(default)]
    pub(crate) fix_for: BTreeMap<String, Text>,
    /// Kinds, causes and verdicts of which this is only a consequence. Beside one, it gives no finding.
    #[serde(default)]
    pub(crate) echo_of: Vec<String>,
    /// Where these facts come from.
    pub(crate) source: Option<Text>,
    /// Logs that trigger it. `sanlog rules --check` runs them.
    #[serde(default)]
    pub(crate) examples: Vec<String>,
    /// Similar logs that must not trigger it.
    #[serde(default)]
    pub(crate) near_misses: Vec<String>,
}

impl Rule {
    /// The confidence of its findings, unless a fact has a weaker basis than usual.
    pub(crate) fn best_confidence(&self) -> Confidence {
        let facts = self.when.signs.iter().map(|sign| sign.usual_basis().confidence());
        facts.fold(self.confidence, Ord::max)
    }

    /// The kind of a finding that has no report to take one from.
    pub(crate) fn default_kind(&self) -> String {
        self.cause.map_or_else(|| self.id.clone(), |cause| cause.to_string())
    }

    /// The names of the clues and other values that it may ask for.
    pub(crate) fn names_asked(&self) -> Vec<&str> {
        let texts = [&self.reason, &self.fix].into_iter().chain(&self.title).chain(&self.kind);
        let holes = texts
            .chain(&self.assumes)
            .chain(self.fix_for.values())
            .flat_map(|text| template::holes(text));
        let conditions = self.line.iter().flat_map(|line| line.clues.iter().chain(&line.unless));
        conditions.chain(self.fix_for.keys()).map(String::as_str).chain(holes).collect()
    }

    /// Stands in when users' rules have replaced every rule that would hold.
    pub(crate) fn undecided() -> &'static Self {
        static RULE: LazyLock<Rule> = LazyLock::new(|| {
            let rule = serde_json::json!({
                "id": "no-rule", "verdict": "needs-review", "confidence": "low",
                "reason": "No rule holds for this report.", "fix": "Read the report.",
            });
            serde_json::from_value(rule).expect("it has every required field")
        });
        &RULE
    }
}

fn high() -> Confidence {
    Confidence::High
}

/// Conditions that must all hold. A list holds when any entry fits, and when it is empty.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct When {
    /// What is judged. By default, both leaks and faults.
    pub(crate) event: Option<Subject>,
    /// Who reported it.
    pub(crate) tool: Vec<Tool>,
    /// Its kind, such as `heap-*`.
    pub(crate) kind: Globs,
    /// The report's first line.
    pub(crate) message: Globs,
    /// One of UBSan's notes under that line.
    pub(crate) note: Globs,
    /// The ids of message rules, of which the log must show one.
    pub(crate) beside: Vec<String>,
    /// Facts that must all hold.
    pub(crate) signs: Vec<Sign>,
    /// Facts of which none may hold.
    pub(crate) unless: Vec<Sign>,
    /// The id of the library that the report is about.
    pub(crate) vendor: Vec<String>,
    /// The role of that library.
    pub(crate) role: Vec<Role>,
    /// A function anywhere in the faulting or allocating stack.
    pub(crate) function: Globs,
    /// A source file anywhere in that stack.
    pub(crate) file: Globs,
    /// A module anywhere in that stack.
    pub(crate) module: Globs,
    /// Frames that the report must all have.
    pub(crate) frames: Vec<FrameFilter>,
    /// Frames of which it may have none.
    pub(crate) no_frames: Vec<FrameFilter>,
    /// Patterns that between them match every undefined symbol of a link.
    pub(crate) only_symbols: Globs,
    /// Patterns of which none matches an undefined symbol of a link.
    pub(crate) no_symbols: Globs,
    /// A pattern in the link command.
    pub(crate) command: Option<Pattern>,
    /// A pattern in one of the linker's error lines.
    pub(crate) error: Option<Pattern>,
}

impl When {
    /// Most rules have no conditions. They share one such value, so that a start touches less memory.
    fn none() -> Arc<Self> {
        static NONE: LazyLock<Arc<When>> = LazyLock::new(Arc::default);
        Arc::clone(&NONE)
    }

    /// Whether a condition names code or a fact, and not just a sort of report such as "any leak".
    pub(super) fn names_code(&self) -> bool {
        let globs = [&self.function, &self.file, &self.module, &self.message, &self.note];
        globs.iter().any(|globs| !globs.is_empty())
            || !self.frames.is_empty()
            || !(self.vendor.is_empty() && self.role.is_empty() && self.signs.is_empty())
    }

    /// Whether it is about the library that allocates, whichever library was called.
    pub(crate) fn names_top_frame(&self) -> bool {
        self.frames.iter().any(|filter| filter.at == Some(Depth::Top) && !filter.module.is_empty())
    }

    pub(super) fn is_empty(&self) -> bool {
        let globs = [&self.kind, &self.only_symbols, &self.no_symbols];
        !self.names_code()
            && globs.iter().all(|globs| globs.is_empty())
            && (self.tool.is_empty() && self.unless.is_empty())
            && (self.beside.is_empty() && self.no_frames.is_empty())
            && (self.event.is_none() && self.command.is_none() && self.error.is_none())
    }
}

/// The line that a message rule knows.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct LineTrigger {
    /// Texts of which the line must hold one. Nine bytes or more keep the scan fast.
    pub(crate) literals: Vec<String>,
    /// A pattern that must match too. Its named groups become values for the rule's texts.
    pub(crate) pattern: Option<Pattern>,
    /// Clues that the log must all show.
    #[serde(default)]
    pub(crate) clues: Vec<String>,
    /// Clues of which none may come before the line.
    #[serde(default)]
    pub(crate) unless: Vec<String>,
    /// For a line that usually announces a report: how often it must come without one.
    pub(crate) repeats: Option<u64>,
}

words! {
    /// What a rule judges.
    pub(crate) enum Subject {
        /// One leak record.
        Leak,
        /// A memory error, crash, race or undefined behaviour.
        Fault,
        /// A link that lacks sanitizer symbols.
        Link,
        /// What `sanlog doctor` finds in a binary.
        Binary,
    }
}
