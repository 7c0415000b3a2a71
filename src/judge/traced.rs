//! Weighs what a traced rerun showed of a leak: did the library hand the block over?
//!
//! A trace sees pointers. So before it clears the project, it looks for whatever else could have
//! stood for the block, such as an integer handle, and for calls that it could not see.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::code::Code;
use super::declared;
use super::interface::Interface;
use super::stack::StackFacts;
use crate::knowledge::Sign;
use crate::model::proof::{Birth, Callee, Move, Proof, Traced};
use crate::model::{OwnedFrame, Symbol, Way};
use crate::names::is_library;
use crate::syntax::{Base, Prototype, Type};

/// Each has a clause that says what was seen.
enum Reading {
    /// With the callee that gave the block, or the one that should not have been its last.
    Handed(String, Option<usize>),
    InDoubt(String),
    NeverHanded(String),
}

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

/// What the thread was doing, if the stack bears that out. A call that was not traced looks like
/// part of whatever went on around it.
fn birth(traced: &Traced, stack: &StackFacts<'_>) -> Birth {
    let is_site = |frame: &OwnedFrame| {
        let place = |it: &Symbol| (it.module.clone(), it.offset);
        traced.born_at.as_deref().map(place) == Some(place(&frame.symbol))
    };
    let holds = match traced.birth {
        Birth::Call(_) => stack.project.is_none_or(|at| stack.frames[..=at].iter().any(is_site)),
        Birth::Loader => stack.facts.has(Sign::RunOnce),
        Birth::Thread | Birth::Program => stack.project.is_none(),
    };
    if holds { traced.birth } else { Birth::Program }
}

struct Trace<'t, 'r> {
    traced: &'t Traced,
    birth: Birth,
    /// The callees that bear on the record.
    interfaces: HashMap<usize, Rc<Interface<'r>>>,
    /// The modules of the libraries on its stack.
    libraries: Vec<Option<String>>,
}

impl<'t, 'r> Trace<'t, 'r> {
    fn new(traced: &'t Traced, stack: &StackFacts<'r>, code: &mut Code<'r, '_>) -> Self {
        let before = &stack.frames[..stack.project.unwrap_or(stack.frames.len())];
        let theirs = before.iter().filter(|frame| frame.vendor.is_some());
        let libraries = Vec::from_iter(theirs.map(|frame| frame.symbol.module.clone()));
        let mut this =
            Self { traced, birth: birth(traced, stack), interfaces: HashMap::default(), libraries };
        let moved = traced.moves.iter().filter_map(|it| it.callee);
        for at in Vec::from_iter(moved.chain(this.suspects()).chain(this.table_passers())) {
            let Callee { function, site, is_callback, .. } = &traced.callees[at];
            let caller =
                code.stack(&[Arc::clone(if *is_callback { function } else { site })], false);
            let caller = if caller.project.is_some() { &caller } else { stack };
            this.interfaces.extend(Interface::of(function, caller, code).map(|it| (at, it)));
        }
        this
    }

    fn callee(&self, at: usize) -> &'t Callee {
        &self.traced.callees[at]
    }

    /// The callees in the record's libraries.
    fn neighbours(&self) -> impl Iterator<Item = usize> {
        (0..self.traced.callees.len())
            .filter(|&at| self.libraries.contains(&self.callee(at).function.module))
    }

    /// The callees that could have given a handle for the block.
    fn suspects(&self) -> Vec<usize> {
        match self.birth {
            Birth::Call(at) => vec![at],
            Birth::Thread => self.neighbours().collect(),
            Birth::Program | Birth::Loader => Vec::new(),
        }
    }

    fn table_passers(&self) -> impl Iterator<Item = usize> {
        self.neighbours().filter(|&at| self.callee(at).takes_table.is_some())
    }

    fn prototypes(&self, at: usize) -> Vec<Prototype> {
        self.interfaces.get(&at).map(|it| it.prototypes(self.callee(at).name())).unwrap_or_default()
    }

    /// Whether `test` holds for some declaration of a callee, or `None` if it has none.
    fn declares(&self, at: usize, test: impl Fn(&Prototype) -> bool) -> Option<bool> {
        let prototypes = self.prototypes(at);
        (!prototypes.is_empty()).then(|| prototypes.iter().any(test))
    }

    fn calls_of(&self, name: &str) -> u64 {
        self.traced.callees.iter().filter(|it| it.name() == name).map(|it| it.calls).sum()
    }

    fn was(&self, way: Way) -> bool {
        self.traced.moves.iter().any(|it| it.way == way)
    }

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

    fn read_move(&self, Move { way, callee, position }: Move) -> Option<Reading> {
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
        let returners = self
            .traced
            .moves
            .iter()
            .filter(|it| it.way == Way::Returned)
            .filter_map(|it| it.callee);
        returners.into_iter().all(|at| self.declares(at, |it| it.result.may_point()) == Some(false))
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
    fn released(&self) -> Option<Reading> {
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

    fn unseen_calls(&self) -> Option<String> {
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
    fn open_handle(&self, stack: &StackFacts<'_>) -> Option<String> {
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
            let (callee, interface) = (self.callee(at), self.interfaces.get(&at)?);
            let (name, gifts) = (callee.name(), interface.gifts(callee.name()));
            // One result from several calls is a status, and so is an error.
            let is_status = callee.steady_result.is_some_and(|it| callee.calls > 1 || it < 0)
                && self.declares(at, |it| it.result.is_integer()) == Some(true);
            let is_result = |gift: &Type| self.declares(at, |it| it.result == *gift && it.gives().count() == 1) == Some(true);
            // An object that the library returned is no variable of the caller's for it to fill.
            let results = || self.neighbours().flat_map(|it| interface.prototypes(self.callee(it).name())).map(|it| it.result);
            let is_librarys = |gift: &Type| results().any(|it| it.stars > 0 && it.name == gift.name);
            let may_stand_for_it = |gift: &&Type| match gift.is_integer() {
                true => !(is_status && is_result(gift)),
                false => gift.is_aggregate() && !is_librarys(gift) || !gift.name.is_empty() && !callee.gives_block && self.was(Way::Unloaded),
            };
            let mut lists = Vec::from_iter(gifts.iter().filter(may_stand_for_it).map(|it| interface.takers(it, name)));
            // Of all that take a context and a number, few take a handle. One whose block was kept may.
            let was_kept = self.traced.moves.iter().any(|it| it.way >= Way::DroppedFromOwn);
            let is_likely = |it: &&str| was_kept && !stack.facts.has(Sign::AcrossLibraries) || interface.prototypes(it).iter().any(|it| it.parameters.iter().all(|it| it.base == Base::Integer) || it.parameters.len() == 1) || interface.is_release(it);
            lists.iter_mut().for_each(|takers| takers.retain(is_likely));
            if self.declares(at, |it| it.gives().any(|it| it.stars > 0)) != Some(true) {
                let known = stack.value("release").filter(|_| stack.facts.has(Sign::EntryHandle));
                let by_name = interface.partner(name).filter(|_| !is_status && !self.was(Way::Unloaded));
                lists.push(Vec::from_iter(known.or(by_name)));
            }
            if self.prototypes(at).is_empty() || gifts.iter().filter(may_stand_for_it).any(Type::is_integer) {
                lists.push(interface.undeclared_takers(name, |it| self.calls_of(it) > 0));
            }
            let is_short = |takers: &&Vec<&str>| takers.iter().map(|it| self.calls_of(it)).sum::<u64>() < callee.calls;
            let release = lists.iter().filter(is_short).find_map(|takers| takers.first())?;
            Some(format!("no pointer to it reached your code, but {name} may have given a handle for it, and {release} was called less often"))
        })
    }

    /// Words the finding after one call of a callee, which the stack may not show.
    fn name_call(
        &self,
        at: usize,
        site: Option<&Arc<Symbol>>,
        stack: &mut StackFacts<'r>,
        code: &mut Code<'r, '_>,
    ) {
        let name = self.callee(at).name();
        if self.birth != Birth::Call(at) || stack.project.is_none() {
            let receiver = code.stack(site.map(std::slice::from_ref).unwrap_or_default(), false);
            stack.set("function", receiver.function().or(stack.function()).map(str::to_owned));
            stack.receiver = receiver.project_frame().cloned();
        }
        let stored =
            self.traced.moves.iter().find(|it| (it.way, it.callee) == (Way::Stored, Some(at)));
        // The object of a method comes before its parameters.
        let through = stored
            .filter(|_| !name.contains("::") && !self.was(Way::Returned))
            .map(|it| it.position);
        let known = stack.value("release").filter(|_| stack.value("entry") == Some(name));
        let release = self
            .interfaces
            .get(&at)
            .map_or(known.map(str::to_owned), |it| declared::release(name, through, known, it));
        let allocator = stack.frames.first().and_then(|frame| frame.symbol.function.as_deref());
        let is_plain = allocator.is_some_and(|it| !it.contains("operator"))
            && self.interfaces.get(&at).is_some_and(|it| it.gives_plain_memory(name, through));
        stack.set("release", release.or(is_plain.then(|| "free".to_owned())));
        stack.set("entry", Some(name.to_owned()));
    }
}
