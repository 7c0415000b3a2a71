//! UBSan's `LOCATION: runtime error: MESSAGE`, which has no mark at the start of its line.

use super::atoms::split;
use super::{Line, Tagged};
use crate::names::is_absolute;

/// Reads the line if it has this form, and gives the offset at which the location starts.
pub(crate) fn runtime_error(line: &[u8]) -> Option<(usize, Tagged<'_>)> {
    let (before, message) = split(line, ": runtime error: ")?;
    let start = location_start(before);
    let parsed = Line::RuntimeError { location: &before[start..], message };
    Some((start, Tagged { pid: None, text: &line[start..], line: parsed }))
}

/// Where the path starts in text that may begin with an unknown prefix or unterminated output.
fn location_start(text: &[u8]) -> usize {
    if text.ends_with(b")") && split(text, "+0x").is_some() {
        return text.iter().rposition(|&byte| byte == b'(').unwrap_or(0);
    }
    let absolute = |at: usize| is_absolute(&text[at..]);
    let word = text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
    if text[word..].starts_with(b"<") {
        return word;
    }
    // A prefix may be glued to the path: `[job]src/a.c`, `stderr:src/a.c`, `....src/a.c`.
    let ends_prefix = |at: usize| match text[at] {
        b']' | b'|' | b'>' | b'"' | b'\'' | b'`' => true,
        b':' => {
            let alone = at == 1 || at > 1 && !text[at - 2].is_ascii_alphabetic();
            let is_drive = alone && absolute(at - 1);
            !is_drive && text.get(at + 1).is_some_and(|next| !next.is_ascii_digit())
        }
        b'.' => text[..at].ends_with(b"..") && text.get(at + 1) != Some(&b'/'),
        _ => false,
    };
    let first = (0..text.len()).rfind(|&at| ends_prefix(at)).map_or(0, |at| at + 1);
    if first > word || absolute(word) {
        return first.max(word);
    }
    // An absolute path may hold spaces. A relative one cannot be told from the words before it.
    let starts_word = |at: usize| at == first || text[at - 1].is_ascii_whitespace();
    let spaced = text[word..].iter().any(|byte| b"/\\".contains(byte));
    (first..word).rfind(|&at| spaced && starts_word(at) && absolute(at)).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_is_found_behind_any_prefix() {
        for (prefix, location) in [
            ("", "src/a.c:3:1"),
            ("worker 7 says ", "../a.c:3:1"),
            ("[job]", "src/a.c:3:1"),
            ("stderr:", "/src/a.c:3:1"),
            ("test_one ....", "a.c:3:1"),
            ("step: ", "/my code/a.c:3:1"),
            ("", r"C:\my code\a.c:3:1"),
            ("x ", "<unknown>"),
            ("x ", "(/bin/app+0x12)"),
        ] {
            assert_eq!(location_start(format!("{prefix}{location}").as_bytes()), prefix.len());
        }
    }
}
