//! LinkLineKind a tool's message from a line that only speaks of one.
//!
//! Logs hold scripts, source lines and commit messages. Real messages come wrapped in exceptions
//! and quotes too, so only plain signs count: a lost message is worse than a false one.

use std::sync::LazyLock;

use crate::knowledge::Pattern;

static LEAD: LazyLock<Pattern> = LazyLock::new(|| {
    let signs = [
        // A comment, a traced or typed command, a compiler's view of a source line, a commit.
        r"^(?:[+-]?\s*(?://|/\*) |\++ |\$ |\d+ +\| |HEAD is now at |Subject: )",
        // A string that a script or a program prints or looks for.
        r#"(?:^|[\s(!])(?:e?grep|rg|echo|if|elif|assert)\s[^"']*["'][^"']*$"#,
        r#"(?:[Pp]rint[a-z]*!?|puts|Report|strstr|contains|find|_DEATH|Substr)\([^"]*"[^"]*$"#,
        r"_REGULAR_EXPRESSION ",
        // Prose.
        r"(?:^|\s)(?:[Ff]ix(?:e[sd])?|[Aa]voids?|[Ww]orks? ?around|[Oo]therwise|[Ii]f you)[ :,]",
        r#"\s(?:(?:fails|dies|aborts) with|says|see|get):? ["'`]"#,
    ];
    signs.join("|").into()
});

/// Whether a message that comes after `lead` on its line is only being spoken of.
pub(super) fn is_mention(lead: &[u8]) -> bool {
    // Most messages have no words before them, and need not wait for the pattern to compile.
    lead.contains(&b' ') && LEAD.is_match(lead)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_source_and_prose_only_mention() {
        for lead in [
            "+ grep -q '==1==",
            "if grep -q \"libx.so",
            "// ld.lld: ",
            "41 |   puts(\"==1==",
            "Report(\"ERROR: ",
            "3f2a91c ci: fix a.o: ",
            "# The job fails with \"FATAL: ",
        ] {
            assert!(is_mention(lead.as_bytes()), "{lead}");
        }
    }

    #[test]
    fn a_wrapped_message_is_still_one() {
        for lead in [
            "Exception in thread \"main\" java.lang.UnsatisfiedLinkError: /src/fix/libx.so",
            "C++ exception with description \"cudaMalloc: ",
            "called `Result::unwrap()` on an `Err` value: DlOpen { desc: \"libx.so",
            "# ==12==",
            "//usr/lib/libx.so: error: ",
        ] {
            assert!(!is_mention(lead.as_bytes()), "{lead}");
        }
    }
}
