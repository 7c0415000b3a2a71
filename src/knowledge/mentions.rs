//! Tells a tool's message from a line that only mentions one, by `grammars/tables/mentions.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Text;
use super::pattern::Pattern;
use super::table::table;

static MENTIONS: LazyLock<Mentions> = table!("mentions");

/// All the patterns as one, which is compiled and run once.
static ANY_MENTION: LazyLock<Pattern> = LazyLock::new(|| {
    let patterns: Vec<_> = MENTIONS.entries.iter().map(|entry| entry.pattern.source()).collect();
    Text::from(patterns.join("|")).into()
});

/// Only the tests read the examples, so only they can refuse an unknown key.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, serde(deny_unknown_fields))]
struct Mentions {
    #[serde(rename = "mention")]
    entries: Vec<Mention>,
    #[cfg(test)]
    near_misses: Vec<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, serde(deny_unknown_fields))]
struct Mention {
    pattern: Pattern,
    #[cfg(test)]
    examples: Vec<String>,
}

/// Whether a message is only mentioned, going by the text `before` it on its line. An example is
/// `if grep -q "`.
pub(crate) fn is_mention(before: &[u8]) -> bool {
    // Most messages have no words before them, and need not wait for the pattern to compile.
    before.contains(&b' ') && ANY_MENTION.is_match(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_matches_its_examples() {
        for Mention { pattern, examples } in &MENTIONS.entries {
            assert!(!examples.is_empty(), "{} has no example", pattern.source());
            for example in examples {
                let before = example.as_bytes();
                assert!(pattern.is_match(before) && is_mention(before), "{example}");
            }
        }
    }

    #[test]
    fn a_wrapped_message_is_no_mention() {
        for before in &MENTIONS.near_misses {
            assert!(!is_mention(before.as_bytes()), "{before}");
        }
    }
}
