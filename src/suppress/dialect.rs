//! The four kinds of suppression file. No runtime accepts another's types.

use crate::model::{Finding, Tool, Verdict};

/// The sanitizer that a suppression file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Dialect {
    /// Leaks, also under AddressSanitizer
    Lsan,
    /// Undefined behaviour
    Ubsan,
    /// Races, and misuse of threads and locks
    Tsan,
    /// Bad accesses inside intercepted libc calls, which still corrupt memory when suppressed
    Asan,
}

/// UBSan's names are neither the words of its SUMMARY nor always those of `-fsanitize=`.
const UBSAN_TYPES: &[&str] = &[
    "alignment",
    "bool",
    "bounds",
    "cfi",
    "enum",
    "float-cast-overflow",
    "float-divide-by-zero",
    "function",
    "implicit-integer-sign-change",
    "implicit-signed-integer-truncation",
    "implicit-signed-integer-truncation,implicit-integer-sign-change",
    "implicit-unsigned-integer-truncation",
    "integer-divide-by-zero",
    "invalid-builtin-use",
    "invalid-objc-cast",
    "local-bounds",
    "nonnull-attribute",
    "null",
    "nullability-arg",
    "nullability-assign",
    "nullability-return",
    "object-size",
    "pointer-overflow",
    "return",
    "returns-nonnull-attribute",
    "shift-base",
    "shift-exponent",
    "signed-integer-overflow",
    "undefined",
    "unreachable",
    "unsigned-integer-overflow",
    "vla-bound",
    "vptr",
    "vptr_check",
];

impl Dialect {
    pub(super) const ALL: [Self; 4] = [Self::Lsan, Self::Ubsan, Self::Tsan, Self::Asan];

    /// The tool whose findings the file can hide.
    pub(crate) fn tool(self) -> Tool {
        match self {
            Self::Lsan => Tool::Lsan,
            Self::Ubsan => Tool::Ubsan,
            Self::Tsan => Tool::Tsan,
            Self::Asan => Tool::Asan,
        }
    }

    /// The dialect that can hide `finding`.
    pub(super) fn of(finding: &Finding) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| dialect.tool() == finding.tool)
    }

    pub(crate) fn runtime(self) -> &'static str {
        match self {
            Self::Lsan => "LeakSanitizer",
            Self::Ubsan => "UndefinedBehaviorSanitizer",
            Self::Tsan => "ThreadSanitizer",
            Self::Asan => "AddressSanitizer",
        }
    }

    /// The environment variable that names the file.
    pub(crate) fn variable(self) -> &'static str {
        match self {
            Self::Lsan => "LSAN_OPTIONS",
            Self::Ubsan => "UBSAN_OPTIONS",
            Self::Tsan => "TSAN_OPTIONS",
            Self::Asan => "ASAN_OPTIONS",
        }
    }

    /// The verdict that is hidden without being asked for.
    pub(super) fn noise(self) -> Verdict {
        if self == Self::Lsan { Verdict::VendorLeak } else { Verdict::VendorBug }
    }

    /// The types that the runtime parses. It dies on any other.
    pub(super) fn types(self) -> &'static [&'static str] {
        match self {
            Self::Lsan => &["leak"],
            Self::Ubsan => UBSAN_TYPES,
            Self::Tsan => {
                &["race", "race_top", "mutex", "thread", "signal", "deadlock", "called_from_lib"]
            }
            Self::Asan => &[
                "interceptor_name",
                "interceptor_via_fun",
                "interceptor_via_lib",
                "odr_violation",
                "alloc_dealloc_mismatch",
            ],
        }
    }

    /// The type spelt `name`, if the runtime parses it.
    pub(super) fn parse_type(self, name: &str) -> Option<&'static str> {
        self.types().iter().copied().find(|known| *known == name)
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
        match kind {
            "undefined" | "return" | "unreachable" => Some(Self::NeverWorks),
            "invalid-builtin-use" => Some(Self::IgnoredBefore22),
            "local-bounds" | "alloc_dealloc_mismatch" => Some(Self::FatalBefore22),
            _ => None,
        }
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
