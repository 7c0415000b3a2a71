//! Names the kind of an error from a header, a UBSan message or a SUMMARY.

use super::atoms::{split, text};
use crate::knowledge::{Kind, Rules};
use crate::model::Tool;

/// The kind of a UBSan report whose message no entry knows.
pub(super) const UNKNOWN_CHECK: &str = "undefined-behavior";

/// The kind of a report whose header and SUMMARY are both lost.
pub(super) const UNKNOWN_ERROR: &str = "memory-error";

pub(super) fn of_header(tool: Tool, header: &[u8], rules: &Rules) -> String {
    let listed = rules.entries.kinds.iter().find(|kind| kind.headers.matches(header));
    match (listed, tool) {
        (Some(kind), _) => kind.name.clone(),
        (None, Tool::ComputeSanitizer) => "device-error".to_owned(),
        (None, _) => of_summary(tool, header).0,
    }
}

pub(super) fn of_message<'r>(message: &[u8], rules: &'r Rules) -> Option<&'r Kind> {
    rules.entries.kinds.iter().find(|kind| kind.messages.matches(message))
}

/// The kind with which a SUMMARY starts, and the location after it.
pub(super) fn of_summary(tool: Tool, summary: &[u8]) -> (String, &[u8]) {
    let word = summary.iter().position(|byte| b" :(".contains(byte)).unwrap_or(summary.len());
    if tool == Tool::Tsan && !summary.first().is_some_and(u8::is_ascii_uppercase) {
        return of_thread_summary(summary);
    }
    let (kind, rest) = summary.split_at(word);
    // `odr-violation: global 'x' at a.c:1`
    let location = rest.strip_prefix(b": ").and_then(|rest| split(rest, "' at "));
    (text(kind), location.map_or(rest, |(_, location)| location).trim_ascii_start())
}

/// ThreadSanitizer's kinds are phrases, and some have a remark in parentheses.
fn of_thread_summary(summary: &[u8]) -> (String, &[u8]) {
    let plain = |word: &&[u8]| word.iter().all(|&byte| byte.is_ascii_lowercase() || byte == b'-');
    let words: Vec<_> = summary.split(|&byte| byte == b' ').take_while(plain).collect();
    let kind = words.join(&b'-');
    let mut rest = summary[kind.len()..].trim_ascii_start();
    if let Some((remark, after)) = split(rest, ") ").filter(|_| rest.starts_with(b"(")) {
        rest = if split(remark, "+0x").is_some() { rest } else { after };
    }
    let kind = text(&kind);
    (kind.strip_suffix("-on-vptr").map_or_else(|| kind.clone(), str::to_owned), rest)
}
