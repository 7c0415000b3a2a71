//! A leak whose owner was proven, as a later log would show it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Frame;
use crate::model::event::{Leak, Loss};
use crate::names::qualified_name;

/// A module is loaded at the start of a page, so an address keeps this part from run to run.
const IN_PAGE: u64 = 0xfff;

/// A leak record whose owner `sanlog run --prove` has shown. It holds for one build of the library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Proven {
    /// The frames between the allocator and the project's code. Each is a function, or else a module
    /// or `?`, and the last three hex digits of its address.
    pub(crate) stack: Vec<String>,
    /// True for an indirect leak.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) indirect: bool,
    /// The size of its blocks together. A record fits if its blocks have the same mean size.
    pub(crate) bytes: u64,
    /// Their number. A record with more does not fit.
    pub(crate) blocks: u64,
    /// For a leak of the project's, the function that handed it over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) handed_by: Option<String>,
    /// The call that releases what that function gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) release: Option<String>,
}

impl Proven {
    /// The record `leak`, as far as its first `depth` frames.
    pub(crate) fn of(leak: &Leak, depth: usize) -> Self {
        let stack = past_allocator(&leak.frames[..depth]).map(|(_, frame)| spell(frame)).collect();
        let (indirect, (handed_by, release)) = (leak.loss == Loss::Indirect, Default::default());
        Self { stack, indirect, bytes: leak.bytes, blocks: leak.blocks, handed_by, release }
    }

    /// If `leak` begins with its stack and fits its size, the number of the frames that this covers.
    pub(crate) fn depth_in(&self, leak: &Leak) -> Option<usize> {
        let is_sized = self.has_size(leak.bytes, leak.blocks) && leak.blocks <= self.blocks;
        (is_sized && self.indirect == (leak.loss == Loss::Indirect)).then_some(())?;
        let mut frames = past_allocator(&leak.frames);
        let mut depths =
            self.stack.iter().map(|ours| frames.next().filter(|(_, it)| spell(it) == *ours));
        depths.try_fold(None, |_, found| Some(Some(found?.0 + 1)))?
    }

    /// Whether a record could fit both.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (&self.stack, self.indirect) == (&other.stack, other.indirect)
            && self.has_size(other.bytes, other.blocks)
    }

    fn has_size(&self, bytes: u64, blocks: u64) -> bool {
        u128::from(bytes) * u128::from(self.blocks) == u128::from(self.bytes) * u128::from(blocks)
    }
}

/// Where in its page the code lies that called the allocator.
pub(crate) fn allocation_site(leak: &Leak) -> Option<u64> {
    Some(past_allocator(&leak.frames).next()?.1.address?.0 & IN_PAGE)
}

fn past_allocator(frames: &[Frame]) -> impl Iterator<Item = (usize, &Frame)> {
    let allocator = frames.first().and_then(|frame| frame.address);
    frames.iter().enumerate().skip(1).skip_while(move |(_, frame)| frame.address == allocator)
}

fn spell(Frame { address, symbol }: &Frame) -> String {
    let function = symbol.function.as_deref().map(qualified_name);
    let name = function.as_deref().or(symbol.module_name()).unwrap_or("?");
    address.map_or(name.to_owned(), |address| format!("{name} {:03x}", address.0 & IN_PAGE))
}
