//! A rule: conditions, and the verdict and advice that follow from them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Globs, Pattern, Role};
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
    #[serde(default)]
    pub(crate) when: When,
    /// Makes this a rule for one-line messages, in place of `when`.
    pub(crate) line: Option<LineTrigger>,
    /// Whose problem it is.
    pub(crate) verdict: Verdict,
    /// How the toolchain fails; given exactly when the verdict is `toolchain-mismatch`.
    pub(crate) cause: Option<Cause>,
    /// How sure the verdict is.
    #[serde(default = "high")]
    pub(crate) confidence: Confidence,
    /// Who prints the message. By default it is the sanitizer that the line names, or `asan`.
    pub(crate) tool: Option<Tool>,
    /// The kind of a message's finding. By default it is the name of the cause.
    pub(crate) kind: Option<String>,
    /// A few words for the summary table. By default they come from the report.
    pub(crate) title: Option<String>,
    /// Why the verdict holds. `{name}` and `{name|default}` stand for values from the log.
    pub(crate) reason: String,
    /// What to do. A command to paste stands indented on a line of its own.
    pub(crate) fix: String,
    /// More advice, each added when the log shows the clue that is its key.
    #[serde(default)]
    pub(crate) fix_for: BTreeMap<String, String>,
    /// Kinds and causes of which this is only a consequence. Beside one, it gives no finding.
    #[serde(default)]
    pub(crate) echo_of: Vec<String>,
    /// Where these facts come from.
    pub(crate) source: Option<String>,
    /// Logs that trigger it. `sanlog rules --check` runs them.
    #[serde(default)]
    pub(crate) examples: Vec<String>,
    /// Similar logs that must not trigger it.
    #[serde(default)]
    pub(crate) near_misses: Vec<String>,
}

impl Rule {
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
    /// Whether a condition says something of the code or the report, beyond its sort.
    pub(super) fn names_code(&self) -> bool {
        let globs = [&self.function, &self.file, &self.module, &self.message];
        globs.iter().any(|globs| !globs.is_empty())
            || !(self.vendor.is_empty() && self.role.is_empty() && self.signs.is_empty())
    }

    pub(super) fn is_empty(&self) -> bool {
        let globs = [&self.kind, &self.only_symbols, &self.no_symbols];
        !self.names_code()
            && globs.iter().all(|globs| globs.is_empty())
            && (self.tool.is_empty() && self.unless.is_empty())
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

words! {
    /// A fact that sanlog derives from a report.
    pub(crate) enum Sign {
        /// Past the runtime and the standard libraries, the innermost frame is the project's.
        InProject,
        /// The stack has a third-party frame before any of the project's.
        InLibrary,
        /// The innermost frame is in an unloaded library or in generated code.
        InUnknown,
        /// The report shows no stack.
        NoStack,
        /// A library called the project's frame.
        Callback,
        /// The project called the library, with no unloaded code between.
        ProjectCalled,
        /// The stack holds a frame of the project.
        ProjectOnStack,
        /// A rule knows the library by name.
        KnownLibrary,
        /// The library is where a distribution installs it, or has a versioned file name.
        Packaged,
        /// The library is surely not the project's: a rule knows it, or a distribution installed it.
        Foreign,
        /// The library that was called left the work to another one.
        AcrossLibraries,
        /// The stack passes through a library's known one-time set-up.
        OneTime,
        /// The library's code ran from the loader, or under `pthread_once` or the like.
        RunOnce,
        /// The stack is whole, and is a thread that the library runs for itself.
        OwnThread,
        /// The outermost function of the library has a name.
        EntryNamed,
        /// That function is known to return an object that must be released.
        EntryHandle,
        /// Its name says that it makes something: create, new, open, dup.
        EntryCreates,
        /// Its name says that it sets up the whole library.
        EntrySetsUp,
        /// Its name says that it initialises something, perhaps one object.
        EntryInitialises,
        /// Its name says that it acts and returns nothing to keep: launch, draw, send.
        EntryActs,
        /// The library called the allocator itself, and not through the C or C++ library.
        AllocatedThere,
        /// The record holds more than one block.
        ManyBlocks,
        /// Another leaked block points to this one.
        Indirect,
        /// The whole report has only indirect leaks.
        Cycle,
        /// A pointer to the block's interior is left.
        Possible,
        /// The project allocated the block, or it is one of the project's variables.
        ProjectMemory,
        /// The project freed the block, itself or through an earlier call to the library.
        ProjectFreed,
        /// A library allocated the block.
        LibraryMemory,
        /// The block was allocated in the same call from the project, or with none.
        SameCall,
        /// The access writes one byte, just past the end of the block.
        OnePastEnd,
        /// The address is in the sanitizer's shadow memory, or in the gap inside it.
        InShadow,
        /// The address is in the zero page.
        NullAddress,
        /// The library's frames have no source lines.
        NoSource,
        /// The faulting line is in a header.
        InHeader,
        /// The stack passes through the system's prebuilt C++ library before it reaches the project.
        InSystemLibrary,
        /// The other access of a race is the project's own.
        OtherInProject,
        /// The log shows the whole link command.
        CommandShown,
        /// The link command asks for every runtime that is missing.
        FlagInCommand,
        /// The link makes an ELF shared library.
        SharedLibrary,
    }
}

/// A set of [`Sign`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signs(u64);

impl FromIterator<(Sign, bool)> for Signs {
    fn from_iter<I: IntoIterator<Item = (Sign, bool)>>(facts: I) -> Self {
        let mut signs = Self::default();
        facts.into_iter().for_each(|(sign, holds)| signs.set(sign, holds));
        signs
    }
}

impl Signs {
    pub(crate) fn set(&mut self, sign: Sign, holds: bool) {
        self.0 |= u64::from(holds) << sign as u32;
    }

    pub(crate) fn has(self, sign: Sign) -> bool {
        self.0 >> sign as u32 & 1 == 1
    }
}
