//! The names of functions, files and libraries, as text. It depends on nothing else.

mod demangle;
mod function;
mod library;
mod path;
mod tokens;
mod words;

pub(crate) use demangle::{demangle, is_mangled};
pub(crate) use function::{base_name, intercepted, qualified_name};
pub(crate) use library::{is_library, is_versioned, library_stem, unversioned_name};
pub(crate) use path::{below, file_name, is_absolute, normal_path, same_tail};
pub(crate) use tokens::{is_name, spell, tokens};
pub(crate) use words::{each_word, words};
