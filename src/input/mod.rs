//! Finds logs, and turns whatever holds them into plain UTF-8 text.
//!
//! [`Found`] lists the files. [`unpack()`] peels off one layer at a time (compression, an archive,
//! an encoding, XML or JSON), each known by its first bytes, until text is left. Every layer
//! streams, so a pipe is as good as a file.

mod archive;
mod compression;
mod crashes;
mod encoding;
mod extract;
mod find;
mod format;
mod limits;
mod log;
mod lookahead;
mod own_output;
mod test_log;
#[cfg(test)]
mod tests;
mod unpack;

pub(crate) use self::encoding::{MIXED_ENCODINGS, WideText};
pub(crate) use self::find::{Found, LogFile};
#[cfg(feature = "cli")]
pub(crate) use self::format::may_be_own;
pub(crate) use self::format::{decode_text, is_binary, is_packed};
pub(crate) use self::limits::thread_limit;
#[cfg(feature = "cli")]
pub(crate) use self::log::log_fn;
pub(crate) use self::log::{Log, Piece, TestBoundary, text_of};
pub(crate) use self::lookahead::read_fn;
pub(crate) use self::test_log::{TestLog, outcome};
pub(crate) use self::unpack::{Content, unpack};
pub(crate) use crashes::not_logs;
