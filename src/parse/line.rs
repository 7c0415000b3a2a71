//! One line of any tool's report.

use super::frame::{Head, Style};
use crate::knowledge::Meaning;
use crate::model::event::Loss;
use crate::model::{Access, Address, Block, Place, ShadowRow, StackRole, Tool};

/// A line, and the process that it names.
#[derive(Debug)]
pub(crate) struct Tagged<'a> {
    pub(crate) pid: Option<u32>,
    /// Its text without the tool's own prefix, such as `==123==`.
    pub(crate) text: &'a [u8],
    pub(crate) line: Line<'a>,
}

#[derive(Debug)]
pub(crate) enum Line<'a> {
    /// The first line of a fault. Without a `kind`, the text decides it.
    Header {
        tool: Tool,
        kind: Option<&'a str>,
        text: &'a [u8],
    },
    /// The first line of UBSan's report.
    RuntimeError {
        location: &'a [u8],
        message: &'a [u8],
    },
    /// The first line of LeakSanitizer's report.
    LeakHeader,
    /// The heading of a leak record. Blocks that are still reachable have no `loss`.
    LeakRecord {
        tool: Tool,
        loss: Option<Loss>,
        bytes: u64,
        blocks: u64,
    },
    /// The closing line of a leak report.
    LeakTotal {
        bytes: u64,
        blocks: u64,
    },
    /// The report leaves some leaks out.
    Omission,
    /// The heading of the table of suppressions used.
    TableHeader,
    /// A row of that table.
    TableRow {
        count: u64,
        bytes: u64,
        template: &'a [u8],
    },
    /// A read or write. ThreadSanitizer's has a `role`, since it also heads a stack.
    Access {
        access: Access,
        address: Option<Address>,
        role: Option<StackRole>,
    },
    /// The heading of a stack.
    Heading(StackRole),
    /// A frame, whose `text` is yet to be read. A `role` starts a new stack.
    Frame {
        head: Head,
        text: &'a [u8],
        style: Style,
        role: Option<StackRole>,
    },
    /// The module of the frame on the line before.
    Module(&'a [u8]),
    /// The description of an address. With a `role` it also heads a stack.
    Place {
        place: Box<Place>,
        address: Option<Address>,
        role: Option<StackRole>,
    },
    /// The local variable that was hit.
    Variable(Box<Block>),
    /// An address that was accessed, on a line of its own.
    Accessed(Address),
    /// What follows `SUMMARY: TOOL: `.
    Summary {
        tool: Tool,
        text: &'a [u8],
    },
    ShadowRow(ShadowRow),
    Legend {
        label: &'a [u8],
        byte: u8,
    },
    /// A row of `name = 0x…` pairs.
    Registers,
    Note,
    Filler,
    /// Valgrind's or compute-sanitizer's empty line: the end of a fault, but not of the leaks.
    Break,
    End,
}

impl<'a> Line<'a> {
    /// Whether giving it to the wrong report would change a stack or a verdict.
    pub(crate) fn has_content(&self) -> bool {
        use Line::{Frame, Heading, LeakRecord, Place, Summary};
        matches!(
            self,
            Frame { .. } | Heading(_) | Place { .. } | LeakRecord { .. } | Summary { .. }
        )
    }

    /// The line for a phrase of `tool` that has this meaning.
    pub(super) fn of(meaning: &'a Meaning, tool: Tool, text: &'a [u8]) -> Self {
        match meaning {
            Meaning::Starts(kind) => Self::Header { tool, kind: Some(kind), text },
            Meaning::Stack(role) => Self::Heading(*role),
            Meaning::Note => Self::Note,
            Meaning::Filler => Self::Filler,
            Meaning::Omission => Self::Omission,
            Meaning::End => Self::End,
        }
    }
}
