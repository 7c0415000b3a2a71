//! Decides whose code one frame is.

use std::sync::Arc;

use super::project::Project;
use crate::knowledge::{Role, Rules, Tails, Vendor};
use crate::model::{self, Owner, Symbol};
use crate::names::{
    file_name, is_absolute, is_library, is_versioned, library_stem, normal_path, qualified_name,
};

/// What is known of a frame by itself.
#[derive(Clone)]
pub(super) struct Class<'r> {
    pub(super) owner: Owner,
    /// The entry that knows the frame.
    pub(super) known: Option<&'r Vendor>,
    /// The library's name, for a vendor's frame.
    pub(super) library: Option<Arc<str>>,
    /// The function's qualified name.
    pub(super) name: Option<String>,
    /// True for a frame that is the project's only because nothing says otherwise.
    pub(super) presumed: bool,
    /// True for a library's one-time set-up.
    pub(super) one_time: bool,
}

impl<'r> Class<'r> {
    pub(super) fn of(symbol: &Symbol, rules: &'r Rules, project: &Project<'_>) -> Self {
        let name = symbol.function.as_deref().map(qualified_name);
        let file = symbol.file.as_deref().map(normal_path);
        let module = symbol.module.as_deref().map(normal_path);
        let frame =
            Parts { name: name.as_deref(), file: file.as_deref(), module: module.as_deref() };
        let known = frame.known(&rules.entries.vendors, project);
        let (owner, library) = match known.map(|vendor| (vendor.role(), vendor)) {
            Some((Role::Sanitizer, _)) => (Owner::Sanitizer, None),
            Some((Role::System, _)) => (Owner::System, None),
            Some((Role::Project, _)) => (Owner::Project, None),
            Some((_, vendor)) => (Owner::Vendor, Some(vendor.name().into())),
            None => frame.by_place(project),
        };
        // An API such as OpenCL or MPI is listed once for all its implementations.
        let sets_up =
            |vendor: &Vendor| frame.name.is_some_and(|name| vendor.one_time.matches(name));
        let one_time = match owner {
            Owner::Vendor => rules.entries.vendors.iter().any(sets_up),
            Owner::System => known.is_some_and(sets_up),
            _ => false,
        };
        let claimed = known.is_some() || frame.name == Some("main") || frame.is_claimed(project);
        Self {
            owner,
            known,
            library,
            name,
            presumed: owner == Owner::Project && !claimed,
            one_time,
        }
    }

    /// The library as a finding shows it.
    pub(super) fn vendor(&self, symbol: &Symbol) -> Option<model::Vendor> {
        let name = self.library.as_deref().or(self.known.map(Vendor::name))?.to_owned();
        let mut paths = symbol.module.iter().chain(&symbol.file);
        let version = self.known.and_then(|known| paths.find_map(|path| known.version_in(path)));
        let is_own = |module: &&str| {
            is_library(module) || self.known.is_some_and(|k| k.modules.match_module(module))
        };
        let module =
            symbol.module.as_deref().filter(is_own).map(|module| file_name(module).to_owned());
        Some(model::Vendor { name, module, version: version.map(str::to_owned) })
    }
}

/// A frame's qualified name and normal paths.
#[derive(Clone, Copy)]
struct Parts<'a> {
    name: Option<&'a str>,
    file: Option<&'a str>,
    module: Option<&'a str>,
}

impl Parts<'_> {
    fn is_claimed(self, project: &Project<'_>) -> bool {
        self.file.or(self.module).is_some_and(|path| project.claims(path))
    }

    fn known<'r>(self, vendors: &'r [Vendor], project: &Project<'_>) -> Option<&'r Vendor> {
        let tails = self.file.map(Tails::new);
        let by_name =
            |vendor: &&Vendor| self.name.is_some_and(|name| vendor.functions.matches(name));
        let by_file = |vendor: &&Vendor| tails.as_ref().is_some_and(|t| vendor.files.match_tail(t));
        let by_module =
            |vendor: &&Vendor| self.module.is_some_and(|m| vendor.modules.match_module(m));
        let with =
            |roles: &'static [Role]| vendors.iter().filter(move |v| roles.contains(&v.role()));

        // clang links its runtime into the program, and a toolchain may lie inside the project.
        let certain = with(&[Role::Project, Role::Sanitizer])
            .find(|v| by_name(v) || by_file(v) || by_module(v));
        let certain = certain.or_else(|| with(&[Role::System, Role::Harness]).find(by_file));
        if certain.is_some() || self.has_own_file(project) {
            return certain;
        }
        let given = self.module.is_some_and(|module| project.is_given(module));
        let by_path = vendors
            .iter()
            .find(by_file)
            .or_else(|| vendors.iter().find(by_module).filter(|_| !given));
        // In the project's own shared library, a vendor's name is more likely a look-alike.
        let in_own_library =
            self.file.is_none() && self.library().is_some() && !self.is_installed(project);
        let standard = || with(&[Role::System, Role::Harness]).find(by_name);
        by_path
            .or_else(|| standard().filter(|_| !self.is_installed(project)))
            .or_else(|| vendors.iter().find(by_name).filter(|_| !in_own_library))
    }

    fn library(&self) -> Option<&str> {
        self.module.filter(|module| is_library(module))
    }

    /// Whether the module is a library that lies apart from the project.
    fn is_installed(self, project: &Project<'_>) -> bool {
        // ThreadSanitizer and macOS print no folder; a project's own builds seldom lack source
        // lines and have a version at once.
        let by_name =
            |module: &str| self.file.is_none() && !module.contains('/') && is_versioned(module);
        self.library().is_some_and(|module| project.disowns(module) || by_name(module))
    }

    /// An installed library's debug information may well have `src/util.c` too.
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
            (Some(module), _) if installed || foreign_file.is_some() => library_stem(module),
            (_, Some(file)) => project.third_party_name(file).unwrap_or(file_name(file)),
            _ if self.name.or(self.file).or(self.module).is_none() => {
                return (Owner::Unknown, None);
            }
            _ => return (Owner::Project, None),
        };
        (Owner::Vendor, Some(name.into()))
    }
}
