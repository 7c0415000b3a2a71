//! The processes that a command started: what each ran, under which options, and for which test.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::lineage::Place;
use super::settings::Settings;
use crate::evidence::Environment;
use crate::evidence::binary::{Checks, file};
use crate::evidence::options::Variables;
use crate::knowledge::RUNTIMES;
use crate::model::Tool;

#[derive(Default)]
pub(super) struct Census {
    /// In their order. A process that runs another program in its place starts again.
    pub(super) starts: Vec<Start>,
    pub(super) binaries: Vec<Binary>,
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

/// What a process did, as far as that could be seen only while it waited.
pub(super) enum Visit {
    Start(Box<Arrival>),
    /// It will start once more, and counts then.
    Restart(Opened),
    Load {
        start: usize,
        library: Opened,
    },
}

impl Visit {
    /// Whether it brings a file, which must be read before a test can change it.
    pub(super) fn is_urgent(&self) -> bool {
        match self {
            Self::Start(arrival) => matches!(arrival.program, Opened::New(..)),
            Self::Restart(file) | Self::Load { library: file, .. } => {
                matches!(file, Opened::New(..))
            }
        }
    }
}

pub(super) struct Arrival {
    pub(super) own_pid: u32,
    pub(super) program: Opened,
    pub(super) preloaded: BTreeSet<Tool>,
    pub(super) place: Place,
    /// Where nothing reads its standard error, the runtimes that can be told to write elsewhere.
    pub(super) routed: Option<BTreeSet<Tool>>,
    /// The user's options, and those with a runner's defaults where it has any.
    pub(super) variables: Arc<Variables>,
    pub(super) with_defaults: Option<Variables>,
    pub(super) environment: Environment,
}

/// Numbers the binaries. Each is opened once, since a test may remove it before it is read.
#[derive(Default)]
pub(super) struct Files(HashMap<(PathBuf, Option<SystemTime>), usize>);

pub(super) enum Opened {
    Known(usize),
    New(usize, PathBuf, Option<File>),
}

impl Opened {
    pub(super) fn number(&self) -> usize {
        let (Self::Known(number) | Self::New(number, ..)) = self;
        *number
    }
}

impl Files {
    /// The binary at `path`, which is read from `source`.
    pub(super) fn open(&mut self, path: PathBuf, source: &Path) -> Opened {
        let next = self.0.len();
        match self.0.entry((path, source.metadata().and_then(|file| file.modified()).ok())) {
            Entry::Occupied(known) => Opened::Known(*known.get()),
            Entry::Vacant(new) => {
                Opened::New(next, new.insert_entry(next).key().0.clone(), file::open(source).ok())
            }
        }
    }
}

impl Census {
    pub(super) fn note(&mut self, visit: Visit) {
        match visit {
            Visit::Start(arrival) => self.add_start(*arrival),
            Visit::Restart(program) => drop(self.inspect(program)),
            Visit::Load { start, library } => {
                let library = self.inspect(library);
                let checks = self.binaries[library].checks.as_ref();
                let is_instrumented = checks.is_some_and(|it| !it.compiled.is_empty());
                self.starts[start].libraries.extend(is_instrumented.then_some(library));
            }
        }
    }

    /// Counts a program that a runner or the command names, unless it was seen to start. One that
    /// is linked statically has no loader to announce it.
    pub(super) fn add_named(&mut self, programs: BTreeSet<PathBuf>, environment: &Environment) {
        let seen: BTreeSet<_> = self.binaries.iter().map(|binary| binary.path.clone()).collect();
        let unseen = programs.iter().filter(|path| !seen.contains(*path));
        let unseen: BTreeSet<_> = unseen.flat_map(|path| path.canonicalize()).collect();
        for path in unseen.difference(&seen) {
            let program = self.add_binary(path.clone(), file::open(path).ok());
            if self.binaries[program].checks.is_some() {
                self.add_start(Arrival {
                    own_pid: 0,
                    program: Opened::Known(program),
                    preloaded: BTreeSet::new(),
                    place: Place::default(),
                    routed: None,
                    variables: Variables(Default::default()).into(),
                    with_defaults: Some(Variables::of(environment)),
                    environment: environment.clone(),
                });
            }
        }
    }

    fn add_start(&mut self, arrival: Arrival) {
        let Arrival { own_pid, place, variables, environment, .. } = arrival;
        let program = self.inspect(arrival.program);
        let linked = self.binaries[program].checks.iter().flat_map(|it| it.runtimes.clone());
        let runtimes: BTreeSet<_> = linked.chain(arrival.preloaded).collect();
        let is_unheard = arrival.routed.is_some_and(|routed| routed.is_disjoint(&runtimes))
            && !runtimes.is_empty()
            && variables.log_paths().next().is_none();
        let all = arrival.with_defaults.as_ref().unwrap_or(&variables);
        let settings = Settings::of(all, variables.log_paths(), &runtimes, &environment, own_pid);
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

    /// The position of a binary.
    fn inspect(&mut self, opened: Opened) -> usize {
        match opened {
            Opened::Known(position) => position,
            Opened::New(_, path, file) => self.add_binary(path, file),
        }
    }

    fn add_binary(&mut self, path: PathBuf, file: Option<File>) -> usize {
        let checks = file.and_then(|file| Checks::read(&file::map_open(&file).ok()?).ok());
        self.binaries.push(Binary { path, checks });
        self.binaries.len() - 1
    }
}

/// The sanitizers whose runtime `LD_PRELOAD` names.
pub(super) fn preloaded(environment: &Environment) -> BTreeSet<Tool> {
    let list = environment.text("LD_PRELOAD").unwrap_or_default();
    let runtimes = list.split([':', ' ']).filter_map(|path| RUNTIMES.owner_of_library(path));
    runtimes.flat_map(|sanitizer| sanitizer.tools()).collect()
}
