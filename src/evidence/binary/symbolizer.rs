//! Resolves bare frames, from binaries that can be trusted to be the ones that ran.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::file::Elf;
use super::locate::{Catalog, Miss};
use super::module::{Gap, Module};
use crate::evidence::environment::Environment;
use crate::model::{Problem, Symbol};
use crate::names::base_name;

/// Why frames are resolved, which decides what a binary without a build id is trusted for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Purpose {
    /// The log may come from any build, so only the folders that the user named are trusted.
    #[default]
    Triage,
    /// The binaries at the log's paths have just run.
    Run,
    /// `sanlog symbolize` trusts those paths too, reads debug files of any size, and explains
    /// every frame that stays bare.
    Symbolize,
}

/// Resolves bare frames. It opens each module once and can be shared between threads.
pub(crate) struct Symbolizer {
    catalog: Catalog,
    purpose: Purpose,
    /// By the path in the log. One path may have stood for several builds.
    modules: Mutex<BTreeMap<String, Versions>>,
}

/// By build id. Each has its own lock, so that opening one module does not hold up the others.
type Versions = BTreeMap<Option<String>, Arc<Mutex<Option<Version>>>>;

struct Version {
    module: Result<Module, Miss>,
    /// Why one of its frames stayed bare.
    gap: Option<Gap>,
    /// Whether some frame got a source line, and whether some frame is left without a function.
    has_lines: bool,
    has_nameless: bool,
}

impl Symbolizer {
    /// `folders` are searched for the binaries that frames name.
    pub(crate) fn new(folders: Vec<PathBuf>, environment: Environment, purpose: Purpose) -> Self {
        Self { catalog: Catalog::new(folders, environment), purpose, modules: Mutex::default() }
    }

    /// What `symbol` stands for, inlined calls first, or `None` if that would add nothing.
    pub(crate) fn resolve(&self, symbol: &Symbol) -> Option<Vec<Symbol>> {
        let (name, offset) = (symbol.module.as_ref()?, symbol.offset?.0);
        let may_trust = symbol.build_id.is_some()
            || self.purpose != Purpose::Triage
            || self.catalog.has_folders();
        if symbol.file.is_some() || !may_trust {
            return None;
        }
        let build_id = symbol.build_id.as_ref().map(|id| id.to_ascii_lowercase());
        let catalog = &self.catalog;
        let slot = Arc::clone(
            lock(&self.modules)
                .entry(name.clone())
                .or_default()
                .entry(build_id.clone())
                .or_default(),
        );
        let mut slot = lock(&slot);
        let build = slot.get_or_insert_with(|| {
            let binary = self.locate(name, build_id.as_deref());
            let module = binary
                .map(|binary| Module::open(binary, catalog, self.purpose == Purpose::Symbolize));
            Version { module, gap: None, has_lines: false, has_nameless: false }
        });
        let Ok(module) = &build.module else {
            build.has_nameless |= symbol.function.is_none();
            return None;
        };
        let (calls, gap) = module.calls(offset, catalog);

        // Without a build id, a printed function is the only check that this is the right binary.
        if let (None, Some(printed)) = (&build_id, &symbol.function) {
            let wanted = base_name(printed);
            let mut names = calls.iter().filter_map(|call| call.function.as_deref());
            if !names.any(|name| base_name(name) == wanted) && module.contradicts(offset, printed) {
                build.gap = Some(Gap::OtherFunction(printed.clone()));
                return None;
            }
        }
        build.has_lines |= calls.iter().any(|call| call.file.is_some());
        build.has_nameless |= calls.is_empty() && symbol.function.is_none();
        // Any other reason says more than that the debug information has a hole.
        if matches!(build.gap, None | Some(Gap::NotCovered)) {
            build.gap = gap.or(build.gap.take());
        }
        improve(symbol, calls)
    }

    /// Why frames of `module` stayed bare, if a triage should say so: a binary that is simply
    /// not on this machine is no news.
    pub(crate) fn problem(&self, module: &str) -> Option<Problem> {
        let builds: Vec<_> = lock(&self.modules).get(module)?.values().cloned().collect();
        let message = builds.iter().find_map(|slot| self.explain(module, lock(slot).as_ref()?))?;
        Some(Problem::note(module, message))
    }

    /// The problem of each module that has one.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let modules: Vec<_> = lock(&self.modules).keys().cloned().collect();
        modules.iter().filter_map(|module| self.problem(module)).collect()
    }

    fn explain(&self, module: &str, build: &Version) -> Option<String> {
        let routine = match (&build.module, &build.gap) {
            (Err(_), _) if !build.has_nameless => true,
            // Another machine has other system libraries.
            (Err(Miss::OtherBuild { .. }), _) => super::file::is_system(Path::new(module)),
            (Err(Miss::Absent), _) | (_, Some(Gap::NoDebugInfo | Gap::NotCovered)) => true,
            _ => false,
        };
        match (&build.module, &build.gap) {
            _ if routine && self.purpose != Purpose::Symbolize => None,
            // Every program has code with a name and no lines, such as `_start`.
            (_, Some(Gap::NotCovered)) if build.has_lines && !build.has_nameless => None,
            (Err(miss), _) => Some(format!("frames stay bare: {miss}")),
            (_, Some(gap @ Gap::MissingPart(_))) => Some(format!("frames lack detail: {gap}")),
            (_, gap) => gap.as_ref().map(|gap| format!("frames have no source lines: {gap}")),
        }
    }

    /// The binary that `frame` names, if it is surely the one that ran.
    pub(crate) fn binary_of(&self, frame: &Symbol) -> Option<Elf> {
        let build_id = frame.build_id.as_ref().map(|id| id.to_ascii_lowercase());
        self.locate(frame.module.as_ref()?, build_id.as_deref()).ok().filter(|it| it.has_code)
    }

    /// The files below the folders that the user named.
    pub(crate) fn given_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.catalog.files()
    }

    fn locate(&self, module: &str, build_id: Option<&str>) -> Result<Elf, Miss> {
        let catalog = &self.catalog;
        match (build_id, self.purpose) {
            (Some(id), _) => catalog.by_build_id(module, id),
            (None, Purpose::Triage) => catalog.by_name(module),
            (None, Purpose::Run) => catalog.as_logged(module).or_else(|_| catalog.by_name(module)),
            // A folder that the user names wins over whatever now lies at the logged path.
            (None, Purpose::Symbolize) => match catalog.by_name(module) {
                Err(Miss::Absent) => catalog.as_logged(module),
                found => found,
            },
        }
    }
}

/// `calls` with all that the log printed, if they say more than it did.
fn improve(printed: &Symbol, mut calls: Vec<Symbol>) -> Option<Vec<Symbol>> {
    let has_source = calls.iter().any(|call| call.file.is_some());
    if printed.function.is_some() && !has_source {
        return None;
    }
    let outermost = calls.last_mut()?;
    outermost.function = outermost.function.take().or_else(|| printed.function.clone());
    let place = |call: Symbol| Symbol {
        module: printed.module.clone(),
        offset: printed.offset,
        build_id: printed.build_id.clone(),
        ..call
    };
    Some(calls.into_iter().map(place).collect())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
