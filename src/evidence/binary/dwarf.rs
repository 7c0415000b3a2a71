//! Looks addresses up in DWARF, wherever the build has put its parts.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use addr2line::{Context, LookupContinuation, LookupResult, SplitDwarfLoad};
use gimli::{DwarfPackage, EndianSlice, RunTimeEndian, SectionId};
use object::{Object, ObjectSection};
use typed_arena::Arena;

use super::file::{Elf, OpenError, path_from};
use super::locate::Catalog;
use crate::model::Symbol;

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

/// A compressed section states its own size, which a damaged file may inflate at will.
const LARGEST_SECTION: u64 = 4 << 30;

/// Sections that say nothing of functions and lines, and are not worth uncompressing.
const UNUSED: [SectionId; 6] = [
    SectionId::DebugLoc,
    SectionId::DebugLocLists,
    SectionId::DebugMacinfo,
    SectionId::DebugMacro,
    SectionId::DebugNames,
    SectionId::DebugTypes,
];

/// Why debug information cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum DwarfError {
    #[error(transparent)]
    File(#[from] OpenError),
    #[error(transparent)]
    Section(#[from] object::Error),
    #[error(transparent)]
    Content(#[from] gimli::Error),
    #[error("a section is larger than {} GiB", LARGEST_SECTION >> 30)]
    TooLarge,
}

/// Keeps alive all that lookups borrow.
#[derive(Default)]
pub(super) struct Store {
    files: Arena<Elf>,
    uncompressed: Arena<Vec<u8>>,
}

impl Store {
    pub(super) fn keep(&self, elf: Elf) -> &Elf {
        self.files.alloc(elf)
    }

    fn section<'a>(
        &'a self,
        object: &object::File<'a>,
        id: SectionId,
        split: bool,
    ) -> Result<Reader<'a>, DwarfError> {
        let name = if split { id.dwo_name() } else { Some(id.name()) };
        // A package's index refers to all of its sections.
        let wanted = name.filter(|_| split || !UNUSED.contains(&id));
        let mut bytes: &[u8] = &[];
        if let Some(section) = wanted.and_then(|name| object.section_by_name(name)) {
            let data = section.compressed_data()?;
            if data.format != object::CompressionFormat::None
                && data.uncompressed_size > LARGEST_SECTION
            {
                return Err(DwarfError::TooLarge);
            }
            bytes = match data.decompress()? {
                Cow::Borrowed(bytes) => bytes,
                Cow::Owned(bytes) => self.uncompressed.alloc(bytes),
            };
        }
        let little = object.is_little_endian();
        Ok(Reader::new(bytes, if little { RunTimeEndian::Little } else { RunTimeEndian::Big }))
    }

    fn sections<'a>(
        &'a self,
        elf: &'a Elf,
        split: bool,
    ) -> Result<gimli::Dwarf<Reader<'a>>, DwarfError> {
        let object = elf.object()?;
        gimli::Dwarf::load(|id| self.section(&object, id, split))
    }
}

/// Where the parts of split DWARF are found, and kept once they are open.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a, 'c> {
    pub(super) store: &'a Store,
    pub(super) catalog: &'c Catalog,
}

/// The debug information of one binary.
pub(super) struct Dwarf<'a> {
    context: Context<Reader<'a>>,
    binary: &'a Elf,
    packages: OnceCell<Vec<DwarfPackage<Reader<'a>>>>,
    /// A `.dwo` file that a lookup needed and did not find.
    pub(super) missing_part: RefCell<Option<PathBuf>>,
}

impl<'a> Dwarf<'a> {
    /// Indexes the DWARF in `debug`, which is `binary` itself or its separate debug file.
    pub(super) fn load(
        store: &'a Store,
        binary: &'a Elf,
        debug: &'a Elf,
        catalog: &Catalog,
    ) -> Result<Self, DwarfError> {
        let mut sections = store.sections(debug, false)?;
        if let Some(supplement) = catalog.supplement(debug) {
            sections.set_sup(store.sections(store.keep(supplement), false)?);
        }
        sections.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
        let context = Context::from_dwarf(sections)?;
        let (packages, missing_part) = Default::default();
        Ok(Self { context, binary, packages, missing_part })
    }

    /// The calls at `address`, innermost first, with their names still mangled.
    pub(super) fn calls(&self, address: u64, parts: Parts<'a, '_>) -> gimli::Result<Vec<Symbol>> {
        let mut lookup = self.context.find_frames(address);
        let mut frames = loop {
            lookup = match lookup {
                LookupResult::Output(frames) => break frames?,
                LookupResult::Load { load, continuation } => {
                    let unit = self.packaged(&load, parts).or_else(|| self.loose(&load, parts));
                    continuation.resume(unit.map(Arc::new))
                }
            };
        };
        let mut calls = Vec::new();
        while let Some(frame) = frames.next()? {
            let function = frame.function.map(|name| name.name.to_string_lossy().into_owned());
            let mut call = Symbol { function, ..Symbol::default() };
            if let Some(addr2line::Location { file: Some(file), line, column }) = frame.location {
                call.file = Some(file.trim_start_matches("./").to_owned());
                call.line = line.filter(|&line| line > 0);
                call.column = call.line.and(column).filter(|&column| column > 0);
            }
            calls.push(call);
        }
        Ok(calls)
    }

    /// A split unit from the binary's `.dwp` file.
    fn packaged(
        &self,
        unit: &SplitDwarfLoad<Reader<'a>>,
        parts: Parts<'a, '_>,
    ) -> Option<gimli::Dwarf<Reader<'a>>> {
        let packages = self.packages.get_or_init(|| {
            let mut beside = self.binary.path.clone().into_os_string();
            beside.push(".dwp");
            let package = |elf: &'a Elf| {
                let object = elf.object().ok()?;
                let section = |id| parts.store.section(&object, id, true);
                DwarfPackage::load(section, Reader::new(&[], RunTimeEndian::default())).ok()
            };
            self.copies(Path::new(&beside), parts).filter_map(package).collect()
        });
        packages.iter().find_map(|package| package.find_cu(unit.dwo_id, &unit.parent).ok()?)
    }

    /// A split unit from its own `.dwo` file.
    fn loose(
        &self,
        unit: &SplitDwarfLoad<Reader<'a>>,
        parts: Parts<'a, '_>,
    ) -> Option<gimli::Dwarf<Reader<'a>>> {
        let path: PathBuf = unit.comp_dir.iter().chain(&unit.path).map(|p| path_from(p)).collect();
        let found = self.copies(&path, parts).find_map(|elf| {
            let mut sections = parts.store.sections(elf, true).ok()?;
            let id = sections.unit(sections.units().next().ok()??).ok()?.dwo_id;
            sections.make_dwo(&unit.parent);
            (id == Some(unit.dwo_id)).then_some(sections)
        });
        if found.is_none() {
            self.missing_part.replace(Some(path));
        }
        found
    }

    /// The file at `path`, and those of its name beside the binary and in the catalog.
    fn copies(&self, path: &Path, parts: Parts<'a, '_>) -> impl Iterator<Item = &'a Elf> + use<'a> {
        let Parts { store, catalog } = parts;
        let name = path.file_name().unwrap_or_default();
        let mut paths = vec![path.to_owned(), self.binary.folder().join(name)];
        paths.extend_from_slice(catalog.named(name));
        paths.into_iter().filter_map(move |path| Some(store.keep(Elf::open(&path).ok()?)))
    }
}
