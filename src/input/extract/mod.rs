//! Takes the text of tests out of XML and JSON. What a format does not explain passes through,
//! so a file that is cut, or only looks like the format, loses nothing.

mod extractor;
mod json;
mod piglit;
mod text;
mod xml;

pub(super) use self::extractor::{Extract, Extracted};
pub(super) use self::json::JsonLines;
pub(super) use self::piglit::Piglit;
pub(super) use self::xml::Xml;
