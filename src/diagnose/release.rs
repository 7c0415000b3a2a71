//! A block that is released in the wrong way, and a pointer that is no block.

use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use crate::knowledge::IDIOMS;
use crate::model::{Place, StackRole};
use crate::prose::count;
use crate::syntax::Field;

/// `new[]` and `delete`, `malloc` and `delete`, and their kin.
pub(super) fn mismatch(case: &Case<'_>) -> Option<Draft> {
    let (free, made) = (case.call(StackRole::Fault)?, case.call(StackRole::Allocation)?);
    let (wrong, allocator) = (free.outside().last()?, made.outside().last()?);
    let right = &IDIOMS.allocators.get(&allocator)?.release;
    let is_owner =
        free.outside().any(|name| name.contains("unique_ptr") || name.contains("shared_ptr"));
    let plain = |name: &str| name.trim_start_matches("operator ").to_owned();
    let draft = match is_owner {
        true => Draft::new("wrong-deleter", made.mark()),
        false => Draft::new("wrong-release", free.mark()),
    };
    let owner = if right == "free" {
        "give it a deleter that calls free"
    } else {
        "declare it for an array, as in `std::unique_ptr<T[]>`"
    };
    let draft = draft
        .with("wrong", plain(&wrong))
        .with("right", right)
        .with("allocator", plain(&allocator));
    let draft = draft.with("owner", owner).quote("pointer", free.released());
    Some(draft.mark("allocated", made.mark()).mark("freed", free.mark()).link_by_blame("release"))
}

/// An object that is deleted as a smaller type.
pub(super) fn wrong_type(case: &Case<'_>) -> Option<Draft> {
    let (free, made) = (case.call(StackRole::Fault)?, case.call(StackRole::Allocation)?);
    let size = |start: &str| {
        let note = case.report.notes.iter().find_map(|note| note.trim().strip_prefix(start))?;
        note.split_whitespace().next()?.parse::<u64>().ok()
    };
    let (whole, part) =
        (size("size of the allocated type:")?, size("size of the deallocated type:")?);
    (whole > part && made.outside().last()? == "operator new").then_some(())?;
    let base =
        free.released().and_then(|it| it.variable()).map(|it| format!("`{}`", it.type_name()));
    let draft = Draft::new("deleted-as-base", free.mark()).with("whole", whole).with("part", part);
    let draft =
        draft.quote("class", made.node().and_then(|it| it.child(Field::Type))).maybe("base", base);
    Some(draft.mark("allocated", made.mark()).mark("freed", free.mark()).link_by_blame("release"))
}

/// A pointer that the allocator did not return.
pub(super) fn bad_free(case: &Case<'_>) -> Option<Draft> {
    let top = case.call(StackRole::Fault)?;
    let traced = top.released().and_then(|pointer| top.trace(pointer).last());
    let (free, pointer) = traced.map_or((top, None), |(call, pointer)| (call, Some(pointer)));
    let draft = match (case.place()?, case.block()?.offset) {
        (Place::Heap(_), Some(offset @ 1..)) => {
            Draft::new("freed-inside-block", free.mark()).with("offset", count(offset, "byte"))
        }
        (Place::Stack(_) | Place::Global(_), _) => Draft::new("freed-off-heap", free.mark()),
        _ => return None,
    };
    let draft = draft.quote("pointer", pointer).with("object", case.object());
    let draft = draft.mark("allocated", case.call(StackRole::Allocation).map(Call::mark));
    Some(draft.mark("freed", free.mark()).link_by_blame("release"))
}
