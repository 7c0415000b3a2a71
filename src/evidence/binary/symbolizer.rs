//! Resolves bare frames, from binaries that can be trusted to be the ones that ran.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::file::Elf;
use super::locate::{self, Catalog, Miss};
use super::module::{Gap, Module};
use crate::model::{Problem, Symbol};
use crate::names::base_name;

/// Resolves bare frames. It opens each module once and can be shared between threads.
#[derive(Default)]
pub(crate) struct Symbolizer {
    /// Folders to search for the binaries that frames name.
    pub(crate) folders: Vec<PathBuf>,
    /// Whether to trust a binary at the logged path when the log has no build id.
    pub(crate) trust_paths: bool,
    /// True when symbolizing is the whole job, not a step of a triage.
    on_request: bool,
    catalog: OnceLock<Catalog>,
    /// By the path in the log. One path may have stood for several builds.
    modules: Mutex<BTreeMap<String, Builds>>,
}

/// By build id. Each has its own lock, so that opening one module does not hold up the others.
type Builds = BTreeMap<Option<String>, Arc<Mutex<Option<Build>>>>;

struct Build {
    module: Result<Module, Miss>,
    /// Why one of its frames stayed bare.
    gap: Option<Gap>,
    /// Whether some frame got a source line, and whether some frame is left without a function.
    has_lines: bool,
    has_nameless: bool,
}

impl Symbolizer {
    /// One that trusts logged paths, reads debug files of any size and explains every bare frame.
    #[cfg(feature = "cli")]
    pub(crate) fn on_request(folders: Vec<PathBuf>) -> Self {
        Self { folders, trust_paths: true, on_request: true, ..Self::default() }
    }

    /// What `symbol` stands for, inlined calls first, or `None` if that would add nothing.
    pub(crate) fn resolve(&self, symbol: &Symbol) -> Option<Vec<Symbol>> {
        let (name, offset) = (symbol.module.as_ref()?, symbol.offset?.0);
        let may_trust = symbol.build_id.is_some() || self.trust_paths || !self.folders.is_empty();
        if symbol.file.is_some() || !may_trust {
            return None;
        }
        let build_id = symbol.build_id.as_ref().map(|id| id.to_ascii_lowercase());
        let catalog = self.catalog.get_or_init(|| Catalog::new(self.folders.clone()));
        let slot = Arc::clone(
            lock(&self.modules)
                .entry(name.clone())
                .or_default()
                .entry(build_id.clone())
                .or_default(),
        );
        let mut slot = lock(&slot);
        let build = slot.get_or_insert_with(|| {
            let binary = self.locate(catalog, name, build_id.as_deref());
            let module = binary.map(|binary| Module::open(binary, catalog, self.on_request));
            Build { module, gap: None, has_lines: false, has_nameless: false }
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
    #[cfg(feature = "cli")]
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let modules: Vec<_> = lock(&self.modules).keys().cloned().collect();
        modules.iter().filter_map(|module| self.problem(module)).collect()
    }

    fn explain(&self, module: &str, build: &Build) -> Option<String> {
        let routine = match (&build.module, &build.gap) {
            (Err(_), _) if !build.has_nameless => true,
            // Another machine has other system libraries.
            (Err(Miss::OtherBuild { .. }), _) => super::file::is_system(Path::new(module)),
            (Err(Miss::Absent), _) | (_, Some(Gap::NoDebugInfo | Gap::NotCovered)) => true,
            _ => false,
        };
        match (&build.module, &build.gap) {
            _ if routine && !self.on_request => None,
            // Every program has code with a name and no lines, such as `_start`.
            (_, Some(Gap::NotCovered)) if build.has_lines && !build.has_nameless => None,
            (Err(miss), _) => Some(format!("frames stay bare: {miss}")),
            (_, Some(gap @ Gap::MissingPart(_))) => Some(format!("frames lack detail: {gap}")),
            (_, gap) => gap.as_ref().map(|gap| format!("frames have no source lines: {gap}")),
        }
    }

    fn locate(&self, catalog: &Catalog, module: &str, build_id: Option<&str>) -> Result<Elf, Miss> {
        let logged = || locate::open(Path::new(module));
        match build_id {
            Some(id) => catalog.by_build_id(module, id),
            None if !self.trust_paths => catalog.by_name(module),
            // Whoever names a folder has the log's binaries there, whatever lies at the old path.
            None if self.on_request => match catalog.by_name(module) {
                Err(Miss::Absent) => logged(),
                found => found,
            },
            None => logged().or_else(|_| catalog.by_name(module)),
        }
    }
}

impl fmt::Debug for Symbolizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Symbolizer").field("folders", &self.folders).finish_non_exhaustive()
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
