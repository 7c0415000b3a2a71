//! The options that a file's rules depend on.

use std::path::Path;

use super::coverage::Coverage;
use super::dialect::Dialect;
use super::rule::{Reach, Rule};
use super::testbed::{Hit, Testbed};
use crate::evidence::options::assignment;
use crate::model::{OwnedFrame, Owner};

/// The runtime's default `malloc_context_size`.
const DEFAULT_DEPTH: usize = 30;

/// How to run a program so that the rules match what they matched in the testbed.
pub(crate) struct Usage {
    pub(crate) dialect: Dialect,
    /// The deepest frame that a rule must reach.
    depth: usize,
    accurate: bool,
    symbolizer: bool,
}

impl Usage {
    /// `accurate` says that the testbed is known to come from the accurate unwinder.
    pub(crate) fn new(testbed: &Testbed<'_>, rules: &[&Rule], accurate: bool) -> Self {
        let (coverage, dialect) = (Coverage::new(testbed, rules), testbed.dialect);
        let hits: Vec<Hit> = (0..testbed.cases.len())
            .filter_map(|case| Some(coverage.hider(case)?.0))
            .filter(|hit| !testbed.must_stay(hit))
            .collect();
        let mut stacks = testbed.cases.iter().flat_map(|case| case.stacks(dialect));
        let printed_file = |hit: &Hit| dialect == Dialect::Ubsan && hit.reach == Reach::File;
        Self {
            dialect,
            depth: hits.iter().map(|hit| hit.depth).max().unwrap_or(0),
            accurate: accurate || stacks.any(looks_accurate),
            symbolizer: hits.iter().any(|hit| hit.reach < Reach::Library && !printed_file(hit)),
        }
    }

    /// The options beside `suppressions`, each after a colon.
    fn options(&self) -> String {
        let mut options = String::new();
        // The default unwinder is sure only of the allocator's direct caller.
        if self.dialect == Dialect::Lsan && self.depth > 1 && self.accurate {
            options.push_str(":fast_unwind_on_malloc=0");
        }
        if self.dialect == Dialect::Lsan && self.depth >= DEFAULT_DEPTH {
            options += &format!(":malloc_context_size={}", (self.depth + 1).next_multiple_of(10));
        }
        options
    }

    /// The assignment that puts the file at `path` to use, quoted for the runtime and for a shell.
    /// Rules that are compiled in have no path, and may need no assignment.
    pub(crate) fn assignment(&self, path: Option<&Path>) -> Option<String> {
        let mut value = self.options();
        if let Some(path) = path {
            let file = assignment("suppressions", path.as_os_str())?;
            value = format!("{}{value}", file.display());
        }
        let value = value.trim_start_matches(':');
        let variable = self.dialect.variable();
        if value.chars().all(|c| c.is_alphanumeric() || "=:/._-+".contains(c)) {
            (!value.is_empty()).then(|| format!("{variable}={value}"))
        } else {
            Some(format!("{variable}='{}'", value.replace('\'', r"'\''")))
        }
    }

    /// What the rules depend on, in sentences.
    pub(crate) fn conditions(&self) -> Vec<&'static str> {
        let runtime = match self.dialect {
            Dialect::Lsan if self.options().is_empty() => {
                "The rules were tried on the stacks as printed. Keep the unwinder \
                 (fast_unwind_on_malloc) and malloc_context_size: longer stacks match more rules."
            }
            Dialect::Lsan => {
                "The rules match frames that the default unwinder loses in a library without \
                 frame pointers, so they need the options given here."
            }
            Dialect::Ubsan => {
                "A build with -fno-sanitize-recover ignores these rules. To stop at the first \
                 other error, build without it and add halt_on_error=1."
            }
            Dialect::Tsan => "A `race` rule also hides ThreadSanitizer's heap-use-after-free.",
            Dialect::Asan => {
                "A suppressed call still goes ahead and corrupts memory, and a library that \
                 overruns a buffer has often been given a wrong size."
            }
        };
        let symbolizer = "Rules that name a function or source file silently stop working \
                          without a symbolizer (with clang, llvm-symbolizer).";
        [runtime].into_iter().chain(self.symbolizer.then_some(symbolizer)).collect()
    }
}

/// The default unwinder stops inside the C library, before a thread's first function, and seldom
/// fills a stack.
fn looks_accurate(stack: &[OwnedFrame]) -> bool {
    let outermost = stack.last().and_then(|frame| frame.printed().function.as_deref());
    let starts_thread =
        |name: &str| name == "_start" || name.trim_matches('_').starts_with("clone");
    let system = stack.iter().rev().take_while(|frame| frame.owner == Owner::System);
    // In a stripped executable `_start` has no name, but still follows two frames of the C library.
    let nameless_start = stack.iter().rev().nth(1).is_some_and(|frame| {
        frame.printed().function.as_deref().is_some_and(|f| f.starts_with("__libc_start_main"))
    });
    stack.len() >= DEFAULT_DEPTH
        || outermost.is_some_and(starts_thread)
        || nameless_start
        || system.count() > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_quoted_for_the_runtime_and_then_for_the_shell() {
        let usage = Usage { dialect: Dialect::Lsan, depth: 34, accurate: true, symbolizer: true };
        assert_eq!(
            usage.assignment(Some(Path::new("/it's here/l.supp"))).unwrap(),
            r#"LSAN_OPTIONS='suppressions="/it'\''s here/l.supp":fast_unwind_on_malloc=0:malloc_context_size=40'"#
        );
    }
}
