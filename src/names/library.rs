//! The file names of shared libraries: `libacme-2.0.so.1`, `libacme.1.dylib`, `acme.dll`.

use super::path::file_name;

/// Whether `module` is a shared library rather than a program.
pub(crate) fn is_library(module: &str) -> bool {
    let mut endings = file_name(module).split('.').skip(1);
    endings
        .any(|ending| ["so", "dylib", "dll", "pyd"].iter().any(|e| ending.eq_ignore_ascii_case(e)))
}

/// Whether a library's file name has a version after `.so`.
pub(crate) fn is_versioned(module: &str) -> bool {
    file_name(module).contains(".so.")
}

/// The file name of an ELF or Mach-O library without the version after `.so`: `libacme-2.0.so`.
pub(crate) fn unversioned_name(module: &str) -> Option<&str> {
    let name = file_name(module);
    match name.find(".so.") {
        Some(start) => Some(&name[..start + ".so".len()]),
        None => (name.ends_with(".so") || name.ends_with(".dylib")).then_some(name),
    }
}

/// A library's file name without its ending and versions: `libacme`.
pub(crate) fn library_stem(module: &str) -> &str {
    let name = file_name(module);
    let end = [".so", ".dylib", ".dll"].iter().find_map(|ending| name.find(ending));
    let name = &name[..end.unwrap_or(name.len())];
    let is_version = |tail: &str| tail.starts_with(|c: char| c.is_ascii_digit());
    name.rsplit_once('-').filter(|(_, tail)| is_version(tail)).map_or(name, |(name, _)| name)
}
