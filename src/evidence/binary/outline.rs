//! What a program's headers and strings show, which is quick to read while its process waits.

use object::Object;

use super::build::Links;
use super::checks::holds;
use super::file::{self, OpenError};
use crate::knowledge::{Gpu, RUNTIMES};
use crate::model::Tool;

#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) has_asan: bool,
    /// Whether it has device code, or names one of the GPU's libraries.
    pub(crate) uses_gpu: bool,
    /// Whether options that are compiled into it turn the option on.
    pub(crate) sets_option: bool,
    pub(crate) links: Links,
}

impl Outline {
    pub(crate) fn read(bytes: &[u8], gpu: &Gpu, option: &str) -> Result<Self, OpenError> {
        let object = file::parse(bytes)?;
        let in_any =
            |sections: [_; 2], text: &str| sections.iter().any(|&it| holds(&object, it, text));
        let asan = RUNTIMES.of_tool(Tool::Asan);
        Ok(Self {
            has_asan: asan.is_some_and(|asan| in_any([".dynstr", ".strtab"], &asan.marker)),
            uses_gpu: object.section_by_name(&gpu.section).is_some()
                || gpu.libraries.iter().any(|name| in_any([".dynstr", ".rodata"], name)),
            sets_option: ["1", "true"]
                .iter()
                .any(|on| holds(&object, ".rodata", &format!("{option}={on}"))),
            links: Links::of(&object)?.0,
        })
    }
}
