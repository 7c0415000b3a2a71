//! Says what the mistake behind a user's bug is, and where to change it. It is pure.
//!
//! A `case` is one report, with the sources of its frames. Each of the other files knows one family
//! of mistakes, and tries its patterns from the most particular to what the log alone shows. A
//! pattern gives nothing unless all its evidence is there. It walks the stacks by their `call`s,
//! reads the `line` of each, and fills in a `draft`, whose words are in `grammars/tables/mistakes.toml`.

mod block;
mod bound;
mod call;
mod case;
mod copied;
mod custody;
mod cycle;
mod dangling;
mod draft;
mod freed;
mod helper;
mod kept;
mod leak;
mod line;
mod member;
mod null;
mod overflow;
mod parting;
mod race;
mod recursion;
mod release;
mod size;
mod value;

pub(crate) use self::call::Sources;
use self::case::Case;
use self::draft::Draft;
pub(crate) use self::leak::leak;
use crate::knowledge::{IDIOMS, Trouble};
use crate::model::event::Fault;
use crate::model::{Diagnosis, Finding, StackRole, Tool, Trace};

/// The diagnosis of `finding`, which was made from `report` and is about its stack `main`.
pub(crate) fn fault(
    finding: &Finding,
    main: &Trace,
    report: &Fault,
    sources: &Sources,
) -> Option<Diagnosis> {
    let case = Case { report, finding, main, sources };
    // The stacks of mixed reports may be each other's.
    let particular = (!report.garbled).then(|| particular(&case)).flatten();
    let draft = particular.or_else(|| value::undefined(&case)).or_else(|| value::general(&case))?;
    let is_damaged = report.garbled || case.lacks_stacks();
    if is_damaged { draft.without_cause().finish() } else { draft.finish() }
}

fn particular(case: &Case<'_>) -> Option<Draft> {
    match IDIOMS.trouble(&case.report.kind) {
        Some(Trouble::DeadLocal) => dangling::local(case),
        Some(Trouble::Recursion) => recursion::diagnose(case),
        Some(Trouble::Mismatch) => release::mismatch(case),
        Some(Trouble::WrongType) => release::wrong_type(case),
        Some(Trouble::Huge) => size::huge(case),
        Some(Trouble::Uninitialised) => value::uninitialised(case),
        Some(Trouble::Race) => race::race(case),
        Some(Trouble::Deadlock) => race::deadlock(case),
        // Valgrind has one kind for all of these, so the stacks and the address tell them apart.
        _ if case.stack(StackRole::Free).is_some() => freed::diagnose(case),
        Some(Trouble::BadFree) => release::bad_free(case),
        Some(Trouble::Null) => null::diagnose(case),
        _ if case.report.tool == Tool::Valgrind => {
            overflow::diagnose(case).or_else(|| null::diagnose(case))
        }
        _ => overflow::diagnose(case),
    }
}
