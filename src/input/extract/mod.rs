//! Takes the tests' output out of XML and JSON. Bytes that do not fit the format pass through as
//! text, so nothing is lost of a file that is cut or only looks like the format.

mod extractor;
mod json;
mod piglit;
mod text;
mod xml;

pub(super) use self::extractor::{Extract, ExtractedLog};
pub(super) use self::json::JsonLines;
pub(super) use self::piglit::Piglit;
pub(super) use self::xml::Xml;
