//! The entries that tell what a line of a log is.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Globs, Pattern, Text};
use crate::model::{Outcome, StackRole, Symbol, words};

/// Text that a CI system, runner or logger puts before every line.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prefix {
    /// Who writes it.
    pub(crate) name: String,
    /// The pattern, which is matched at the start of the line or after another prefix.
    pub(crate) pattern: Pattern,
    /// A text that the line must hold. It spares other lines a pattern that may read to their end.
    pub(crate) literal: Option<String>,
    /// True if its text tells one process's lines from another's.
    #[serde(default)]
    pub(crate) stream: bool,
    /// True if its digits are the number of a test.
    #[serde(default)]
    pub(crate) test: bool,
    /// Prefixes that it matches whole.
    #[serde(default)]
    pub(crate) examples: Vec<String>,
}

/// A line with which a test runner starts, ends or introduces a test.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Marker {
    /// The runner, or `any` for a marker that holds inside every runner's test.
    pub(crate) runner: String,
    /// Texts of which the line must hold one.
    pub(crate) literals: Vec<String>,
    /// A pattern that must match too; it may capture `name`, `class`, `number`, and the `folder` of
    /// the whole run. Without one, the name is the word after the literal.
    pub(crate) pattern: Option<Pattern>,
    /// A text that must have come earlier in the log, for a marker that is common elsewhere.
    pub(crate) after: Option<String>,
    /// True for a case inside a test program.
    #[serde(default)]
    pub(crate) case: bool,
    /// Whose output the lines around it are.
    pub(crate) output: Output,
    /// The result that it gives.
    pub(crate) outcome: Option<Outcome>,
    /// Lines that it matches.
    #[serde(default)]
    pub(crate) examples: Vec<String>,
}

words! {
    /// Where a test's output lies against its marker.
    pub(crate) enum Output {
        /// The lines after it are the test's.
        Follows,
        /// The lines with the test's `number` in their prefix are the test's.
        Numbered,
        /// The next line names a case, which a later marker without a name is then about.
        FollowsName,
        /// It ends the test, and the reports before it that have no test are this one's.
        Precedes,
        /// It ends whichever test was running.
        Ends,
        /// It says nothing of the lines around it.
        Elsewhere,
    }
}

/// A line of a failed link, or of the build system around it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LinkLine {
    /// What it tells.
    #[serde(rename = "tells")]
    pub(crate) kind: LinkLineKind,
    /// Texts of which the line must hold one.
    pub(crate) literals: Vec<String>,
    /// The pattern; it may capture `symbol`, `object`, `function` and `target`.
    pub(crate) pattern: Pattern,
    /// Lines that it matches.
    #[serde(default)]
    pub(crate) examples: Vec<String>,
}

words! {
    /// What a [`LinkLine`] tells.
    pub(crate) enum LinkLineKind {
        /// A symbol is undefined.
        Undefined,
        /// Who references the symbols on the lines after it.
        Referrer,
        /// Who references the symbol on the line before it.
        ReferencedBy,
        /// Something that a rule may ask about.
        Error,
        /// The link is over.
        End,
        /// The link's target, said after the end.
        TargetAfter,
        /// A target has failed, and its output follows.
        Failed,
        /// A link starts. In a parallel build it need not be the one that fails next.
        Linking,
        /// A compile or link command.
        Command,
    }
}

/// A sign of how the project is built.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Clue {
    /// The name by which rules ask for it.
    pub(crate) name: String,
    /// Texts of which a line must hold one.
    pub(crate) literals: Vec<String>,
    /// A pattern that must match too. Its group `value` is the clue's value. If its group `ended`
    /// matches, the clue holds no longer. With `output`, it holds only for the link of that file.
    pub(crate) pattern: Option<Pattern>,
    /// True to look through the whole log, not only just before a failure. It slows the scan.
    #[serde(default)]
    pub(crate) whole_log: bool,
    /// True to look after a message that lacks it too. That costs nothing until there is one.
    #[serde(default)]
    pub(crate) ahead: bool,
    /// Lines that show it.
    #[serde(default)]
    pub(crate) examples: Vec<String>,
}

/// The symbols of one sanitizer runtime.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Family {
    /// The symbols, spelt as in C.
    pub(crate) symbols: Globs,
    /// What follows `-fsanitize=` to link it.
    pub(crate) sanitizer: String,
    /// The runtime's short name, as in `libasan.so`.
    pub(crate) runtime: String,
    /// Its name in clang's files for Linux, as in `libclang_rt.ubsan_standalone.so`, if that is not
    /// `runtime`.
    pub(crate) clang_runtime: Option<String>,
    /// A pattern in a link command that asks for it.
    pub(crate) linked_by: Pattern,
}

impl Family {
    /// The names of its runtime, as values for a rule's texts.
    pub(crate) fn runtime_values(&self) -> [(&'static str, String); 2] {
        let for_clang = self.clang_runtime.as_ref().unwrap_or(&self.runtime);
        [("runtime", self.runtime.clone()), ("clang-runtime", for_clang.clone())]
    }
}

/// The wording of a line inside a report.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Phrase {
    /// Whose wording it is.
    pub(crate) dialect: Dialect,
    /// The whole line, without its indent or the tool's own prefix. None starts with a wildcard.
    pub(crate) text: Globs,
    /// What it means.
    pub(crate) means: Meaning,
    /// For a phrase that starts a report, texts of which the line holds one. Without them, the
    /// start of each pattern is looked for, which is slow if that is short or common.
    #[serde(default)]
    pub(crate) literals: Vec<String>,
    /// True if it starts a report only where a stack follows it.
    #[serde(default, rename = "needs-stack")]
    pub(crate) needs_stack: bool,
}

words! {
    /// A family of tools whose reports look alike.
    pub(crate) enum Dialect {
        /// The sanitizers of LLVM and GCC.
        Sanitizer,
        /// Valgrind.
        Valgrind,
        /// NVIDIA's compute-sanitizer.
        Compute,
        /// glibc's aborts, and the backtraces that programs print after them.
        Glibc,
        /// Valgrind's Helgrind, whose reports hold empty lines. It has Valgrind's phrases too.
        Helgrind,
    }
}

/// What a [`Phrase`] means.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Meaning {
    /// A report of this kind starts.
    Starts(String),
    /// A stack with this role follows.
    Stack(StackRole),
    /// Something worth keeping as a note.
    Note,
    /// A stack with this role follows, even after the report's SUMMARY.
    LateStack(StackRole),
    /// A lesser note, which the excerpt of the report leaves out.
    SideNote,
    /// Part of the report, with nothing to keep.
    Filler,
    /// The report leaves some leaks out.
    Omission,
    /// The report is over.
    End,
}

/// A kind of error.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Kind {
    /// Its name in findings; a wildcard covers a family of names.
    pub(crate) name: String,
    /// Other names with the same meaning.
    #[serde(default)]
    pub(crate) aliases: Globs,
    /// The header texts, after the sanitizer's name, whose first word is not the kind.
    #[serde(default)]
    pub(crate) headers: Globs,
    /// UBSan's messages for it.
    #[serde(default)]
    pub(crate) messages: Globs,
    /// For a UBSan check that shares its message with another, the notes that tell it apart.
    #[serde(default)]
    pub(crate) notes: Globs,
    /// The types under which a suppression file lists it. For a UBSan check it is the name.
    pub(crate) suppress_as: Option<Vec<String>>,
    /// What happened, as a sentence.
    pub(crate) meaning: Text,
    /// How it is usually mended.
    pub(crate) advice: Text,
}

/// What a cause means.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CauseNote {
    /// The cause.
    pub(crate) name: crate::model::Cause,
    /// What goes wrong, in a sentence or two.
    pub(crate) meaning: Text,
}

/// General signs in names and paths, for code that no vendor entry knows.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Conventions {
    /// Words in the name of a function that returns something to release.
    pub(crate) creates: Globs,
    /// Words in the name of a function that initialises something.
    pub(crate) initialises: Globs,
    /// Words that make such a function the set-up of the whole library.
    pub(crate) global: Globs,
    /// Words in the name of a function that returns nothing to keep.
    pub(crate) acts: Globs,
    /// Words in the name of a function that releases something.
    pub(crate) releases: Globs,
    /// Those of them that leave no doubt, even where the code shows no call of `free`.
    pub(crate) destroys: Globs,
    /// Those of them that drop a reference.
    pub(crate) unrefs: Globs,
    /// The symbols of functions that free a block.
    pub(crate) deallocators: Globs,
    /// Functions that fill the error argument of whichever call failed.
    pub(crate) sets_error: Globs,
    /// Functions that only allocate or copy for their caller.
    pub(crate) allocators: Globs,
    /// Functions that run their callee once.
    pub(crate) run_once: Globs,
    /// The modules of the dynamic loader.
    pub(crate) loaders: Globs,
    /// The libraries whose calls `run --prove` must leave alone.
    pub(crate) untraced: Globs,
    /// The outermost functions of a thread other than the main one.
    pub(crate) thread_starts: Globs,
    /// Allocators of reference-counted objects, whose indirect leaks are usually a cycle.
    pub(crate) counted: Globs,
    /// Paths of a distribution's libraries.
    pub(crate) distribution: Globs,
    /// Architectures for which only an operating system's own modules are built.
    pub(crate) system_architectures: Globs,
    /// Paths of installed software, unless the program itself lies there.
    pub(crate) installed: Globs,
    /// Folders that hold other people's code, even inside a project.
    pub(crate) third_party: Globs,
    /// Folders that a project has below its root.
    pub(crate) layout: Globs,
    /// Folders that hold many projects.
    pub(crate) shared: Globs,
    /// Names of source files that may be read to show a line.
    pub(crate) sources: Globs,
    /// Names of headers.
    pub(crate) headers: Globs,
    /// Names of the files that describe a build.
    pub(crate) build_files: Globs,
    /// Words in them that stand just before the name of a library that they build.
    pub(crate) library_targets: Globs,
    /// Words that stand before the name of a function that is defined, in languages other than C and C++.
    pub(crate) defining: Globs,
    /// Names of the files at the top of a build tree, without wildcards.
    pub(crate) build_markers: Globs,
}

impl Conventions {
    /// Whether the module of `frame` came with the operating system.
    pub(crate) fn is_distributed(&self, frame: &Symbol) -> bool {
        frame.module.as_ref().is_some_and(|module| self.distribution.matches(module))
            || self.has_system_architecture(frame)
    }

    /// A frame with a source line is taken for the project's, which may have chosen that one too.
    pub(crate) fn has_system_architecture(&self, frame: &Symbol) -> bool {
        frame.file.is_none()
            && frame.architecture.as_ref().is_some_and(|it| self.system_architectures.matches(it))
    }

    pub(super) fn extend(&mut self, more: Self) {
        macro_rules! extend {
            ($($field:ident)*) => {{
                let Self { $($field),* } = more;
                $(self.$field.extend($field);)*
            }};
        }
        extend!(creates initialises global acts releases destroys unrefs deallocators sets_error allocators run_once loaders untraced thread_starts counted distribution system_architectures
            installed third_party layout shared sources headers build_files library_targets defining build_markers);
    }
}
