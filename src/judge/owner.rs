//! Decides whose code one frame is.

use std::sync::Arc;

use super::project::Project;
use crate::knowledge::{Match, Role, Vendor, Vendors};
use crate::model::{self, Owner, Symbol};
use crate::names::{
    file_name, is_absolute, is_library, is_versioned, library_stem, normal_path, qualified_name,
};

/// What is known of a frame by itself.
#[derive(Clone)]
pub(super) struct FrameOwner<'r> {
    pub(super) owner: Owner,
    /// The entry that knows the frame best.
    pub(super) known: Option<&'r Vendor>,
    /// All entries that know it, such as Intel MPI's and MPICH's for `libmpi.so.12`.
    entries: Vec<&'r Vendor>,
    /// The library's name, for a vendor's frame.
    pub(super) library: Option<Arc<str>>,
    /// The function's qualified name.
    pub(super) name: Option<String>,
    /// True for a frame that is the project's only because nothing says otherwise.
    pub(super) presumed: bool,
    /// True for a library's one-time set-up.
    pub(super) one_time: bool,
}

impl<'r> FrameOwner<'r> {
    pub(super) fn of(symbol: &Symbol, vendors: Vendors<'r>, project: &Project<'r>) -> Self {
        let name = symbol.function.as_deref().map(qualified_name);
        let file = symbol.file.as_deref().map(normal_path);
        let module = symbol.module.as_deref().map(normal_path);
        let frame =
            Parts { name: name.as_deref(), file: file.as_deref(), module: module.as_deref() };
        let matches = frame.matches(vendors, project);
        let known = frame.best(&matches, project);
        let (owner, library) = match known.map(|vendor| (vendor.role(), vendor)) {
            Some((Role::Sanitizer, _)) => (Owner::Sanitizer, None),
            Some((Role::System, _)) => (Owner::System, None),
            Some((Role::Project, _)) => (Owner::Project, None),
            Some((_, vendor)) => (Owner::Vendor, Some(vendor.name().into())),
            None if project.conventions.has_system_architecture(symbol) => {
                (Owner::Vendor, frame.module.map(|module| library_stem(module).into()))
            }
            None => frame.by_place(project),
        };
        let claimed = known.is_some() || frame.name == Some("main") || frame.is_claimed(project);
        let presumed = owner == Owner::Project && !claimed;
        let entries = matches.all().filter(|_| known.is_some()).map(|(_, it)| it).collect();
        let this = Self { owner, known, entries, library, name, presumed, one_time: false };
        Self { one_time: this.is_one_time(vendors), ..this }
    }

    /// The entries whose `one-time` and `handles` hold for this frame. A name alone never picks
    /// one: another library's `g_foo_new` is not GLib's.
    fn knowledge(&self, vendors: Vendors<'r>) -> impl Iterator<Item = &'r Vendor> {
        self.known.into_iter().chain(self.entries.iter().copied()).chain(vendors.shared_apis())
    }

    fn is_one_time(&self, vendors: Vendors<'r>) -> bool {
        let sets_up =
            |it: &Vendor| self.name.as_ref().is_some_and(|name| it.one_time.matches(name));
        match self.owner {
            Owner::Vendor => self.knowledge(vendors).any(sets_up),
            Owner::System => self.known.is_some_and(sets_up),
            _ => false,
        }
    }

    /// The call that releases what this frame's function returns, if it returns a handle.
    pub(super) fn release(&self, vendors: Vendors<'r>) -> Option<String> {
        let name = self.name.as_deref()?;
        self.knowledge(vendors).find_map(|vendor| vendor.release_for(name))
    }

    /// Whether the entry of `other`, which is no shared API, knows this frame too and was passed over.
    pub(super) fn may_also_be(&self, other: &Self) -> bool {
        let Some((own, theirs)) = self.known.zip(other.known) else { return false };
        [self.owner, other.owner] == [Owner::Vendor; 2]
            && !own.shared_api
            && !theirs.shared_api
            && own.id != theirs.id
            && self.entries.iter().any(|entry| entry.id == theirs.id)
    }

    /// Makes it a frame of the same library as `other`.
    pub(super) fn join(&mut self, other: &Self) {
        (self.owner, self.known) = (Owner::Vendor, other.known);
        self.entries.clone_from(&other.entries);
        self.library.clone_from(&other.library);
    }

    /// The library as a finding shows it.
    pub(super) fn vendor(&self, symbol: &Symbol) -> Option<model::Vendor> {
        let name = self.library.as_deref().or(self.known.map(Vendor::name))?.to_owned();
        let mut paths = symbol.module.iter().chain(&symbol.file);
        let version = self.known.and_then(|known| paths.find_map(|path| known.version_in(path)));
        let is_own = |module: &&str| {
            is_library(module)
                || symbol.architecture.is_some() && symbol.file.is_none() && self.known.is_none()
                || self.known.is_some_and(|k| k.modules.match_module(module))
        };
        let module =
            symbol.module.as_deref().filter(is_own).map(|module| file_name(module).to_owned());
        Some(model::Vendor { name, module, version: version.map(str::to_owned), package: None })
    }
}

/// The entries that match each part of a frame, in the order of the rule files.
struct Matches<'r> {
    by_name: Vec<Match<'r>>,
    by_file: Vec<Match<'r>>,
    by_module: Vec<Match<'r>>,
}

impl<'r> Matches<'r> {
    fn all(&self) -> impl Iterator<Item = Match<'r>> {
        self.by_file.iter().chain(&self.by_module).chain(&self.by_name).copied()
    }
}

/// The earliest of `matches` that has one of `roles`.
fn first_of<'r>(matches: impl Iterator<Item = Match<'r>>, roles: &[Role]) -> Option<&'r Vendor> {
    let fitting = matches.filter(|(_, vendor)| roles.contains(&vendor.role()));
    fitting.min_by_key(|&(position, _)| position).map(|(_, vendor)| vendor)
}

/// A frame's qualified name and normal paths.
#[derive(Clone, Copy)]
struct Parts<'a> {
    name: Option<&'a str>,
    file: Option<&'a str>,
    module: Option<&'a str>,
}

impl Parts<'_> {
    fn matches<'r>(self, vendors: Vendors<'r>, project: &Project<'r>) -> Matches<'r> {
        let by_file = self.file.map(|file| project.entries_for(file, vendors)).unwrap_or_default();
        let by_module = self
            .module
            .map(|module| project.entries_for_module(module, vendors))
            .unwrap_or_default();
        let mut by_name = self.name.map(|name| vendors.by_function(name)).unwrap_or_default();
        if self.library().is_some() {
            let is_home = |position| by_module.iter().any(|&(other, _)| other == position);
            by_name.retain(|&(position, vendor)| vendor.lives_anywhere() || is_home(position));
        }
        Matches { by_name, by_file, by_module }
    }

    fn best<'r>(self, matches: &Matches<'r>, project: &Project<'_>) -> Option<&'r Vendor> {
        const STANDARD: [Role; 2] = [Role::System, Role::Harness];
        let Matches { by_name, by_file, by_module } = matches;
        // clang links its runtime into the program, and a toolchain may lie inside the project.
        let certain = first_of(matches.all(), &[Role::Project, Role::Sanitizer])
            .or_else(|| first_of(by_file.iter().copied(), &STANDARD));
        if certain.is_some() || self.has_own_file(project) {
            return certain;
        }
        let given = self.module.is_some_and(|module| project.is_given(module));
        let by_path = by_file.first().or(by_module.first().filter(|_| !given));
        let installed = self.is_installed(project);
        // In the project's own shared library, a vendor's name is more likely a look-alike.
        let in_own_library = self.file.is_none() && self.library().is_some() && !installed;
        (by_path.map(|&(_, vendor)| vendor))
            .or_else(|| first_of(by_name.iter().copied(), &STANDARD).filter(|_| !installed))
            .or_else(|| by_name.first().map(|&(_, vendor)| vendor).filter(|_| !in_own_library))
    }

    fn is_claimed(self, project: &Project<'_>) -> bool {
        self.file.or(self.module).is_some_and(|path| project.claims(path))
    }

    fn library(&self) -> Option<&str> {
        self.module.filter(|module| is_library(module))
    }

    /// Whether the module is a library that lies apart from the project.
    fn is_installed(self, project: &Project<'_>) -> bool {
        // ThreadSanitizer and macOS print no folder. `libacme.so.2` without source lines is then
        // taken as installed, since a project's own build seldom has a version and no lines.
        let by_name =
            |module: &str| self.file.is_none() && !module.contains('/') && is_versioned(module);
        self.library().is_some_and(|module| project.disowns(module) || by_name(module))
    }

    /// Whether the source file is the project's. A relative path such as `src/util.c` does not
    /// count in an installed library, whose debug information may have the same one.
    fn has_own_file(self, project: &Project<'_>) -> bool {
        self.file.is_some_and(|file| {
            project.claims(file) && (is_absolute(file) || !self.is_installed(project))
        })
    }

    /// The owner of a frame that no entry knows, and the library's name.
    fn by_place(self, project: &Project<'_>) -> (Owner, Option<Arc<str>>) {
        let foreign_file =
            self.file.filter(|file| self.name != Some("main") && project.disowns(file));
        let installed = self.is_installed(project) && !self.has_own_file(project);
        let name = match (self.library(), foreign_file) {
            // A header's code lies in whichever library includes it.
            (Some(module), _)
                if installed || foreign_file.is_some_and(|it| !it.contains("/include/")) =>
            {
                library_stem(module)
            }
            (_, Some(file)) => project.third_party_name(file).unwrap_or(file_name(file)),
            _ if self.name.or(self.file).or(self.module).is_none() => {
                return (Owner::Unknown, None);
            }
            _ => return (Owner::Project, None),
        };
        (Owner::Vendor, Some(name.into()))
    }
}
