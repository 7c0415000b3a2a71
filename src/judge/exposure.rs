//! Says which frames of a vendor's leak also lead to what the project must release.

use super::code::Code;
use super::stack::StackFacts;
use crate::knowledge::{Rule, Sign};
use crate::model::{Exposure, Owner};
use crate::names::qualified_name;

/// `rule` has found the leak to be the vendor's.
pub(super) fn of(stack: &StackFacts<'_>, rule: &Rule, code: &Code<'_, '_>) -> Exposure {
    let (mut exposure, imports) = (Exposure::default(), code.imports().unwrap_or_default());
    let sources =
        stack.frames.iter().filter_map(|it| code.sources().get(&it.statement.as_ref()?.path));
    let theirs = stack.frames[..stack.project.unwrap_or(stack.frames.len())].iter();
    for frame in theirs.filter(|frame| frame.owner == Owner::Vendor) {
        let library = code.evidence.binary(&frame.symbol);
        let exports = |name: &String| {
            library.as_ref().is_some_and(|it| it.surface().exports.contains_key(name))
        };
        let module = frame.symbol.module_name().filter(|it| !exposure.called.contains(*it));
        let is_called = |_: &&str| {
            imports.iter().any(|all| all.iter().any(|it| !it.starts_with('_') && exports(it)))
        };
        exposure.called.extend(module.filter(is_called).map(str::to_owned));

        let Some(name) = frame.symbol.function.as_deref().map(qualified_name) else { continue };
        // A static function of the library may have the name of one of the project's.
        let is_mentioned = (library.is_none() || exports(&name))
            && sources.clone().any(|it| it.mentions(&name, None));
        if is_mentioned || imports.iter().any(|all| all.contains(&name)) {
            exposure.called.insert(name.clone());
        }
        let is_entry = stack.value("entry") == Some(&name);
        let is_mute = || {
            rule.when.signs.contains(&Sign::EntryActs)
                || code.interface(&frame.symbol, stack).is_some_and(|it| it.is_mute(&name))
        };
        if code.release_for(&frame.symbol).is_some() {
            exposure.makers.insert(name);
        } else if is_entry && is_mute() {
            exposure.mute.insert(name);
        }
    }
    exposure
}
