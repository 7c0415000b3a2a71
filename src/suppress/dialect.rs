//! The four kinds of suppression file. No runtime accepts another's types.

use crate::knowledge::{RUNTIMES, SUPPRESSIONS, Sanitizer};
use crate::model::{Tool, Verdict};

/// The sanitizer that a suppression file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Dialect {
    /// Leaks, also under AddressSanitizer
    Lsan,
    /// Undefined behaviour
    Ubsan,
    /// Races, and misuse of threads and locks
    Tsan,
    /// Bad accesses inside intercepted libc calls, which still corrupt memory when suppressed
    Asan,
}

impl Dialect {
    pub(crate) const ALL: [Self; 4] = [Self::Lsan, Self::Ubsan, Self::Tsan, Self::Asan];

    /// The tool whose findings the file can hide.
    pub(crate) fn tool(self) -> Tool {
        match self {
            Self::Lsan => Tool::Lsan,
            Self::Ubsan => Tool::Ubsan,
            Self::Tsan => Tool::Tsan,
            Self::Asan => Tool::Asan,
        }
    }

    /// The dialect that can hide what `tool` reports.
    pub(crate) fn of(tool: Tool) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| dialect.tool() == tool)
    }

    fn sanitizer(self) -> &'static Sanitizer {
        RUNTIMES.of_tool(self.tool()).expect("the table has every sanitizer")
    }

    pub(super) fn runtime(self) -> &'static str {
        &self.sanitizer().full_name
    }

    /// The environment variable that names the file.
    pub(super) fn variable(self) -> &'static str {
        &self.sanitizer().variable
    }

    /// The verdict that is hidden without being asked for.
    pub(super) fn noise(self) -> Verdict {
        if self == Self::Lsan { Verdict::VendorLeak } else { Verdict::VendorBug }
    }

    /// The types that the runtime parses. It dies on any other.
    pub(super) fn types(self) -> impl Iterator<Item = &'static str> {
        SUPPRESSIONS.types[&self.tool()].iter().map(String::as_str)
    }

    /// The type spelt `name`, if the runtime parses it.
    pub(super) fn parse_type(self, name: &str) -> Option<&'static str> {
        self.types().find(|known| *known == name)
    }
}

/// How a type that parses falls short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shortfall {
    NeverWorks,
    IgnoredBefore22,
    FatalBefore22,
}

impl Shortfall {
    pub(super) fn of(kind: &str) -> Option<Self> {
        let lists = [
            (&SUPPRESSIONS.never_work, Self::NeverWorks),
            (&SUPPRESSIONS.ignored_before_llvm_22, Self::IgnoredBefore22),
            (&SUPPRESSIONS.fatal_before_llvm_22, Self::FatalBefore22),
        ];
        lists.into_iter().find_map(|(kinds, shortfall)| kinds.matches(kind).then_some(shortfall))
    }

    pub(super) fn describe(self, kind: &str) -> String {
        let effect = match self {
            Self::NeverWorks => "is accepted, but suppresses nothing",
            Self::IgnoredBefore22 => "works in LLVM 22, and does nothing in GCC 12 or LLVM 19",
            Self::FatalBefore22 => "works in LLVM 22, but GCC 12 and LLVM 19 die on it",
        };
        format!("the type `{kind}` {effect}")
    }
}
