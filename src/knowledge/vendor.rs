//! What is known of a library: how its frames look, and who frees what it allocates.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Globs, Proven, Text};
use crate::model::words;

/// A family of libraries from one source.
///
/// All patterns match a whole name; `*` stands for any text, `?` for one character and `[A-Z]`
/// for one of a set. A function is matched by its qualified name, without return type, template
/// arguments or parameters. A module is matched by its file name, or by its whole path if the
/// pattern has a slash. A file is matched by any tail of its path that starts at a folder.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Vendor {
    /// Names it in rules and for `sanlog explain`. An entry with a known id extends that vendor.
    pub(crate) id: String,
    /// The name that findings show. By default it is the id.
    name: Option<Text>,
    /// How programs use it. By default it is a `library`.
    role: Option<Role>,
    /// True for an API that other libraries implement or link in, such as MPI, OpenCL or EGL. Its
    /// `functions`, `one-time` and `handles` then hold in any library, and else only in its own.
    #[serde(default)]
    pub(crate) shared_api: bool,
    /// Its executables and shared libraries.
    #[serde(default)]
    pub(crate) modules: Globs,
    /// Its source files, as its debug information spells them.
    #[serde(default)]
    pub(crate) files: Globs,
    /// Names that only it would give a function. They identify a frame that shows no library.
    #[serde(default)]
    pub(crate) functions: Globs,
    /// Functions that set it up once and hand nothing back. A leak below one is the vendor's.
    #[serde(default)]
    pub(crate) one_time: Globs,
    /// Functions whose result the program must release. The first entry that matches is used.
    #[serde(default)]
    pub(crate) handles: Vec<Handle>,
    /// Leaks whose owner `sanlog run --prove` has shown.
    #[serde(default)]
    pub(crate) proven: Vec<Proven>,
    /// The text that stands just before its version in a module's path, such as `rocm-`.
    pub(crate) version_after: Option<Text>,
    /// What is known of particular versions.
    #[serde(default)]
    pub(crate) versions: Vec<Version>,
    /// Advice to show with its leaks, such as the call that frees its caches.
    pub(crate) advice: Option<Text>,
    /// Where to report its bugs.
    pub(crate) tracker: Option<Text>,
    /// Where these facts come from.
    pub(crate) source: Option<Text>,
    /// What its names were checked against, such as a package and its version.
    pub(crate) checked: Option<Text>,
}

impl Vendor {
    pub(crate) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }

    pub(crate) fn role(&self) -> Role {
        self.role.unwrap_or_default()
    }

    /// Whether its `functions` name it even inside a library that its `modules` do not match: it is
    /// a shared API, has no library of its own, or is compiled into whatever uses it.
    pub(crate) fn lives_anywhere(&self) -> bool {
        self.shared_api
            || self.modules.is_empty()
            || !matches!(self.role(), Role::Library | Role::Runtime | Role::Internal)
    }

    /// The call that releases what `function` returns, if it is known to return a handle.
    pub(crate) fn release_for(&self, function: &str) -> Option<String> {
        self.handles
            .iter()
            .find_map(|handle| Some(handle.release.replace('*', &handle.create.capture(function)?)))
    }

    /// The version that `path` shows.
    pub(crate) fn version_in<'p>(&self, path: &'p str) -> Option<&'p str> {
        let marker = self.version_after.as_deref()?;
        path.match_indices(marker).find_map(|(at, _)| {
            let rest = &path[at + marker.len()..];
            let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
            Some(rest[..end].trim_matches('.')).filter(|version| !version.is_empty())
        })
    }

    /// Adds the lists of `more`, and takes whatever else it sets.
    pub(super) fn extend(&mut self, more: Self) {
        self.shared_api |= more.shared_api;
        self.modules.extend(more.modules);
        self.files.extend(more.files);
        self.functions.extend(more.functions);
        self.one_time.extend(more.one_time);
        self.proven.extend(more.proven);
        self.handles.splice(..0, more.handles);
        self.versions.splice(..0, more.versions);
        self.role = more.role.or(self.role);
        for (text, new) in [
            (&mut self.name, more.name),
            (&mut self.version_after, more.version_after),
            (&mut self.advice, more.advice),
            (&mut self.tracker, more.tracker),
            (&mut self.source, more.source),
            (&mut self.checked, more.checked),
        ] {
            *text = new.or(text.take());
        }
    }
}

words! {
    /// How programs use a library, which decides what an unexplained leak in it means.
    #[derive(Default)]
    pub(crate) enum Role {
        /// It makes objects for its caller, so that a leak in it is usually the caller's.
        #[default]
        Library,
        /// A driver or runtime: it hands out handles, but also keeps much for itself.
        Runtime,
        /// A layer that programs seldom call. Its leaks are its own even when the stack is cut.
        Internal,
        /// A test framework, which calls the project more than the project calls it.
        Harness,
        /// The project's own code, wherever it is installed.
        Project,
        /// A standard library or loader: it acts for its caller and is never a location.
        System,
        /// A checker's own runtime.
        Sanitizer,
    }
}

/// A pair of calls that make and release an object.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Handle {
    /// The functions that make it.
    pub(crate) create: Globs,
    /// The call that releases it. A `*` stands for what the last `*` of `create` matched.
    pub(crate) release: String,
}

/// A fact about some versions of a library.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Version {
    /// The versions.
    pub(crate) version: Globs,
    /// The fact, as a sentence.
    pub(crate) note: String,
}
