//! Reads one stack: who owns each frame, and what that says about who called whom.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::owner::{Class, is_versioned};
use super::project::Project;
use crate::grammar::{Role, Rules, Sign, Signs, Vendor};
use crate::model::{self, OwnedFrame, Owner, Symbol};

/// For each printed frame that the binaries resolve, what it stands for.
pub(super) type Resolved = HashMap<*const Symbol, Vec<Arc<Symbol>>>;

/// A library that a report is about.
#[derive(Clone)]
pub(super) struct Library<'r> {
    pub(super) known: Option<&'r Vendor>,
    pub(super) shown: model::Vendor,
    pub(super) packaged: bool,
}

impl Library<'_> {
    pub(super) fn role(&self) -> Role {
        self.known.map_or(Role::Library, Vendor::role)
    }
}

/// What a stack shows.
pub(super) struct Reading<'r> {
    pub(super) frames: Arc<[OwnedFrame]>,
    pub(super) signs: Signs,
    /// The innermost frame of the project.
    pub(super) project: Option<usize>,
    /// The innermost library before that frame: the one whose code ran last.
    pub(super) inner: Option<Library<'r>>,
    /// The library that answers for an allocation: the one being set up, or else the one called.
    pub(super) outer: Option<Library<'r>>,
    /// The frames that the signs rest on.
    pub(super) telling: Vec<usize>,
    /// `function`, `entry`, `release` and `one-time`, for the rules' texts.
    pub(super) values: Vec<(&'static str, String)>,
    /// True when the stack stops before the start of its thread.
    pub(super) truncated: bool,
}

impl Reading<'_> {
    pub(super) fn project_frame(&self) -> Option<&Arc<Symbol>> {
        self.project.map(|index| &self.frames[index].symbol)
    }

    pub(super) fn libraries(&self) -> impl Iterator<Item = &Arc<str>> {
        let before_project = &self.frames[..self.project.unwrap_or(self.frames.len())];
        before_project.iter().filter_map(|frame| frame.vendor.as_ref())
    }
}

/// Reads the stacks of one log, and classifies each distinct frame once.
pub(super) struct Reader<'r> {
    pub(super) rules: &'r Rules,
    pub(super) project: Project<'r>,
    resolved: Resolved,
    classes: HashMap<*const Symbol, (Arc<Symbol>, Rc<Class<'r>>)>,
}

impl<'r> Reader<'r> {
    pub(super) fn new(rules: &'r Rules, project: Project<'r>, resolved: Resolved) -> Self {
        Self { rules, project, resolved, classes: HashMap::default() }
    }

    fn class(&mut self, symbol: &Arc<Symbol>) -> Rc<Class<'r>> {
        let classify =
            || (Arc::clone(symbol), Rc::new(Class::of(symbol, self.rules, &self.project)));
        Rc::clone(&self.classes.entry(Arc::as_ptr(symbol)).or_insert_with(classify).1)
    }

    /// Reads a stack, innermost frame first. In an `intercepted` one, such as an allocation's,
    /// frame 0 is the checker's own even if it lies in the program and has no name.
    pub(super) fn read<'s>(
        &mut self,
        printed: impl Iterator<Item = &'s Arc<Symbol>>,
        intercepted: bool,
    ) -> Reading<'r> {
        let mut symbols = Vec::new();
        for symbol in printed {
            match self.resolved.get(&Arc::as_ptr(symbol)) {
                Some(full) => {
                    symbols.extend(full.iter().map(|f| (Arc::clone(f), Some(Arc::clone(symbol)))))
                }
                None => symbols.push((Arc::clone(symbol), None)),
            }
        }
        let mut classes: Vec<_> = symbols.iter().map(|(symbol, _)| self.class(symbol)).collect();
        if intercepted
            && symbols
                .first()
                .is_some_and(|(first, _)| first.file.is_none() && first.function.is_none())
        {
            let first = Rc::make_mut(&mut classes[0]);
            (first.owner, first.library) = (Owner::Sanitizer, None);
        }
        adopt_presumed(&symbols, &mut classes);
        let frames = symbols.into_iter().zip(&classes).map(|((symbol, bare), class)| {
            let (owner, vendor, one_time) = (class.owner, class.library.clone(), class.one_time);
            OwnedFrame { symbol, owner, vendor, bare, one_time }
        });
        let frames: Arc<[OwnedFrame]> = frames.collect();
        Stack { rules: self.rules, frames: &frames, classes: &classes }.read(Arc::clone(&frames))
    }
}

/// A library with debug information shows its files and no module, and no entry lists them all.
/// Gives it the frames that only default to the project and lie inside its one-time set-up, or
/// in the same folder as a frame that is known to be its own.
fn adopt_presumed(symbols: &[(Arc<Symbol>, Option<Arc<Symbol>>)], classes: &mut [Rc<Class<'_>>]) {
    let folder = |index: usize| symbols[index].0.file.as_deref()?.rsplit_once('/').map(|(f, _)| f);
    let mut outer: Option<usize> = None;
    let mut inside_set_up = false;
    for index in (0..classes.len()).rev() {
        let has_source = symbols[index].0.file.is_some();
        match (classes[index].owner, outer) {
            (Owner::Vendor, _)
                if has_source
                    && classes[index].known.is_some_and(|v| v.role() != Role::Harness) =>
            {
                (outer, inside_set_up) = (Some(index), inside_set_up || classes[index].one_time);
            }
            (Owner::Project, Some(library)) if classes[index].presumed && has_source => {
                let (ours, theirs) = (folder(index), folder(library));
                // `src` and the like are everyone's.
                let same_folder = ours == theirs
                    && ours.is_some_and(|f| f.trim_start_matches("../").contains('/'));
                let same_tree = ours.is_none_or(|f| !f.starts_with('/'))
                    && theirs.is_none_or(|f| !f.starts_with('/'));
                if same_folder || inside_set_up && same_tree && ours.is_some() == theirs.is_some() {
                    let (known, library) =
                        (classes[library].known, classes[library].library.clone());
                    let class = Rc::make_mut(&mut classes[index]);
                    (class.owner, class.known, class.library) = (Owner::Vendor, known, library);
                } else {
                    (outer, inside_set_up) = (None, false);
                }
            }
            (Owner::Project, _) => (outer, inside_set_up) = (None, false),
            _ => {}
        }
    }
}

struct Stack<'a, 'r> {
    rules: &'r Rules,
    frames: &'a [OwnedFrame],
    classes: &'a [Rc<Class<'r>>],
}

impl<'r> Stack<'_, 'r> {
    fn is(&self, index: usize, owner: Owner) -> bool {
        self.frames[index].owner == owner
    }

    fn read(&self, frames: Arc<[OwnedFrame]>) -> Reading<'r> {
        let all = 0..self.frames.len();
        let project = all.clone().find(|&index| self.is(index, Owner::Project));
        // The frames between the checker and the project.
        let between = 0..project.unwrap_or(self.frames.len());
        let acts =
            |&index: &usize| !self.is(index, Owner::Sanitizer) && !self.is(index, Owner::System);
        let is_vendor = |&index: &usize| self.is(index, Owner::Vendor);
        let first = all.clone().find(acts);
        let (inner, entry) = (between.clone().find(is_vendor), between.clone().rfind(is_vendor));
        let one_time = between.clone().rfind(|&index| self.frames[index].one_time);
        let run_once = self.run_once(between.end);

        let mut signs = Signs::default();
        signs.set(Sign::NoStack, self.frames.is_empty());
        signs.set(Sign::InProject, project.is_some() && first == project && one_time.is_none());
        signs.set(Sign::InUnknown, first.is_some_and(|index| self.is(index, Owner::Unknown)));
        signs.set(Sign::InLibrary, inner.is_some());
        signs.set(Sign::ProjectOnStack, project.is_some());
        signs.set(
            Sign::ProjectCalled,
            project.is_some() && entry.is_some() && between.clone().rfind(acts) == entry,
        );
        signs.set(Sign::Callback, project.is_some_and(|project| self.is_callback(project)));
        signs.set(Sign::OneTime, one_time.is_some());
        signs.set(Sign::RunOnce, run_once.is_some());
        signs.set(Sign::OwnThread, project.is_none() && self.is_whole_thread());
        let past_checker = all.clone().find(|&index| !self.is(index, Owner::Sanitizer));
        signs.set(Sign::AllocatedThere, inner.is_some() && past_checker == inner);
        let prebuilt = |index: usize| {
            self.frames[index].symbol.module_name().is_some_and(|m| m.contains("++"))
        };
        signs.set(
            Sign::InSystemLibrary,
            between.clone().any(|index| self.is(index, Owner::System) && prebuilt(index)),
        );
        signs.set(
            Sign::NoSource,
            inner.is_some_and(|index| self.frames[index].symbol.file.is_none()),
        );

        let name = |index: usize| self.classes[index].name.clone();
        let mut values = Vec::from_iter(one_time.and_then(name).map(|name| ("one-time", name)));
        values.extend(project.and_then(name).map(|name| ("function", name)));
        if let Some(entry) = entry {
            values.extend(super::entry::read(&self.classes[entry], self.rules, &mut signs));
        }
        let answers = one_time.or(run_once).or(entry);
        let mut telling: Vec<_> = [first, answers, project].into_iter().flatten().collect();
        telling.sort_unstable();
        telling.dedup();
        let ends = |last: usize| {
            self.is(last, Owner::System) && first.is_some() || name(last).as_deref() == Some("main")
        };
        let truncated = !all.clone().next_back().is_some_and(ends);
        let (inner, outer) =
            (inner.and_then(|i| self.library(i)), answers.and_then(|i| self.library(i)));
        Reading { frames, signs, project, inner, outer, telling, values, truncated }
    }

    fn library(&self, index: usize) -> Option<Library<'r>> {
        let (symbol, class) = (&self.frames[index].symbol, &self.classes[index]);
        let mut shown = class.vendor(symbol)?;
        // A statically linked or symbolized frame names no library, but its neighbour may.
        let same =
            (0..self.frames.len()).filter(|&other| self.classes[other].library == class.library);
        let mut others =
            same.filter_map(|other| self.classes[other].vendor(&self.frames[other].symbol));
        shown.module = shown.module.or_else(|| others.find_map(|vendor| vendor.module));
        let distribution = &self.rules.entries.conventions.distribution;
        let packaged =
            symbol.module.as_deref().is_some_and(|m| is_versioned(m) || distribution.matches(m));
        Some(Library { known: class.known, shown, packaged })
    }

    /// Whether a library, other than a test framework, called the project's frame.
    fn is_callback(&self, project: usize) -> bool {
        let callers = &self.classes[project..];
        let caller = callers.iter().find(|class| class.owner == Owner::Vendor);
        caller.is_some_and(|class| class.known.is_none_or(|vendor| vendor.role() != Role::Harness))
    }

    /// The library whose code ran from the loader or under a once-guard, among the first frames.
    fn run_once(&self, end: usize) -> Option<usize> {
        let conventions = &self.rules.entries.conventions;
        let guard = (0..end).find(|&index| {
            let name = self.classes[index].name.as_deref();
            let module = self.frames[index].symbol.module.as_deref();
            let guards = name.is_some_and(|name| conventions.run_once.matches(name))
                || module.is_some_and(|module| conventions.loaders.match_module(module));
            let acts =
                |inner: usize| self.is(inner, Owner::Vendor) || self.is(inner, Owner::Unknown);
            guards && (0..index).any(acts)
        })?;
        // An unloaded library is a driver's if a runtime loaded it; else it may be a plug-in.
        let loads_drivers = |&index: &usize| {
            self.classes[index]
                .known
                .is_some_and(|v| matches!(v.role(), Role::Runtime | Role::Internal))
        };
        let is_vendor = |&index: &usize| self.is(index, Owner::Vendor);
        (0..guard).rfind(is_vendor).or_else(|| (guard..end).find(is_vendor).filter(loads_drivers))
    }

    /// Whether the stack reaches the start of a thread through a library's frames alone.
    fn is_whole_thread(&self) -> bool {
        let roots = self
            .classes
            .iter()
            .rev()
            .take_while(|class| matches!(class.owner, Owner::System | Owner::Sanitizer));
        let starts = &self.rules.entries.conventions.thread_starts;
        let named = roots
            .clone()
            .any(|class| class.name.as_deref().is_some_and(|name| starts.matches(name)));
        // Without glibc's symbols a thread ends in two bare frames; the main one has names.
        let bare = roots.clone().count() >= 2 && roots.clone().all(|class| class.name.is_none());
        // The fast unwinder can jump from one library frame to the root, over the project's.
        let depth = self.classes.iter().filter(|class| class.owner == Owner::Vendor).count();
        (named || bare)
            && depth >= 3
            && self.classes.iter().all(|class| class.owner != Owner::Unknown)
    }
}
