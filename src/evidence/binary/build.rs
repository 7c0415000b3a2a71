//! What one file shows of how it was built.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::read::elf::{ElfFile, FileHeader};
use object::{Architecture, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionKind, elf};

use super::file::{self, Elf, OpenError, path_from};
use super::locate::Catalog;
use crate::knowledge::{Gpu, RUNTIMES, Sanitizer, is_among};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum FileKind {
    Executable,
    Library,
    Archive,
    #[default]
    Object,
    #[strum(to_string = "debug file")]
    DebugFile,
}

/// What the dynamic section asks of the loader.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Links {
    pub(crate) soname: Option<String>,
    pub(crate) needed: Vec<String>,
    pub(crate) rpath: Option<String>,
    pub(crate) runpath: Option<String>,
    has_static_tls: bool,
}

impl Links {
    /// Those of a file, and whether it is marked as a position-independent executable.
    pub(super) fn of(object: &object::File<'_>) -> Result<(Self, bool), OpenError> {
        match object {
            object::File::Elf32(elf) => Ok(links(elf)?),
            object::File::Elf64(elf) => Ok(links(elf)?),
            _ => Err(OpenError::Foreign),
        }
    }
}

#[derive(Default)]
pub(crate) struct Build {
    /// The path by which it was first reached.
    pub(crate) path: PathBuf,
    /// The path with links resolved, which identifies it.
    pub(crate) real_path: PathBuf,
    pub(crate) kind: FileKind,
    pub(crate) architecture: Option<Architecture>,
    pub(crate) links: Links,
    /// Each a name and a version, such as `GCC 12.2.0`.
    compilers: BTreeSet<String>,
    pub(crate) has_debug_info: bool,
    /// The sanitizers' symbols that it needs, that it has, and that it offers to other files.
    pub(crate) imports: BTreeSet<String>,
    pub(crate) defines: BTreeSet<String>,
    pub(crate) exports: BTreeSet<String>,
    /// The sanitizers' constructors and the GPU sections in it.
    markers: BTreeSet<String>,
    has_symbol_table: bool,
    /// The size of its thread-local variables, if they must lie in the static block.
    pub(crate) static_tls: u64,
    /// The archive's members that are no ELF files, such as LLVM bitcode.
    pub(crate) opaque_members: usize,
}

impl Build {
    pub(super) fn read(
        path: &Path,
        real_path: PathBuf,
        catalog: &Catalog,
    ) -> Result<Self, OpenError> {
        let mut build = Self { path: path.to_owned(), real_path, ..Self::default() };
        let bytes = file::map(path)?;
        if bytes.starts_with(b"!<") {
            build.add_archive(&bytes)?;
            return Ok(build);
        }
        let elf = Elf::open(path)?;
        let object = elf.object()?;
        build.add(&object);
        build.architecture = Some(object.architecture());
        let mut is_pie = false;
        if elf.has_code {
            (build.links, is_pie) = Links::of(&object)?;
            let variables = object
                .sections()
                .filter(|it| matches!(it.kind(), SectionKind::Tls | SectionKind::UninitializedTls));
            build.static_tls =
                variables.map(|it| it.size()).filter(|_| build.links.has_static_tls).sum();
        }
        // Some libraries can be run, and older linkers do not mark a PIE.
        is_pie |= object.section_by_name(".interp").is_some() && build.links.soname.is_none();
        build.kind = match object.kind() {
            _ if !elf.has_code && build.has_debug_info => FileKind::DebugFile,
            ObjectKind::Dynamic if !is_pie => FileKind::Library,
            ObjectKind::Dynamic | ObjectKind::Executable => FileKind::Executable,
            _ => FileKind::Object,
        };
        build.has_debug_info = build.has_debug_info || catalog.debug_file(&elf).is_some();
        Ok(build)
    }

    fn add_archive(&mut self, bytes: &[u8]) -> Result<(), OpenError> {
        self.kind = FileKind::Archive;
        for member in ArchiveFile::parse(bytes)?.members() {
            let member = member?;
            let thin = member.is_thin().then(|| self.path.with_file_name(path_from(member.name())));
            let outside = thin.map(|path| file::map(&path)).transpose()?;
            match file::parse(outside.as_deref().map_or_else(|| member.data(bytes), Ok)?) {
                Ok(object) => self.add(&object),
                Err(OpenError::Foreign) => self.opaque_members += 1,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn add(&mut self, object: &object::File<'_>) {
        self.has_symbol_table |= object.symbols().next().is_some();
        let symbols = object.symbols().map(|symbol| (symbol, false));
        for (symbol, dynamic) in symbols.chain(object.dynamic_symbols().map(|s| (s, true))) {
            let name = symbol.name().unwrap_or_default();
            if RUNTIMES.sanitizers.iter().any(|known| known.constructor.as_deref() == Some(name)) {
                self.markers.insert(name.to_owned());
            } else if RUNTIMES.owner_of_symbol(name).is_none() {
                continue;
            } else if !symbol.is_undefined() {
                self.defines.insert(name.to_owned());
                self.exports.extend(dynamic.then(|| name.to_owned()));
            } else if !symbol.is_weak() && (dynamic || object.kind() == ObjectKind::Relocatable) {
                self.imports.insert(name.to_owned());
            }
        }
        let has = |name: &str| object.section_by_name(name).is_some();
        self.has_debug_info |= has(".debug_info") || has(".debug_info.dwo");
        let device_code = [&RUNTIMES.cuda.section, &RUNTIMES.rocm.section];
        self.markers.extend(device_code.into_iter().filter(|name| has(name)).cloned());
        let comment = object.section_by_name(".comment").and_then(|section| section.data().ok());
        let comment = String::from_utf8_lossy(comment.unwrap_or_default());
        self.compilers.extend(comment.split('\0').filter_map(compiler));
    }

    /// The sanitizer whose runtime this file is, or has linked in.
    pub(crate) fn runtime(&self) -> Option<&'static Sanitizer> {
        RUNTIMES.sanitizers.iter().find(|sanitizer| self.defines.contains(&sanitizer.marker))
    }

    pub(crate) fn is_shared_runtime(&self) -> bool {
        let name = self.links.soname.as_ref();
        name.is_some_and(|name| RUNTIMES.owner_of_library(name).is_some())
    }

    /// The sanitizers that its own code was built for.
    pub(crate) fn sanitizers(&self) -> Vec<&'static Sanitizer> {
        let built_for = |sanitizer: &&Sanitizer| {
            let has_runtime = self.runtime() == Some(sanitizer) && !self.is_shared_runtime();
            let shown = match &sanitizer.constructor {
                // Calls into a runtime that is linked in leave no other trace.
                Some(name) if self.has_symbol_table && self.by_clang() => {
                    self.markers.contains(name)
                }
                _ => has_runtime,
            };
            shown || self.imports.iter().any(|name| name.starts_with(&sanitizer.prefix))
        };
        RUNTIMES.sanitizers.iter().filter(built_for).collect()
    }

    pub(crate) fn uses(&self, gpu: &Gpu) -> bool {
        self.markers.contains(&gpu.section)
            || self.links.needed.iter().any(|name| is_among(name, &gpu.libraries))
    }

    pub(crate) fn by_clang(&self) -> bool {
        // Packaging strips the compiler's name from its own runtimes.
        self.links.soname.as_ref().is_some_and(|name| name.starts_with("libclang_rt"))
            || self.compilers.iter().any(|name| !name.starts_with("GCC"))
    }

    /// The compilers of its own code. GCC built the start-up files of every linked file, so it
    /// is named there only when it is alone.
    pub(crate) fn compilers(&self) -> Vec<&str> {
        let hide_gcc =
            self.by_clang() && matches!(self.kind, FileKind::Executable | FileKind::Library);
        let names = self.compilers.iter().map(String::as_str);
        names.filter(|name| !(hide_gcc && name.starts_with("GCC"))).collect()
    }

    /// The major version of its compiler, such as `19`.
    pub(crate) fn compiler_version(&self) -> Option<&str> {
        self.compilers().into_iter().rev().find_map(|name| name.split([' ', '.']).nth(1))
    }
}

/// Writes the path.
impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.strip_prefix(".").unwrap_or(&self.path).display().fmt(f)
    }
}

/// The compiler that an entry of `.comment` names.
fn compiler(entry: &str) -> Option<String> {
    let (name, rest) = match entry.strip_prefix("GCC: ") {
        Some(rest) => ("GCC", rest.split_once(") ")?.1),
        None => {
            let (before, rest) = entry.split_once(" version ")?;
            (["clang", "rustc"].into_iter().find(|name| before.ends_with(name))?, rest)
        }
    };
    Some(format!("{name} {}", rest.split(' ').next()?))
}

fn links<H: FileHeader>(file: &ElfFile<'_, H>) -> object::Result<(Links, bool)> {
    let (mut links, mut is_pie) = (Links::default(), false);
    let table = file.elf_dynamic_table()?;
    for entry in table.iter() {
        let text = || table.string(entry).map(|text| String::from_utf8_lossy(text).into_owned());
        match entry.tag {
            elf::DT_NEEDED => links.needed.push(text()?),
            elf::DT_SONAME => links.soname = Some(text()?),
            elf::DT_RPATH => links.rpath = Some(text()?),
            elf::DT_RUNPATH => links.runpath = Some(text()?),
            elf::DT_FLAGS => links.has_static_tls = entry.val & elf::DF_STATIC_TLS.0 != 0,
            elf::DT_FLAGS_1 => is_pie = entry.val & elf::DF_1_PIE.0 != 0,
            _ => {}
        }
    }
    Ok((links, is_pie))
}
