//! One record's trace, beside the declarations of the functions in it.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::judge::code::Code;
use crate::judge::declared;
use crate::judge::interface::Interface;
use crate::judge::stack::StackFacts;
use crate::knowledge::Sign;
use crate::model::proof::{Birth, Callee, Traced};
use crate::model::{OwnedFrame, Symbol, Way};
use crate::syntax::Prototype;

/// Each has a clause that says what was seen.
pub(super) enum Reading {
    /// With the callee that gave the block, or the one that should not have been its last.
    Handed(String, Option<usize>),
    InDoubt(String),
    NeverHanded(String),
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

pub(super) struct Trace<'t, 'r> {
    pub(super) traced: &'t Traced,
    pub(super) birth: Birth,
    /// The callees that bear on the record.
    pub(super) interfaces: HashMap<usize, Rc<Interface<'r>>>,
    /// The modules of the libraries on its stack.
    pub(super) libraries: Vec<Option<String>>,
}

impl<'t, 'r> Trace<'t, 'r> {
    pub(super) fn new(traced: &'t Traced, stack: &StackFacts<'r>, code: &mut Code<'r, '_>) -> Self {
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
            this.interfaces.extend(code.interface(function, caller).map(|it| (at, it)));
        }
        this
    }

    pub(super) fn callee(&self, at: usize) -> &'t Callee {
        &self.traced.callees[at]
    }

    /// The callees in the record's libraries.
    pub(super) fn neighbours(&self) -> impl Iterator<Item = usize> {
        (0..self.traced.callees.len())
            .filter(|&at| self.libraries.contains(&self.callee(at).function.module))
    }

    /// The callees that could have given a handle for the block.
    pub(super) fn suspects(&self) -> Vec<usize> {
        match self.birth {
            Birth::Call(at) => vec![at],
            Birth::Thread => self.neighbours().collect(),
            Birth::Program | Birth::Loader => Vec::new(),
        }
    }

    pub(super) fn table_passers(&self) -> impl Iterator<Item = usize> {
        self.neighbours().filter(|&at| self.callee(at).takes_table.is_some())
    }

    pub(super) fn prototypes(&self, at: usize) -> Vec<Prototype> {
        self.interfaces.get(&at).map(|it| it.prototypes(self.callee(at).name())).unwrap_or_default()
    }

    /// Whether `test` holds for some declaration of a callee, or `None` if it has none.
    pub(super) fn declares(&self, at: usize, test: impl Fn(&Prototype) -> bool) -> Option<bool> {
        let prototypes = self.prototypes(at);
        (!prototypes.is_empty()).then(|| prototypes.iter().any(test))
    }

    pub(super) fn calls_of(&self, name: &str) -> u64 {
        self.traced.callees.iter().filter(|it| it.name() == name).map(|it| it.calls).sum()
    }

    pub(super) fn was(&self, way: Way) -> bool {
        self.traced.moves.iter().any(|it| it.way == way)
    }

    /// Words the finding after one call of a callee, which the stack may not show.
    pub(super) fn name_call(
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
