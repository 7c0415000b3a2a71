//! Weighs what a traced rerun showed of a leak: did the library hand the block over?
//!
//! A trace sees pointers. So before it clears the project, it looks for whatever else could have
//! stood for the block, such as an integer handle, and for calls that it could not see.

mod doubts;
mod moves;
mod trace;

use std::sync::Arc;

use self::trace::{Reading, Trace};
use super::code::Code;
use super::stack::StackFacts;
use crate::knowledge::Sign;
use crate::model::OwnedFrame;
use crate::model::proof::{Birth, Proof};
use crate::names::is_library;

pub(super) fn consult<'r>(proof: &Proof, stack: &mut StackFacts<'r>, code: &mut Code<'r, '_>) {
    let (sign, clause) = match proof {
        Proof::Failed(why) => (Sign::RerunFailed, why.clone()),
        Proof::Like(test) => (Sign::LikeTraced, test.clone()),
        Proof::Traced(traced) => {
            stack.facts.add(Sign::Traced, true);
            forget_names(&traced.unloaded, stack);
            let untraced = &code.rules.entries.conventions.untraced;
            let module = stack.outer.as_ref().and_then(|it| it.frame.module.as_deref());
            if module.is_some_and(|it| untraced.match_module(it)) {
                return;
            }
            let trace = Trace::new(traced, stack, code);
            if let Birth::Call(at) = trace.birth {
                trace.name_call(at, traced.born_at.as_ref(), stack, code);
            }
            match trace.read(stack) {
                None => return,
                Some(Reading::InDoubt(clause)) => (Sign::InDoubt, clause),
                Some(Reading::NeverHanded(clause)) => (Sign::NeverHanded, clause),
                Some(Reading::Handed(clause, giver)) => {
                    if let Some(at) = giver {
                        trace.name_call(at, traced.handed_at.as_ref(), stack, code);
                    }
                    (Sign::Handed, clause)
                }
            }
        }
    };
    stack.facts.add(sign, true);
    stack.set("traced", Some(clause));
}

/// The sanitizer knows no name for a frame in an unloaded library, so no suppression can have one.
fn forget_names(unloaded: &[String], stack: &mut StackFacts<'_>) {
    let is_gone =
        |frame: &OwnedFrame| frame.symbol.module.as_ref().is_some_and(|it| unloaded.contains(it));
    let forget = |frame: &OwnedFrame| match is_gone(frame) {
        true => OwnedFrame { bare: Some(Arc::default()), ..frame.clone() },
        false => frame.clone(),
    };
    stack.frames = stack.frames.iter().map(forget).collect();
}

impl Trace<'_, '_> {
    /// `None` for a block from code that is linked into the program, where no call can be traced.
    fn read(&self, stack: &StackFacts<'_>) -> Option<Reading> {
        let (mut doubt, mut lost) = (None, None);
        for &seen in &self.traced.moves {
            match self.read_move(seen) {
                Some(Reading::Handed(clause, giver)) => {
                    return Some(self.released().unwrap_or(Reading::Handed(clause, giver)));
                }
                Some(Reading::InDoubt(clause)) => doubt = doubt.or(Some(clause)),
                Some(Reading::NeverHanded(clause)) => lost = Some(clause),
                None => {}
            }
        }
        let born = match self.birth {
            Birth::Call(at) => format!("{} allocated it for itself", self.callee(at).name()),
            Birth::Loader => "it was allocated while a library was loaded or unloaded".to_owned(),
            Birth::Thread => "a thread of the library's allocated it".to_owned(),
            Birth::Program => {
                let is_shared = self.libraries.iter().flatten().any(|module| is_library(module));
                let unseen = || "it came from a call that could not be traced".to_owned();
                return doubt.or_else(|| is_shared.then(unseen)).map(Reading::InDoubt);
            }
        };
        let doubt = doubt.or_else(|| self.unseen_calls()).or_else(|| self.open_handle(stack));
        let lost = lost.map(|clause| format!(", and {clause}")).unwrap_or_default();
        Some(doubt.map_or(Reading::NeverHanded(born + &lost), Reading::InDoubt))
    }
}
