//! What each move of a pointer says of its owner. A declaration tells a result from what was merely
//! left in a register.

use super::trace::{Reading, Trace};
use crate::model::Way;
use crate::model::proof::Move;
use crate::syntax::{Base, Prototype};

impl Trace<'_, '_> {
    pub(super) fn read_move(&self, Move { way, callee, position }: Move) -> Option<Reading> {
        use Reading::{Handed, InDoubt, NeverHanded};
        let Some(at) = callee else {
            return Some(match way {
                Way::DroppedFromOwn | Way::DroppedFromHanded => {
                    Handed("your code freed a block that still held it".into(), None)
                }
                Way::Unloaded => {
                    NeverHanded("the library's variables still held it when it was unloaded".into())
                }
                _ => return None,
            });
        };
        let name = self.callee(at).name();
        let declares = |test: &dyn Fn(&Prototype) -> bool| self.declares(at, test);
        // What a library still keeps, and gives as a constant, is only lent.
        let lent = |clause: String| (!self.was(Way::Unloaded)).then_some(InDoubt(clause));
        match way {
            Way::Returned if declares(&|it| it.result.may_point()) == Some(false) => {
                let is_wide = declares(&|it| it.result.is_integer()) == Some(true);
                let is_used = self.was(Way::Passed);
                (is_wide && !is_used)
                    .then(|| InDoubt(format!("{name} returned its address as an integer")))
            }
            Way::Returned
                if declares(&|it| {
                    !it.result.is_const || !it.result.name.is_empty() && self.has_release(at)
                }) == Some(false) =>
            {
                lent(format!("{name} returned it as a pointer to const, which may be only lent"))
            }
            Way::Returned => Some(Handed(format!("{name} returned it to your code"), callee)),
            Way::ReturnedSecond => (declares(&|it| it.result.is_aggregate()) == Some(true))
                .then(|| Handed(format!("{name} returned it to your code in a struct"), callee)),
            Way::Stored
                if declares(&|it| it.gives().any(|it| it.may_point())) == Some(true)
                    && declares(&|it| it.gives().any(|it| it.may_point() && !it.is_const))
                        == Some(false) =>
            {
                lent(format!("{name} stored it as a pointer to const, which may be only lent"))
            }
            Way::Stored => Some(Handed(format!("{name} stored it in memory of yours"), callee)),
            Way::Pooled if position > 0 => {
                let is_pointer = |it: &Prototype| {
                    it.parameters.get(position - 1).is_some_and(|it| it.stars > 0)
                        || name.contains("::")
                };
                declares(&is_pointer)
                    .unwrap_or(position < 3)
                    .then(|| InDoubt(format!("{name} stored it in memory that may be yours")))
            }
            Way::Pooled => (declares(&|it| it.gives().any(|it| it.may_point())) != Some(false))
                .then(|| InDoubt(format!("an object that {name} gave your code pointed to it"))),
            Way::Passed if self.callee(at).is_callback => self.read_callback(at, position),
            // A pointer that was only lent is no more the program's for being used.
            Way::Passed
                if self.was(Way::Returned) && !self.is_integer_handle()
                    || self.was(Way::Stored) =>
            {
                None
            }
            Way::Passed => (declares(&|it| {
                it.is_variadic || position < it.parameters.len() + usize::from(name.contains("::"))
            }) != Some(false))
            .then(|| Handed(format!("your code passed it to {name}"), None)),
            Way::DroppedFromOwn => {
                Some(InDoubt(format!("a block of yours still held it when {name} freed that")))
            }
            Way::DroppedFromHanded => Some(self.read_drop(at)),
            Way::DroppedFromPrivate | Way::Unloaded => None,
        }
    }

    /// A library passed the block to a callback, which may own it or only look at it.
    fn read_callback(&self, at: usize, position: usize) -> Option<Reading> {
        let prototypes = self.prototypes(at);
        let parameter = prototypes
            .iter()
            .filter_map(|it| it.parameters.get(position))
            .find(|it| it.may_point());
        (parameter.is_some() || prototypes.is_empty() && position < 6).then_some(())?;
        let clause = format!("the library passed it to your callback {}", self.callee(at).name());
        let mut libraries = self.suspects().into_iter().filter_map(|it| self.interfaces.get(&it));
        let given = parameter.filter(|it| !it.is_const && !it.is_untyped());
        Some(match given.and_then(|given| libraries.find_map(|it| it.release_of(given, ""))) {
            Some(release) if self.calls_of(release) == 0 => {
                Reading::Handed(format!("{clause}, and your code never called {release}"), None)
            }
            _ => Reading::InDoubt(format!("{clause}, which may own it or not")),
        })
    }

    fn is_integer_handle(&self) -> bool {
        let returns = self.traced.moves.iter().filter(|it| it.way == Way::Returned);
        returns
            .filter_map(|it| it.callee)
            .all(|at| self.declares(at, |it| it.result.may_point()) == Some(false))
    }

    fn has_release(&self, at: usize) -> bool {
        self.interfaces
            .get(&at)
            .is_some_and(|it| it.release(self.callee(at).name(), None).is_some())
    }

    /// The callee freed an object of the project's, and left a block that the object held.
    fn read_drop(&self, at: usize) -> Reading {
        let name = self.callee(at).name();
        let clause = format!("{name} freed an object that still held it");
        // Nothing is left for the program to do once a destructor has run.
        if name.contains('~') {
            return Reading::NeverHanded(clause);
        }
        let prototypes = self.prototypes(at);
        let object = prototypes.iter().flat_map(|it| &it.parameters).find(|it| it.stars > 0);
        let (Some(object), Some(interface)) = (object, self.interfaces.get(&at)) else {
            return Reading::InDoubt(clause);
        };
        let takers = interface.takers(object, name);
        let uncalled = takers.iter().find(|it| self.calls_of(it) == 0);
        match (object.base, uncalled) {
            _ if object.is_untyped() => {
                Reading::Handed(format!("your code gave {name} a block that still held it"), None)
            }
            (_, Some(other)) => {
                Reading::InDoubt(format!("{clause}, and your code never called {other}"))
            }
            (Base::Opaque, None) => Reading::NeverHanded(clause),
            _ => Reading::InDoubt(format!("{clause}, in a member that your code can reach")),
        }
    }

    /// A block that the project did release, and that the library's own cache kept.
    pub(super) fn released(&self) -> Option<Reading> {
        let is_release = |at: usize| {
            self.interfaces.get(&at).is_some_and(|it| it.is_release(self.callee(at).name()))
        };
        let mut passes =
            self.traced.moves.iter().filter(|it| it.way == Way::Passed && it.position == 0);
        let release = passes.find_map(|it| it.callee.filter(|&at| is_release(at)))?;
        let clause = format!(
            "your code got it and passed it to {}, but the library kept it too",
            self.callee(release).name()
        );
        self.was(Way::Unloaded).then_some(Reading::InDoubt(clause))
    }
}
