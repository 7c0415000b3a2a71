//! Why a block may be the project's although no pointer to it was seen to cross over.

use super::trace::Trace;
use crate::judge::interface::Interface;
use crate::judge::stack::StackFacts;
use crate::knowledge::Sign;
use crate::model::Way;
use crate::model::proof::Birth;
use crate::syntax::{Base, Prototype, Type};

impl Trace<'_, '_> {
    pub(super) fn unseen_calls(&self) -> Option<String> {
        if let Birth::Call(at) = self.birth
            && !self.callee(at).always_returned
        {
            return Some(format!(
                "{} allocated it, and did not always return",
                self.callee(at).name()
            ));
        }
        let is_real = |&at: &usize| {
            let shift = usize::from(self.callee(at).name().contains("::"));
            let position = self.callee(at).takes_table.unwrap_or(0);
            let is_object = |it: &Prototype| {
                position.checked_sub(shift).is_none_or(|at| {
                    it.parameters.get(at).is_some_and(|it| it.stars > 0 && !it.name.is_empty())
                })
            };
            self.declares(at, is_object).unwrap_or(position < 2)
        };
        let passer = self.table_passers().find(is_real).map(|at| self.callee(at).name());
        let table = passer.map(|name| {
            format!("{name} got a table of your functions, and calls through that are not seen")
        });
        table.or(self.traced.gap.map(str::to_owned))
    }

    /// Whether something other than a pointer to the block may stand for it, and is still open.
    pub(super) fn open_handle(&self, stack: &StackFacts<'_>) -> Option<String> {
        if let Birth::Call(at) = self.birth
            && self.traced.has_freed_twin
            && self.libraries.first() == Some(&self.callee(at).function.module)
            && !self.callee(at).gives_block
            && !self.was(Way::Unloaded)
            && self.declares(at, |it| it.gives().next().is_some()) != Some(false)
        {
            let name = self.callee(at).name();
            return Some(format!(
                "no pointer to it reached your code, but a later call of yours freed another block like it from {name}"
            ));
        }
        self.suspects().into_iter().find_map(|at| {
            let (name, release) = (self.callee(at).name(), self.missed_release(at, stack)?);
            Some(format!(
                "no pointer to it reached your code, but {name} may have given a handle for it, and {release} was called less often"
            ))
        })
    }

    /// A function that takes back a handle from this callee, and was called less often than it.
    fn missed_release(&self, at: usize, stack: &StackFacts<'_>) -> Option<String> {
        let (callee, interface) = (self.callee(at), self.interfaces.get(&at)?);
        let (name, gifts) = (callee.name(), interface.gifts(callee.name()));
        let is_status = self.returns_status(at, &gifts);
        // A parameter may give an integer of the result's type.
        let is_result = |gift: &Type| {
            gifts.first() == Some(gift) && gifts.iter().filter(|it| *it == gift).count() == 1
        };
        let may_stand_for_it = |gift: &&Type| match gift.is_integer() {
            true => !(is_status && is_result(gift)),
            false => {
                gift.is_aggregate() && !self.is_librarys_object(gift, interface)
                    || !gift.name.is_empty() && !callee.gives_block && self.was(Way::Unloaded)
            }
        };
        let handles = Vec::from_iter(gifts.iter().filter(may_stand_for_it));
        let mut lists = Vec::from_iter(handles.iter().map(|it| interface.takers(it, name)));
        // Of all that take a context and a number, few take a handle. One whose block was kept may.
        let was_kept = self.traced.moves.iter().any(|it| it.way >= Way::DroppedFromOwn);
        if !was_kept || stack.facts.has(Sign::AcrossLibraries) {
            for takers in &mut lists {
                takers.retain(|it| may_take_handle(it, interface));
            }
        }
        if self.declares(at, |it| it.gives().any(|it| it.stars > 0)) != Some(true) {
            let known = stack.value("release").filter(|_| stack.facts.has(Sign::EntryHandle));
            let by_name =
                interface.partner(name).filter(|_| !is_status && !self.was(Way::Unloaded));
            lists.push(Vec::from_iter(known.or(by_name)));
        }
        if self.prototypes(at).is_empty() || handles.iter().any(|it| it.is_integer()) {
            lists.push(interface.undeclared_takers(name, |it| self.calls_of(it) > 0));
        }
        let is_short = |takers: &&Vec<&str>| {
            takers.iter().map(|it| self.calls_of(it)).sum::<u64>() < callee.calls
        };
        lists.iter().filter(is_short).find_map(|takers| takers.first()).map(|&it| it.to_owned())
    }

    /// One result from several calls is a status. So is an error, and 0 beside a pointer.
    fn returns_status(&self, at: usize, gifts: &[Type]) -> bool {
        let callee = self.callee(at);
        let gives_pointer = gifts.iter().any(|it| it.stars > 0);
        callee
            .steady_result
            .is_some_and(|it| callee.calls > 1 || it < 0 || it == 0 && gives_pointer)
            && self.declares(at, |it| it.result.is_integer()) == Some(true)
    }

    /// An object that the library returned is no variable of the caller's for it to fill.
    fn is_librarys_object(&self, gift: &Type, interface: &Interface<'_>) -> bool {
        self.neighbours()
            .flat_map(|it| interface.prototypes(self.callee(it).name()))
            .any(|it| it.result.stars > 0 && it.result.name == gift.name)
    }
}

fn may_take_handle(name: &str, interface: &Interface<'_>) -> bool {
    let takes_little = |it: &Prototype| {
        it.parameters.iter().all(|it| it.base == Base::Integer) || it.parameters.len() == 1
    };
    interface.prototypes(name).iter().any(takes_little) || interface.is_release(name)
}
