//! Reads the name of the library function that was called: does it hand anything back?

use super::owner::Class;
use crate::knowledge::{Globs, Rules, Sign, Signs};

/// Sets the `entry-*` signs, and returns the values `entry` and `release`.
pub(super) fn read(
    entry: &Class<'_>,
    rules: &Rules,
    signs: &mut Signs,
) -> Vec<(&'static str, String)> {
    let Some(name) = &entry.name else { return Vec::new() };
    let release = release(entry, rules);

    let conventions = &rules.entries.conventions;
    let mut scopes = name.rsplit("::");
    let (last, scope) = (scopes.next().unwrap_or(name), scopes.next());
    let words = words(last);
    let has = |list: &Globs| words.iter().any(|word| list.matches(word));
    let creates = has(&conventions.creates) || scope == Some(last);
    let initialises = has(&conventions.initialises);
    // A bare `acme_init` is as often of one object as of the library, so it takes a word more.
    let whole = has(&conventions.global);

    signs.set(Sign::EntryNamed, true);
    signs.set(Sign::EntryHandle, release.is_some());
    signs.set(Sign::EntryCreates, creates);
    signs.set(Sign::EntryInitialises, initialises);
    signs.set(Sign::EntrySetsUp, initialises && whole && !creates);
    signs.set(Sign::EntryActs, has(&conventions.acts) && !creates);
    [("entry", name.clone())].into_iter().chain(release.map(|call| ("release", call))).collect()
}

/// The call that releases what the function of `frame` returns, if it returns a handle.
pub(super) fn release(frame: &Class<'_>, rules: &Rules) -> Option<String> {
    let name = frame.name.as_deref()?;
    // An API such as OpenCL or MPI is listed once for all its implementations.
    frame
        .known
        .into_iter()
        .chain(&rules.entries.vendors)
        .find_map(|vendor| vendor.release_for(name))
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
