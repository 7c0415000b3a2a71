//! Opens ASan's shadow gap for programs that load CUDA, whose driver maps memory there.
//!
//! With the gap protected, every CUDA call fails as out of memory, and nothing is reported.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::census::{Opened, preloaded};
use super::runner::shorten;
use crate::evidence::Environment;
use crate::evidence::binary::{Links, Loader, Outline, file};
use crate::evidence::options::Variables;
use crate::knowledge::{RUNTIMES, is_among};
use crate::model::{Problem, Tool};
use crate::names::file_name;

const OPTION: &str = "protect_shadow_gap";
/// The option that opens the gap.
pub(super) const OPEN: &str = "protect_shadow_gap=0";

#[derive(Default)]
pub(super) struct ShadowGap {
    /// By the program's number.
    programs: HashMap<usize, Outline>,
    /// Whether CUDA is among the libraries of a program in this folder, under this library path.
    /// The programs of a suite mostly share the answer.
    libraries: HashMap<(PathBuf, Links, Option<String>), bool>,
    /// The programs that run with the gap protected, by their start.
    protected: HashMap<usize, PathBuf>,
    opened: BTreeSet<PathBuf>,
    too_late: BTreeSet<PathBuf>,
}

impl ShadowGap {
    /// Whether to open it for the process whose start has this number.
    pub(super) fn opens(
        &mut self,
        start: usize,
        (path, program): (&Path, &Opened),
        environment: &Environment,
        variables: &Variables,
    ) -> bool {
        if let Opened::New(number, _, Some(file)) = program {
            let read = |bytes: &[u8]| Outline::read(bytes, &RUNTIMES.cuda, OPTION);
            self.programs
                .extend(file::map_open(file).and_then(|it| read(&it)).map(|it| (*number, it)));
        }
        let Some(outline) = self.programs.get(&program.number()) else { return false };
        let has_asan = outline.has_asan || preloaded(environment).contains(&Tool::Asan);
        if !has_asan || outline.sets_option || variables.get("ASAN_OPTIONS", OPTION).is_some() {
            return false;
        }
        let folder = path.parent().unwrap_or(path).to_owned();
        let key = (folder, outline.links.clone(), environment.text("LD_LIBRARY_PATH"));
        let loads_cuda = outline.uses_gpu
            || *self.libraries.entry(key).or_insert_with(|| {
                let mut loader = Loader::new(environment, &[]);
                let process = loader.read(path).map(|program| loader.load(program));
                process.is_ok_and(|it| it.files().any(|file| file.uses(&RUNTIMES.cuda)))
            });
        if loads_cuda {
            self.opened.insert(path.to_owned());
        } else {
            self.protected.insert(start, path.to_owned());
        }
        loads_cuda
    }

    /// Notes that a process loads `library` while it runs, as an interpreter does.
    pub(super) fn load(&mut self, start: usize, library: &Path) {
        if is_among(file_name(&library.to_string_lossy()), &RUNTIMES.cuda.libraries) {
            self.too_late.extend(self.protected.get(&start).cloned());
        }
    }

    /// What was done, and what could not be.
    pub(super) fn notes(&self) -> impl Iterator<Item = Problem> {
        let note = |programs: &BTreeSet<PathBuf>, message: String| {
            let first = shorten(programs.first()?).display().to_string();
            let name = match programs.len() {
                1 => first,
                count => format!("{first} and {} more", count - 1),
            };
            Some(Problem::note(name, message))
        };
        let why = "CUDA calls fail as out of memory under ASan";
        let opened = note(&self.opened, format!("sanlog set {OPEN}, without which {why}"));
        let advice = format!("it loaded CUDA after it started. Set ASAN_OPTIONS={OPEN}, or {why}");
        opened.into_iter().chain(note(&self.too_late, advice))
    }
}
