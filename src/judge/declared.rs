//! Adds to a leak's stack what the machine shows of its library, without running anything.

use super::code::Code;
use super::interface::Interface;
use super::stack::{Library, StackFacts};
use crate::evidence::Origin;
use crate::knowledge::Sign;
use crate::syntax::Kind;

pub(super) fn consult(stack: &mut StackFacts<'_>, code: &Code<'_, '_>) {
    let Some(Library { known, shown, frame, .. }) = &mut stack.outer else { return };
    let Some(binary) = code.evidence.binary(frame) else { return };
    stack.facts.add(Sign::NotBuiltHere, binary.origin == Some(Origin::Elsewhere));
    if let Some(package) = binary.package().filter(|_| shown.module.is_some()) {
        stack.facts.add(Sign::InPackage, true);
        shown.version = Some(package.version.clone());
        // By a name that is its package's, a result shows that the log alone gave another.
        shown.package =
            Some(package.name.clone()).filter(|name| known.is_none() || *name != shown.name);
        // A package such as `libyaml-0-2` says no more than its library's name does.
        if known.is_none() && !package.name.starts_with(&shown.name) {
            shown.name.clone_from(&package.name);
        }
    }
    let frame = frame.clone();
    let entry = stack.value("entry").filter(|_| stack.facts.has(Sign::ProjectCalled));
    if let Some(entry) = entry.map(str::to_owned)
        && let Some(interface) = code.interface(&frame, stack)
    {
        read_call(&entry, &interface, stack, code);
    }
}

fn read_call(
    entry: &str,
    interface: &Interface<'_>,
    stack: &mut StackFacts<'_>,
    code: &Code<'_, '_>,
) {
    let release = release(entry, None, stack.value("release"), interface);
    let gives = interface.gifts(entry).iter().any(|it| it.stars > 0 && !it.is_const);
    stack.facts.add(Sign::EntryGives, gives);
    stack.facts.add(Sign::ResultStored, stores_result(entry, stack, code));

    // Through `dlsym`, a program can call anything.
    if let Some(all) = code.imports().filter(|all| all.iter().all(|it| !it.contains("dlsym"))) {
        let is_imported = |name: &str| all.iter().any(|it| it.contains(name));
        let is_uncalled =
            |name: &String| interface.exports().any(|it| it == name) && !is_imported(name);
        stack.facts.add(Sign::ReleaseUncalled, release.as_ref().is_some_and(is_uncalled));
        let gives_nothing =
            |name: &str| interface.is_mute(name) && interface.partner(name).is_none_or(is_imported);
        let called = || interface.exports().filter(|name| is_imported(name));
        stack.facts.add(Sign::GivesNothing, is_imported(entry) && called().all(gives_nothing));
    }
    if release.is_none() {
        stack.facts.remove(Sign::EntryHandle);
    }
    stack.set("release", release);
}

/// The call to advise for what `maker` gives: the `known` one if it exists, or else one that does.
pub(super) fn release(
    maker: &str,
    through: Option<usize>,
    known: Option<&str>,
    interface: &Interface<'_>,
) -> Option<String> {
    // A pattern such as `acme_*_free` can spell a function that the library does not have.
    let is_spelt = |known: &str| !interface.offers(known) && interface.is_spelt_from(known, maker);
    known
        .filter(|it| !is_spelt(it))
        .or_else(|| interface.release(maker, through))
        .map(str::to_owned)
}

fn stores_result(entry: &str, stack: &StackFacts<'_>, code: &Code<'_, '_>) -> bool {
    let stores = || {
        let frame = &stack.frames[stack.project?];
        let (source, line) =
            (code.sources().get(&frame.statement.as_ref()?.path)?, frame.symbol.line?);
        let mut calls =
            source.function_at(line)?.all(Kind::Call).filter(|it| it.callee() == Some(entry));
        calls.find(|call| (call.line()..=call.last_line()).contains(&line))?.assigned_to()
    };
    stores().is_some()
}
