//! Stacks and their frames, as a log prints them.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::vocabulary::words;
use crate::names::file_name;

/// A memory address or an offset. JSON holds it as a hex string, since it may pass 2^53.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    JsonSchema,
    BorshSerialize,
    BorshDeserialize,
)]
#[schemars(with = "String")]
#[non_exhaustive]
pub struct Address(pub u64);

impl Address {
    /// Whether it is a null pointer, or one plus the offset of a member.
    pub(crate) fn is_in_zero_page(self) -> bool {
        self.0 < 4096
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <Cow<'_, str> as Deserialize>::deserialize(deserializer)?;
        u64::from_str_radix(text.trim_start_matches("0x"), 16)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

/// What is known of one place in the code. With nothing known it is `(<unknown module>)`.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    BorshSerialize,
    BorshDeserialize,
)]
#[serde(default)]
#[non_exhaustive]
pub struct Symbol {
    /// The demangled function, with whatever parameters and return type were printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// The source file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line in `file`, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The column in `line`, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The executable or library. Most tools omit it when they know the source file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    /// The virtual address within `module`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<Address>,
    /// The build id of `module`, in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_id: Option<String>,
    /// The processor that `module` is built for, which only macOS prints: `arm64e`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub architecture: Option<String>,
}

impl Symbol {
    /// The file name of the module, without its folder.
    pub(crate) fn module_name(&self) -> Option<&str> {
        self.module.as_deref().map(file_name)
    }
}

/// It takes in every field, in fewer writes than a derived one.
impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { function, file, line, column, module, offset, build_id, architecture } = self;
        for text in [function, file, module, build_id, architecture].into_iter().flatten() {
            state.write(text.as_bytes());
        }
        (line.unwrap_or(0), column.unwrap_or(0), offset.unwrap_or_default()).hash(state);
    }
}

/// Writes the symbol as the sanitizers do after a frame's address.
impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(f, "in {function} ")?;
        }
        match (&self.file, &self.module, self.offset) {
            (Some(file), ..) => {
                f.write_str(file)?;
                self.line.iter().chain(&self.column).try_for_each(|n| write!(f, ":{n}"))
            }
            (None, Some(module), Some(offset)) => write!(f, "({module}+{offset})"),
            (None, Some(module), None) => write!(f, "({module})"),
            (None, None, _) => f.write_str("(<unknown module>)"),
        }
    }
}

/// One line of a stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The address in the running process, where the tool prints one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<Address>,
    /// The place in the code. Frames that print alike share one value.
    #[serde(flatten)]
    pub symbol: Arc<Symbol>,
}

words! {
    /// What a stack shows.
    pub enum StackRole {
        /// Where the fault happened.
        Fault,
        /// The other access of a race, or the other acquisition of a lock.
        Previous,
        /// Where the block was allocated, or the uninitialised value came from.
        Allocation,
        /// Where the block was freed or poisoned.
        Free,
        /// The function whose local variable was accessed.
        Variable,
        /// Where a thread was created.
        Thread,
        /// Where the host launched the faulting GPU kernel.
        Launch,
        /// Anything else; the label says what.
        Other,
    }
}

/// A call stack, innermost frame first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Stack {
    /// What the stack shows.
    pub role: StackRole,
    /// The heading above the stack, such as `freed by thread T1 here`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<Arc<str>>,
    /// The frames.
    pub frames: Vec<Frame>,
    /// The thread that ran these frames. In a stack that creates a thread, it is the parent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<u32>,
    /// The thread that was created here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_thread: Option<u32>,
    /// The mutex that was created or acquired here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutex: Option<u64>,
    /// The mutex that was held while `mutex` was acquired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holding: Option<u64>,
}

impl Stack {
    /// A stack without frames, of which only the role is known.
    pub(crate) fn new(role: StackRole) -> Self {
        Self {
            role,
            label: None,
            frames: Vec::new(),
            thread: None,
            created_thread: None,
            mutex: None,
            holding: None,
        }
    }
}
