//! Reads the name of the library function that was called: does it hand anything back?

use super::facts::Facts;
use super::owner::FrameOwner;
use crate::knowledge::{Globs, Rules, Sign};
use crate::names::words;

/// Adds the `entry-*` signs, and returns the values `entry` and `release`. `inside` has the frames
/// between the entry and the allocation.
pub(super) fn read<'a>(
    entry: &FrameOwner<'_>,
    mut inside: impl Iterator<Item = &'a FrameOwner<'a>>,
    rules: &Rules,
    facts: &mut Facts,
) -> Vec<(&'static str, String)> {
    let Some(name) = &entry.name else { return Vec::new() };
    let conventions = &rules.entries.conventions;
    // A call that fails hands over an error object in place of its result.
    let sets_error = |it: &&FrameOwner<'_>| {
        it.name.as_ref().is_some_and(|it| conventions.sets_error.matches(it))
    };
    let error = inside.find(sets_error).and_then(|setter| setter.release(rules.vendors()));
    let release = error.or_else(|| entry.release(rules.vendors()));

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
