//! What a program needs before it starts, for the libraries that it will load.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::census::Opened;
use crate::evidence::Environment;
use crate::evidence::binary::{Links, Loader, Outline, file};
use crate::knowledge::RUNTIMES;

pub(super) const GAP_OPTION: &str = "protect_shadow_gap";

#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub(super) has_asan: bool,
    pub(super) uses_cuda: bool,
    /// Whether options that are compiled into it protect the shadow gap.
    pub(super) protects_gap: bool,
    /// The bytes of thread-local storage that its libraries need in the static block.
    pub(super) static_tls: u64,
}

#[derive(Default)]
pub(super) struct Survey {
    /// By the program's number.
    programs: HashMap<usize, Outline>,
    /// By all that decides which libraries are loaded. The programs of a suite mostly share it.
    libraries: HashMap<(PathBuf, Links, [Option<String>; 2]), Needs>,
}

impl Survey {
    pub(super) fn needs(
        &mut self,
        path: &Path,
        program: &Opened,
        environment: &Environment,
    ) -> Needs {
        if let Opened::New(number, _, Some(file)) = program {
            let read = |bytes: &[u8]| Outline::read(bytes, &RUNTIMES.cuda, GAP_OPTION);
            self.programs
                .extend(file::map_open(file).and_then(|it| read(&it)).map(|it| (*number, it)));
        }
        let lists = ["LD_PRELOAD", "LD_LIBRARY_PATH"].map(|name| environment.text(name));
        let is_of_interest = lists[0].is_some() || !file::is_system(path);
        let Some(outline) = self.programs.get(&program.number()).filter(|_| is_of_interest) else {
            return Needs::default();
        };
        let key = (path.parent().unwrap_or(path).to_owned(), outline.links.clone(), lists);
        let libraries = *self.libraries.entry(key).or_insert_with(|| {
            let mut loader = Loader::new(environment, &[]);
            let process = loader.read(path).map(|program| loader.load(program));
            let files = || process.iter().flat_map(|it| it.files().skip(1));
            Needs {
                uses_cuda: files().any(|file| file.uses(&RUNTIMES.cuda)),
                static_tls: files().map(|file| file.static_tls).sum(),
                ..Needs::default()
            }
        });
        let uses_cuda = outline.uses_gpu || libraries.uses_cuda;
        Needs {
            has_asan: outline.has_asan,
            uses_cuda,
            protects_gap: outline.sets_option,
            ..libraries
        }
    }
}
