//! The processes that a command started: what each ran, under which options, and for which test.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::lineage::{Lineage, Place};
use super::procfs;
use super::routing::{Route, Routing};
use super::settings::Settings;
use super::witness::{Answer, Call, Release};
use crate::evidence::Environment;
use crate::evidence::binary::{Checks, file};
use crate::evidence::options::Variables;
use crate::knowledge::{PROGRAMS, RUNTIMES};
use crate::model::Tool;
use crate::names::file_name;

pub(super) struct Census {
    /// In their order. A process that runs another program in its place starts again.
    pub(super) starts: Vec<Start>,
    pub(super) binaries: Vec<Binary>,
    pub(super) lineage: Lineage,
    /// The position in `binaries` of each path, as long as the file is the same.
    inspected: HashMap<(PathBuf, Option<SystemTime>), usize>,
}

/// A program or a library.
pub(super) struct Binary {
    pub(super) path: PathBuf,
    /// `None` for a file that is not ELF or cannot be read.
    pub(super) checks: Option<Checks>,
}

/// One start of a program.
pub(super) struct Start {
    /// The id that its reports have.
    pub(super) own_pid: u32,
    /// Positions in [`Census::binaries`].
    pub(super) program: usize,
    /// For an interpreter, the instrumented libraries that it loaded.
    pub(super) libraries: Vec<usize>,
    /// The sanitizers whose runtime is in the program, or is preloaded.
    pub(super) runtimes: BTreeSet<Tool>,
    pub(super) settings: Settings,
    pub(super) place: Place,
    /// True when it may print reports that nothing will show.
    pub(super) is_unheard: bool,
}

impl Census {
    pub(super) fn new(lineage: Lineage) -> Self {
        Self { starts: Vec::new(), binaries: Vec::new(), lineage, inspected: HashMap::new() }
    }

    /// Takes note of a process that waits, and releases it as early as possible.
    pub(super) fn hear(&mut self, call: Call, routing: &mut Routing<'_>, release: Release<'_>) {
        let Call { pid, own_pid, library } = call;
        if let Some(library) = library {
            return self
                .add_library(pid, &procfs::link(pid, "cwd").unwrap_or_default().join(library));
        }
        // Only root may look at the processes of another user.
        let Some(path) = procfs::link(pid, "exe") else { return };
        let (environment, stderr) = (procfs::environment(pid), procfs::link(pid, "fd/2"));
        let name = file_name(&path.to_string_lossy()).to_owned();
        let place = self.lineage.place(self.starts.len(), pid, &environment, stderr.as_deref());

        routing.withdraw(pid, own_pid);
        let expand = |path: &str| path.replace("%b", &name).replace("%p", &own_pid.to_string());
        let users = |path: &str| (!routing.owns(path)).then(|| expand(path));
        let variables = Variables::including(&environment, &users);
        let is_kept = self.lineage.keeps(place, stderr.as_deref());
        let route = if is_kept { Route::Stderr } else { Route::File(self.starts.len()) };
        let meson = self.lineage.meson_version(place);
        routing.instruct(pid, own_pid, route, &variables, meson);
        let preloaded = preloaded(&environment);
        let answer = if PROGRAMS.emulators.matches(&name) {
            Answer::Hide
        } else if PROGRAMS.interpreters.matches(&name) || !preloaded.is_empty() {
            Answer::Stay
        } else {
            Answer::Unload
        };
        let program = self.inspect(path, &procfs::path(pid, "exe"), || release(answer));

        let linked = self.binaries[program].checks.iter().flat_map(|it| it.runtimes.clone());
        let runtimes: BTreeSet<_> = linked.chain(preloaded).collect();
        let is_unheard =
            !(is_kept || runtimes.is_empty() || self.lineage.is_output(stderr.as_deref()))
                && variables.log_paths().next().is_none()
                && !routing.reaches(&variables, &runtimes);
        // Meson's defaults, which are in sanlog's own files, say whether it halts.
        let all = meson.map(|_| Variables::including(&environment, &|path| Some(expand(path))));
        let (all, log_paths) = (all.as_ref().unwrap_or(&variables), variables.log_paths());
        let settings = Settings::of(all, log_paths, &runtimes, &environment, own_pid);
        let libraries = Vec::new();
        self.starts.push(Start {
            own_pid,
            program,
            libraries,
            runtimes,
            settings,
            place,
            is_unheard,
        });
    }

    /// Counts a program that a runner or the command names, unless it was seen to start. One that
    /// is linked statically has no loader to announce it.
    pub(super) fn add_named(&mut self, programs: BTreeSet<PathBuf>, environment: &Environment) {
        let seen: BTreeSet<_> = self.binaries.iter().map(|binary| binary.path.clone()).collect();
        let variables = Variables::of(environment);
        for path in
            programs.iter().flat_map(|path| path.canonicalize()).filter(|it| !seen.contains(it))
        {
            let program = self.inspect(path.clone(), &path, || {});
            let Some(Checks { runtimes, .. }) = self.binaries[program].checks.clone() else {
                continue;
            };
            let settings = Settings::of(&variables, std::iter::empty(), &runtimes, environment, 0);
            let (libraries, place) = Default::default();
            self.starts.push(Start {
                own_pid: 0,
                program,
                libraries,
                runtimes,
                settings,
                place,
                is_unheard: false,
            });
        }
    }

    fn add_library(&mut self, pid: u32, path: &Path) {
        let Some(start) = self.lineage.start_of(pid).filter(|_| !file::is_system(path)) else {
            return;
        };
        let library = self.inspect(path.to_owned(), path, || {});
        if self.binaries[library].checks.as_ref().is_some_and(|it| !it.compiled.is_empty()) {
            self.starts[start].libraries.push(library);
        }
    }

    /// The position of the binary at `path`, which is read from `source`. After `opened`, the file
    /// may go.
    fn inspect(&mut self, path: PathBuf, source: &Path, opened: impl FnOnce()) -> usize {
        let key = (path, source.metadata().and_then(|file| file.modified()).ok());
        let bytes = (!self.inspected.contains_key(&key)).then(|| file::map(source).ok()).flatten();
        opened();
        *self.inspected.entry(key).or_insert_with_key(|(path, _)| {
            let checks = bytes.and_then(|bytes| Checks::read(&bytes).ok());
            self.binaries.push(Binary { path: path.clone(), checks });
            self.binaries.len() - 1
        })
    }
}

/// The sanitizers whose runtime `LD_PRELOAD` names.
pub(super) fn preloaded(environment: &Environment) -> BTreeSet<Tool> {
    let list = environment.text("LD_PRELOAD").unwrap_or_default();
    let runtimes = list.split([':', ' ']).filter_map(|path| RUNTIMES.owner_of_library(path));
    runtimes.flat_map(|sanitizer| sanitizer.tools()).collect()
}
