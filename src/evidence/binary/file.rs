//! Opens files whose names come from logs and binaries, and so may lead anywhere.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use object::{Object, ObjectSection, SectionKind};

/// Why a path gives no ELF file. The message continues a sentence about the path.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("is not on this machine")]
    Missing,
    #[error("is not a regular file")]
    Irregular,
    #[error("is not an ELF file")]
    Foreign,
    #[error("is damaged ({0})")]
    Damaged(#[from] object::Error),
    #[error("cannot be read ({0})")]
    Unreadable(io::Error),
}

impl From<io::Error> for OpenError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Unreadable(error),
        }
    }
}

/// Opens a regular file that has content.
pub(crate) fn open(path: &Path) -> Result<File, OpenError> {
    // Before opening, since opening a FIFO waits and opening a device may act.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(OpenError::Irregular);
    }
    // The files of /proc claim to be empty.
    if metadata.len() == 0 {
        return Err(OpenError::Foreign);
    }
    Ok(File::open(path)?)
}

/// Maps a regular file. Only the pages that are looked at get read, so its size costs nothing.
pub(crate) fn map(path: &Path) -> Result<Mmap, OpenError> {
    map_open(&open(path)?)
}

pub(crate) fn map_open(file: &File) -> Result<Mmap, OpenError> {
    // SAFETY: the map is only read. Linkers replace a binary rather than write into it, and
    // every debugger and loader relies on the same.
    #[allow(unsafe_code)]
    Ok(unsafe { Mmap::map(file) }?)
}

/// Parses the headers of an ELF file.
pub(crate) fn parse(bytes: &[u8]) -> Result<object::File<'_>, OpenError> {
    if !bytes.starts_with(b"\x7fELF") {
        return Err(OpenError::Foreign);
    }
    Ok(object::File::parse(bytes)?)
}

/// A path that a binary holds.
pub(crate) fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// Whether `path` lies where the system's packages put their files.
pub(crate) fn is_system(path: &Path) -> bool {
    ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/bin"].iter().any(|top| path.starts_with(top))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A mapped file whose ELF headers are sound.
#[derive(Debug)]
pub(crate) struct Elf {
    pub(crate) path: PathBuf,
    pub(crate) bytes: Mmap,
    /// In hex.
    pub(crate) build_id: Option<String>,
    /// The size of its main DWARF section once uncompressed; 0 without debug information.
    pub(crate) dwarf_size: u64,
    /// False for a separate debug file, whose code sections are hollow.
    pub(crate) has_code: bool,
}

impl Elf {
    pub(crate) fn open(path: &Path) -> Result<Self, OpenError> {
        let bytes = map(path)?;
        let object = parse(&bytes)?;
        let build_id = object.build_id().ok().flatten().map(hex);
        let info = object.section_by_name(".debug_info");
        let range = info.and_then(|section| section.compressed_file_range().ok());
        let dwarf_size = range.map_or(0, |range| range.uncompressed_size);
        let has_code = object.sections().any(|section| section.kind() == SectionKind::Text);
        Ok(Self { path: path.to_owned(), bytes, build_id, dwarf_size, has_code })
    }

    pub(crate) fn object(&self) -> Result<object::File<'_>, OpenError> {
        parse(&self.bytes)
    }

    /// The folder that holds it, once links are followed.
    pub(crate) fn folder(&self) -> PathBuf {
        let mut path = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        path.pop();
        path
    }
}
