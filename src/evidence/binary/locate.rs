//! Finds the binary that a log names, and the files that hold its debug information.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use object::Object;
use walkdir::WalkDir;

use super::file::{Elf, OpenError, path_from};
use crate::evidence::environment::Environment;
use crate::names::{file_name, normal_path};

/// Where the system keeps separate debug files.
const SYSTEM_DEBUG: &str = "/usr/lib/debug";

/// Why no binary can stand for a module. The message continues a sentence about the module.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Miss {
    #[error("it is not on this machine; name a folder that holds it with --binaries")]
    Absent,
    #[error("{} {}", .0.display(), .1)]
    Unusable(PathBuf, OpenError),
    #[error("{} is another build: its build id is {found}, the log's is {wanted}", .path.display())]
    OtherBuild { path: PathBuf, found: String, wanted: String },
    #[error(
        "the log has no build id to choose between {} and {}; give --binaries the right folder",
        .0.display(), .1.display()
    )]
    Ambiguous(PathBuf, PathBuf),
}

/// The files below the folders that the user named.
#[derive(Debug, Default)]
pub(crate) struct Catalog {
    folders: Vec<PathBuf>,
    environment: Environment,
    names: OnceLock<HashMap<OsString, Vec<PathBuf>>>,
    /// This opens every file, so it is built only when names do not lead to the right one.
    build_ids: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

impl Catalog {
    pub(crate) fn new(folders: Vec<PathBuf>, environment: Environment) -> Self {
        Self { folders, environment, ..Self::default() }
    }

    pub(crate) fn has_folders(&self) -> bool {
        !self.folders.is_empty()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.names().values().flatten()
    }

    /// The binary at the path that a log gives, on trust.
    pub(crate) fn as_logged(&self, module: &str) -> Result<Elf, Miss> {
        let path = Path::new(module);
        if self.environment.reaches(path) { open(path) } else { Err(Miss::Absent) }
    }

    /// The binary whose build id is `wanted`, or failing that its debug file.
    pub(crate) fn by_build_id(&self, module: &str, wanted: &str) -> Result<Elf, Miss> {
        let mut miss = Miss::Absent;
        let named = self.named(file_name(module).as_ref()).iter().map(|path| open(path));
        for opened in [self.as_logged(module)].into_iter().chain(named) {
            match opened {
                Ok(elf) if elf.build_id.as_deref() == Some(wanted) => return Ok(elf),
                Ok(Elf { path, build_id, .. }) => {
                    let found = build_id.unwrap_or_else(|| "missing".to_owned());
                    miss = Miss::OtherBuild { path, found, wanted: wanted.to_owned() };
                }
                Err(error) if matches!(miss, Miss::Absent) => miss = error,
                Err(_) => {}
            }
        }
        self.with_build_id(wanted).next().ok_or(miss)
    }

    /// The one binary below the folders that has the module's file name.
    pub(crate) fn by_name(&self, module: &str) -> Result<Elf, Miss> {
        let named = self.named(file_name(module).as_ref());
        let mut found: Vec<Elf> = named.iter().filter_map(|path| Elf::open(path).ok()).collect();
        let logged = PathBuf::from(normal_path(module));
        let same_place = |elf: &Elf| {
            let mut below = self.folders.iter().filter_map(|top| elf.path.strip_prefix(top).ok());
            below.any(|path| path.components().count() > 1 && logged.ends_with(path))
        };
        if found.iter().any(same_place) {
            found.retain(same_place);
        }
        let mut found = found.into_iter();
        let first = found.next().ok_or(Miss::Absent)?;
        let same_build = |other: &Elf| match (&first.build_id, &other.build_id) {
            (Some(one), Some(other)) => one == other,
            _ => first.bytes[..] == other.bytes[..],
        };
        match found.find(|other| !same_build(other)) {
            Some(other) => Err(Miss::Ambiguous(first.path, other.path)),
            None => Ok(first),
        }
    }

    /// The separate debug file of `binary`.
    pub(crate) fn debug_file(&self, binary: &Elf) -> Option<Elf> {
        self.linked(binary).or_else(|| {
            self.with_build_id(binary.build_id.as_ref()?).find(|elf| elf.dwarf_size > 0)
        })
    }

    /// The file into which dwz moved what `debug` shares with others.
    pub(crate) fn supplement(&self, debug: &Elf) -> Option<Elf> {
        let (path, id) = debug.object().ok()?.gnu_debugaltlink().ok()??;
        let id = super::file::hex(id);
        let linked = Elf::open(&debug.folder().join(path_from(path))).ok();
        linked
            .filter(|elf| elf.build_id.as_ref() == Some(&id))
            .or_else(|| self.with_build_id(&id).next())
    }

    /// The files below the folders that are called `name`.
    pub(crate) fn named(&self, name: &OsStr) -> &[PathBuf] {
        self.names().get(name).map_or(&[], Vec::as_slice)
    }

    /// The file that `.gnu_debuglink` names, in the places where GDB looks.
    fn linked(&self, binary: &Elf) -> Option<Elf> {
        let (name, checksum) = binary.object().ok()?.gnu_debuglink().ok()??;
        let (name, folder) = (path_from(name), binary.folder());
        let system = Path::new(SYSTEM_DEBUG).join(folder.strip_prefix("/").unwrap_or(&folder));
        let usual = [folder.join(&name), folder.join(".debug").join(&name), system.join(&name)];
        let paths = usual.iter().chain(self.named(name.as_os_str()));
        paths.filter_map(|path| Elf::open(path).ok()).filter(|elf| elf.dwarf_size > 0).find(|elf| {
            match &binary.build_id {
                Some(_) => elf.build_id == binary.build_id,
                None => crc32fast::hash(&elf.bytes) == checksum,
            }
        })
    }

    /// The files that have this build id, in the system's stores and then below the folders.
    fn with_build_id<'a>(&'a self, id: &'a str) -> impl Iterator<Item = Elf> + 'a {
        let listed = std::iter::once_with(move || self.build_ids().get(id)).flatten().flatten();
        let paths = stored(id, &self.environment).into_iter().chain(listed.cloned());
        paths
            .filter_map(|path| Elf::open(&path).ok())
            .filter(move |elf| elf.build_id.as_deref() == Some(id))
    }

    fn names(&self) -> &HashMap<OsString, Vec<PathBuf>> {
        self.names.get_or_init(|| {
            let mut names = HashMap::<_, Vec<_>>::new();
            let entries = self.folders.iter().flat_map(|top| WalkDir::new(top).sort_by_file_name());
            for entry in entries.flatten().filter(|entry| !entry.file_type().is_dir()) {
                names.entry(entry.file_name().to_owned()).or_default().push(entry.into_path());
            }
            names
        })
    }

    fn build_ids(&self) -> &HashMap<String, Vec<PathBuf>> {
        self.build_ids.get_or_init(|| {
            let mut paths: Vec<_> = self.names().values().flatten().collect();
            paths.sort();
            let mut ids = HashMap::<_, Vec<_>>::new();
            for path in paths {
                if let Ok(Elf { path, build_id: Some(id), .. }) = Elf::open(path) {
                    ids.entry(id).or_default().push(path);
                }
            }
            ids
        })
    }
}

fn open(path: &Path) -> Result<Elf, Miss> {
    Elf::open(path).map_err(|error| match error {
        OpenError::Missing => Miss::Absent,
        error => Miss::Unusable(path.to_owned(), error),
    })
}

/// Where the system's packages and a debuginfod client would have put the files of a build.
fn stored(id: &str, environment: &Environment) -> Vec<PathBuf> {
    // The id comes from a log, and is about to become part of a path.
    if id.len() < 3 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Vec::new();
    }
    let variable =
        |name| environment.variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = variable("HOME");
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(home.as_ref()?.join(".cache")));
    let clients = [
        variable("DEBUGINFOD_CACHE_PATH"),
        cache.map(|cache| cache.join("debuginfod_client")),
        home.map(|home| home.join(".debuginfod_client_cache")),
    ];
    let mut paths =
        vec![format!("{SYSTEM_DEBUG}/.build-id/{}/{}.debug", &id[..2], &id[2..]).into()];
    for client in clients.into_iter().flatten() {
        paths.extend(["executable", "debuginfo"].map(|name| client.join(id).join(name)));
    }
    paths
}
