//! Finds the package that installed a file.

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use object::{Object, ObjectSection};

use super::binary::file::Elf;

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) version: String,
}

/// `binary` lies at the real `path`.
pub(super) fn owner_of(binary: &Elf, path: &Path) -> Option<Package> {
    let wheel = || path.ancestors().skip(1).find_map(|folder| wheel(folder, path));
    let conda = || path.ancestors().skip(1).find_map(|prefix| conda(prefix, path));
    wheel()
        .or_else(conda)
        .or_else(|| dpkg(Path::new("/var/lib/dpkg"), path))
        .or_else(|| noted(binary))
}

/// The files in `folder` that have this ending.
fn listing(folder: &Path, ending: &str) -> impl Iterator<Item = PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(move |path| path.extension().is_some_and(|it| it == ending))
}

/// The value of a `Name: value` line.
fn field(text: &str, name: &str) -> Option<String> {
    text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).map(str::to_owned)
}

fn wheel(folder: &Path, path: &Path) -> Option<Package> {
    folder.to_str().filter(|it| it.ends_with("-packages"))?;
    let entry = format!("{},", path.strip_prefix(folder).ok()?.to_str()?);
    let lists_it = |info: &PathBuf| {
        let record = fs::read_to_string(info.join("RECORD")).unwrap_or_default();
        record.lines().any(|line| line.starts_with(&entry))
    };
    let metadata =
        fs::read_to_string(listing(folder, "dist-info").find(lists_it)?.join("METADATA")).ok()?;
    Some(Package { name: field(&metadata, "Name")?, version: field(&metadata, "Version")? })
}

fn conda(prefix: &Path, path: &Path) -> Option<Package> {
    let entry = serde_json::to_vec(path.strip_prefix(prefix).ok()?).ok()?;
    let folder = prefix.join("conda-meta");
    let mut records = listing(&folder, "json").filter_map(|it| fs::read(it).ok());
    serde_json::from_slice(&records.find(|record| memmem::find(record, &entry).is_some())?).ok()
}

fn dpkg(database: &Path, path: &Path) -> Option<Package> {
    // `/lib` leads to `/usr/lib`, and a package may list either.
    let path = path
        .to_str()
        .filter(|path| ["/usr/", "/lib", "/opt/"].iter().any(|it| path.starts_with(it)))?;
    let lines = [path, path.strip_prefix("/usr").unwrap_or(path)].map(|it| format!("\n{it}\n"));
    let lists_it = |list: &PathBuf| {
        let list = fs::read(list).unwrap_or_default();
        lines.iter().any(|line| memmem::find(&list, line.as_bytes()).is_some())
    };
    let list = listing(&database.join("info"), "list").find(lists_it)?;
    let name = list.file_stem()?.to_str()?.split(':').next()?;
    let status = fs::read_to_string(database.join("status")).ok()?;
    let stanza = status.split("\n\n").find(|it| field(it, "Package").as_deref() == Some(name))?;
    Some(Package { name: name.to_owned(), version: field(stanza, "Version")? })
}

/// Fedora's and its relatives' builds name their RPM in a note, as JSON.
fn noted(binary: &Elf) -> Option<Package> {
    let note = binary.object().ok()?.section_by_name(".note.package")?.data().ok()?;
    let json = note.get(16..)?.split(|&byte| byte == 0).next()?;
    serde_json::from_slice(json).ok()
}
