//! Gives the frames of one log's stacks their owners, classifying each distinct frame once.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::owner::Class;
use super::project::Project;
use super::stack::{self, Reading};
use crate::knowledge::{Role, Rules};
use crate::model::{OwnedFrame, Owner, Symbol};

/// For each printed frame that the binaries resolve, what it stands for.
pub(super) type Resolved = HashMap<*const Symbol, Vec<Arc<Symbol>>>;

pub(super) struct Reader<'r> {
    pub(super) rules: &'r Rules,
    pub(super) project: Project<'r>,
    resolved: Resolved,
    /// Each entry holds its symbol, so that no other can come to have the same address.
    classes: HashMap<*const Symbol, (Arc<Symbol>, Rc<Class<'r>>)>,
}

/// A frame whose owner may still change with its neighbours.
struct Draft<'r> {
    symbol: Arc<Symbol>,
    bare: Option<Arc<Symbol>>,
    class: Rc<Class<'r>>,
}

impl<'r> Reader<'r> {
    pub(super) fn new(rules: &'r Rules, project: Project<'r>, resolved: Resolved) -> Self {
        Self { rules, project, resolved, classes: HashMap::default() }
    }

    /// Reads a stack, innermost frame first. In an `intercepted` one, such as an allocation's,
    /// frame 0 is the checker's own even if it lies in the program and has no name.
    pub(super) fn read<'s>(
        &mut self,
        printed: impl IntoIterator<Item = &'s Arc<Symbol>>,
        intercepted: bool,
    ) -> Reading<'r> {
        let Self { rules, project, resolved, classes } = self;
        let mut drafts = Vec::new();
        for printed in printed {
            let full = resolved.get(&Arc::as_ptr(printed));
            for symbol in full.map_or(std::slice::from_ref(printed), Vec::as_slice) {
                let classify = || (Arc::clone(symbol), Rc::new(Class::of(symbol, rules, project)));
                let class =
                    Rc::clone(&classes.entry(Arc::as_ptr(symbol)).or_insert_with(classify).1);
                let bare = full.map(|_| Arc::clone(printed));
                drafts.push(Draft { symbol: Arc::clone(symbol), bare, class });
            }
        }
        if let Some(first) = drafts.first_mut().filter(|first| first.is_interceptor(intercepted)) {
            let class = Rc::make_mut(&mut first.class);
            (class.owner, class.library) = (Owner::Sanitizer, None);
        }
        adopt_presumed(&mut drafts);

        let (frames, classes): (Vec<_>, Vec<_>) = drafts.into_iter().map(Draft::finish).unzip();
        stack::read(frames.into(), &classes, rules)
    }
}

impl<'r> Draft<'r> {
    /// clang links its interceptors into the program, and prints them under the C library's names.
    fn is_interceptor(&self, intercepted: bool) -> bool {
        let in_program =
            self.symbol.module.as_deref().is_some_and(|m| !crate::names::is_library(m));
        let like_libc = self.class.owner == Owner::System
            && self.class.name.as_deref().is_some_and(|name| !name.contains("::"));
        self.symbol.file.is_none()
            && (intercepted && self.symbol.function.is_none()
                || like_libc && (intercepted || in_program))
    }

    fn folder(&self) -> Option<&str> {
        self.symbol.file.as_deref()?.rsplit_once('/').map(|(folder, _)| folder)
    }

    /// Whether this frame's file may be part of the same source tree as `library`'s. Inside the
    /// library's set-up a weak likeness will do, since that calls none of the project's code.
    fn lies_with(&self, library: &Self, inside_set_up: bool) -> bool {
        match (self.folder(), library.folder()) {
            (None, None) => inside_set_up,
            // A folder of one name, such as `src`, is everyone's.
            (Some(ours), Some(theirs)) if ours == theirs => {
                inside_set_up || ours.trim_start_matches("../").contains('/')
            }
            (Some(ours), Some(theirs)) => {
                let shared = ours.split('/').zip(theirs.split('/')).take_while(|(a, b)| a == b);
                let relative = !ours.starts_with('/') && !theirs.starts_with('/');
                // Deeper than a home folder.
                inside_set_up && (relative || shared.count() > 3)
            }
            _ => false,
        }
    }

    fn finish(self) -> (OwnedFrame, Rc<Class<'r>>) {
        let Self { symbol, bare, class } = self;
        let (owner, vendor, one_time) = (class.owner, class.library.clone(), class.one_time);
        (OwnedFrame { symbol, owner, vendor, bare, one_time }, class)
    }
}

/// A library with debug information shows its files and no module, and no entry lists them all.
/// Gives it the frames that it calls, that lie with its files, and that only default to the project.
fn adopt_presumed(drafts: &mut [Draft<'_>]) {
    let mut caller: Option<usize> = None;
    let mut inside_set_up = false;
    for index in (0..drafts.len()).rev() {
        let Draft { symbol, class, .. } = &drafts[index];
        let has_source = symbol.file.is_some();
        let is_library = class.known.is_some_and(|vendor| vendor.role() != Role::Harness);
        if class.owner == Owner::Vendor && has_source && is_library {
            (caller, inside_set_up) = (Some(index), inside_set_up || class.one_time);
        } else if class.owner == Owner::Project {
            let may_be_theirs = class.presumed && has_source;
            caller = caller
                .filter(|&c| may_be_theirs && drafts[index].lies_with(&drafts[c], inside_set_up));
            inside_set_up &= caller.is_some();
            if let Some(library) = caller.map(|caller| Rc::clone(&drafts[caller].class)) {
                let class = Rc::make_mut(&mut drafts[index].class);
                (class.owner, class.known, class.library) =
                    (Owner::Vendor, library.known, library.library.clone());
            }
        }
    }
}
