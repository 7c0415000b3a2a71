//! Works out where the project lay on the machine that wrote the log.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::origins::Origins;
use crate::evidence::Evidence;
use crate::knowledge::{Conventions, Match, Role, Rules, Vendors, is_match};
use crate::model::Symbol;
use crate::names::{below, is_absolute, is_library, normal_path};
use crate::syntax::Source;

/// The most roots taken from one log. A project's test programs share a few.
const MAX_ROOTS: usize = 256;

/// The folders that hold the project's code.
pub(super) struct Project<'r> {
    pub(super) conventions: &'r Conventions,
    /// The root that the user gave, if the log has code under it.
    given: Option<String>,
    /// The roots around the programs and their `main` functions.
    roots: BTreeSet<String>,
    /// The absolute paths in the log that are neither in an `include` folder nor a known vendor's.
    sources: BTreeSet<String>,
    origins: Origins,
    /// The answers so far. A file or a module has many frames.
    by_file: RefCell<HashMap<String, Vec<Match<'r>>>>,
    by_module: RefCell<HashMap<String, Vec<Match<'r>>>>,
    disowned: RefCell<HashMap<String, bool>>,
}

impl<'r> Project<'r> {
    pub(super) fn infer<'s>(
        rules: &'r Rules,
        given: &[String],
        origins: Origins,
        symbols: impl Iterator<Item = &'s Symbol>,
    ) -> Self {
        let conventions = &rules.entries.conventions;
        let (given_root, roots, sources, by_file, by_module, disowned) = Default::default();
        let mut project = Self {
            conventions,
            given: given_root,
            roots,
            sources,
            origins,
            by_file,
            by_module,
            disowned,
        };
        let (mut anchors, mut sources) = (BTreeSet::new(), BTreeSet::new());
        for symbol in symbols {
            let mut paths = symbol.file.iter().chain(&symbol.module);
            if project.given.is_none() && !given.is_empty() {
                let holds = |path: &String| {
                    let path = normal_path(path);
                    given.iter().find(|root| below(root, &path).is_some()).cloned()
                };
                project.given = paths.find_map(holds);
            }
            sources.extend(
                symbol.file.as_deref().filter(|it| is_absolute(it) && !it.contains("/include/")),
            );
            let main =
                symbol.file.as_deref().filter(|_| symbol.function.as_deref() == Some("main"));
            anchors.extend(main.map(|file| (file, false)));
            anchors.extend(symbol.module.as_deref().filter(|m| !is_library(m)).map(|m| (m, true)));
        }
        let (vendors, sources) = (rules.vendors(), sources.into_iter().map(normal_path));
        project.sources =
            sources.filter(|path| project.entries_for(path, vendors).is_empty()).collect();
        for (anchor, is_module) in anchors {
            let path = normal_path(anchor);
            let known = if is_module {
                project.entries_for_module(&path, vendors)
            } else {
                project.entries_for(&path, vendors)
            };
            let foreign = known.iter().any(|(_, vendor)| vendor.role() != Role::Project);
            if !foreign && project.roots.len() < MAX_ROOTS {
                project.roots.extend(project.root_of(&path));
            }
        }
        project
    }

    /// The root that `path` implies: `/work/app` for `/work/app/build/tests/pool_test`.
    fn root_of(&self, path: &str) -> Option<String> {
        let (mut root, _) = path.rsplit_once('/')?;
        if !is_absolute(path) {
            // Of a relative path only the top folder is known: `../src` for `../src/io/main.c`.
            let name = root.split('/').position(|part| part != "..")?;
            return Some(root.split('/').take(name + 1).collect::<Vec<_>>().join("/"));
        }
        if self.conventions.distribution.matches(path) {
            return None;
        }
        let mut rest = root;
        while let Some((parent, folder)) = rest.rsplit_once('/').filter(|(p, _)| !self.is_shared(p))
        {
            if self.conventions.layout.matches(folder) {
                root = parent;
            }
            rest = parent;
        }
        Some(root.to_owned())
    }

    /// Whether `folder` holds many projects, as a home folder does.
    fn is_shared(&self, folder: &str) -> bool {
        let depth = folder.matches('/').count();
        depth == 0
            || self
                .conventions
                .shared
                .iter()
                .any(|glob| glob.matches('/').count() == depth && is_match(glob, folder))
    }

    /// `path` from the outermost root that holds it.
    pub(super) fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        let inferred = || {
            let mut folders = path.match_indices('/').map(|(at, _)| at).take(64);
            folders.find_map(|at| {
                let (root, rest) = (&path[..at], &path[at + 1..]);
                let holds = self.roots.contains(root)
                    && !(is_absolute(path) && self.is_shared(root) && rest.contains('/'));
                holds.then_some(if is_absolute(path) { rest } else { path })
            })
        };
        self.given.as_ref().and_then(|root| below(root, path)).or_else(inferred)
    }

    /// The normal path `file` from the project's root, and its copy in the checkout.
    pub(super) fn find<'f, 'e>(
        &self,
        file: &'f str,
        evidence: &'e mut dyn Evidence,
    ) -> (Option<&'f str>, Option<&'e Arc<Source>>) {
        let relative = self.relative(file).or((!is_absolute(file)).then_some(file));
        let relative = relative.map(|path| path.trim_start_matches("../"));
        (relative, evidence.source(file, relative))
    }

    /// Whether the normal `path` is surely the project's own.
    pub(super) fn claims(&self, path: &str) -> bool {
        match (self.origins.get(path), &self.given) {
            (Some(&is_own), _) => is_own || self.is_given(path),
            (_, Some(_)) if is_absolute(path) => self.is_given(path),
            _ => self.relative(path).is_some_and(|rest| self.is_own(rest)),
        }
    }

    /// Whether the user has said that `path` is the project's.
    pub(super) fn is_given(&self, path: &str) -> bool {
        let rest = self.given.as_ref().and_then(|root| below(root, path));
        rest.is_some_and(|rest| self.is_own(rest))
    }

    /// Whether a path below the root is not that of a dependency kept or installed there.
    fn is_own(&self, rest: &str) -> bool {
        let installed = is_library(rest) && self.conventions.installed.matches(format!("/{rest}"));
        !installed && !self.is_third_party(rest)
    }

    /// Whether the normal `path` is someone else's by where it lies.
    pub(super) fn disowns(&self, path: &str) -> bool {
        once(&self.disowned, path, || self.lies_apart(path))
    }

    /// The entries of `vendors` that know the source file with the normal `path`.
    pub(super) fn entries_for(&self, path: &str, vendors: Vendors<'r>) -> Vec<Match<'r>> {
        once(&self.by_file, path, || vendors.by_file(path))
    }

    pub(super) fn entries_for_module(&self, path: &str, vendors: Vendors<'r>) -> Vec<Match<'r>> {
        once(&self.by_module, path, || vendors.by_module(path))
    }

    fn lies_apart(&self, path: &str) -> bool {
        // A package manager may be building the project itself, as in `~/.conan/…/build/src/a.c`.
        // So a source file there is foreign only once the project is known to lie elsewhere.
        let is_product = is_library(path) || path.contains("/include/");
        let installed =
            (is_product || !self.roots.is_empty()) && self.conventions.installed.matches(path);
        !self.claims(path)
            && (self.given.is_some() && is_absolute(path)
                || self.origins.contains_key(path)
                || self.conventions.distribution.matches(path)
                || installed
                || self.is_foreign_header(path)
                || self.is_third_party(path))
    }

    /// Whether `path` is `PREFIX/include/NAME/...`, and the log's sources all lie outside that prefix.
    fn is_foreign_header(&self, path: &str) -> bool {
        let Some((prefix, rest)) = path.split_once("/include/") else { return false };
        let prefix = format!("{prefix}/");
        let next = self.sources.range(prefix.clone()..).next();
        // A build may copy the project's headers to a folder of its own.
        let is_built = prefix.split('/').any(|folder| self.conventions.layout.matches(folder));
        is_absolute(path)
            && rest.contains('/')
            && !is_built
            && !self.sources.is_empty()
            && next.is_none_or(|source| !source.starts_with(&prefix))
    }

    /// The name of the library whose folder `path` lies in, as in `third_party/NAME/x.c` or
    /// `include/NAME/x.h`.
    pub(super) fn third_party_name<'p>(&self, path: &'p str) -> Option<&'p str> {
        let mut parts = self.relative(path).unwrap_or(path).split('/');
        match parts.find(|folder| self.conventions.third_party.matches(folder)) {
            Some(_) => parts.next(),
            None => Some(path.split_once("/include/")?.1.split_once('/')?.0),
        }
    }

    fn is_third_party(&self, path: &str) -> bool {
        let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
        folders.split('/').any(|folder| self.conventions.third_party.matches(folder))
    }
}

/// The answer for `path`, which `ask` gives unless it is among `answers`.
fn once<T: Clone>(answers: &RefCell<HashMap<String, T>>, path: &str, ask: impl FnOnce() -> T) -> T {
    let known = answers.borrow().get(path).cloned();
    known.unwrap_or_else(|| answers.borrow_mut().entry(path.to_owned()).or_insert_with(ask).clone())
}
