//! Opens ASan's shadow gap for programs that load CUDA, whose driver maps memory there.
//!
//! With the gap protected, every CUDA call fails as out of memory, and nothing is reported.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::needs::{GAP_OPTION, Needs};
use super::runner::shorten;
use crate::evidence::options::Variables;
use crate::knowledge::{RUNTIMES, is_among};
use crate::model::Problem;
use crate::names::file_name;

const OPEN: &str = "protect_shadow_gap=0";

#[derive(Default)]
pub(super) struct ShadowGap {
    /// The programs that run with the gap protected, by their start.
    protected: HashMap<usize, PathBuf>,
    opened: BTreeSet<PathBuf>,
    too_late: BTreeSet<PathBuf>,
}

impl ShadowGap {
    /// The option to give the process whose start has this number.
    pub(super) fn option(
        &mut self,
        start: usize,
        program: &Path,
        needs: Needs,
        variables: &Variables,
    ) -> Option<&'static str> {
        if !needs.has_asan
            || needs.protects_gap
            || variables.get("ASAN_OPTIONS", GAP_OPTION).is_some()
        {
            return None;
        }
        if needs.uses_cuda {
            self.opened.insert(program.to_owned());
        } else {
            self.protected.insert(start, program.to_owned());
        }
        needs.uses_cuda.then_some(OPEN)
    }

    /// The option, if any process was given it.
    pub(super) fn given(&self) -> Option<&'static str> {
        (!self.opened.is_empty()).then_some(OPEN)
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
