//! Reads the name of the library function that was called: does it hand anything back?

use super::facts::Facts;
use super::owner::FrameOwner;
use crate::knowledge::{Globs, Rules, Sign};

/// Adds the `entry-*` signs, and returns the values `entry` and `release`.
pub(super) fn read(
    entry: &FrameOwner<'_>,
    rules: &Rules,
    facts: &mut Facts,
) -> Vec<(&'static str, String)> {
    let Some(name) = &entry.name else { return Vec::new() };
    let release = entry.release(rules.vendors());

    let conventions = &rules.entries.conventions;
    let mut scopes = name.rsplit("::");
    let (last, scope) = (scopes.next().unwrap_or(name), scopes.next());
    let words = words(last);
    let has = |list: &Globs| words.iter().any(|word| list.matches(word));
    let creates = has(&conventions.creates) || scope == Some(last);
    let initialises = has(&conventions.initialises);
    // `acme_init` may set up just one object, while `acme_global_init` sets up the library.
    let whole = has(&conventions.global);

    facts.add(Sign::EntryNamed, true);
    facts.add(Sign::EntryHandle, release.is_some());
    facts.add(Sign::EntryCreates, creates);
    facts.add(Sign::EntryInitialises, initialises);
    facts.add(Sign::EntrySetsUp, initialises && whole && !creates);
    facts.add(Sign::EntryActs, has(&conventions.acts) && !creates);
    [("entry", name.clone())].into_iter().chain(release.map(|call| ("release", call))).collect()
}

/// The words of a name in snake or camel case, in lower case and without digits.
fn words(name: &str) -> Vec<String> {
    let bytes = name.as_bytes();
    let mut words = vec![String::new()];
    for (index, &byte) in bytes.iter().enumerate() {
        let after_lower = index > 0 && bytes[index - 1].is_ascii_lowercase();
        let before_lower = bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase);
        if !byte.is_ascii_alphabetic() || byte.is_ascii_uppercase() && (after_lower || before_lower)
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| byte.is_ascii_alphabetic()) {
            word.push(byte.to_ascii_lowercase().into());
        }
    }
    // A lone `v` is a version, as in `cublasCreate_v2`.
    words.retain(|word| !word.is_empty() && word != "v");
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_split_into_words() {
        assert_eq!(super::words("XMLParserCreate_v2"), ["xml", "parser", "create"]);
        assert_eq!(super::words("png2_global_init"), ["png", "global", "init"]);
    }
}
