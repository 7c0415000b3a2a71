//! Numbers, lists and names as a person would write them.

use std::borrow::Cow;
use std::fmt::Display;

use textwrap::core::display_width;

pub(super) use crate::prose::{count, list, number};

/// `40 bytes`, `1.6 KiB`.
pub(super) fn size(bytes: u64) -> String {
    match bytes.checked_ilog(1024).map_or(0, |power| power.min(4)) {
        0 => count(bytes, "byte"),
        power => {
            let unit = ["KiB", "MiB", "GiB", "TiB"][power as usize - 1];
            format!("{:.1} {unit}", bytes as f64 / 1024_u64.pow(power) as f64)
        }
    }
}

/// A word of the vocabulary without its hyphens: `user bug`.
pub(super) fn spaced(word: impl Display) -> String {
    word.to_string().replace('-', " ")
}

/// The start of `text`, in at most `width` columns.
pub(super) fn head(text: &str, width: usize) -> Cow<'_, str> {
    if fitting(text.chars(), width) == text.len() {
        return text.into();
    }
    format!("{}...", &text[..fitting(text.chars(), width.saturating_sub(3))]).into()
}

/// The end of `text`, in at most `width` columns.
pub(super) fn tail(text: &str, width: usize) -> Cow<'_, str> {
    if fitting(text.chars(), width) == text.len() {
        return text.into();
    }
    let kept = fitting(text.chars().rev(), width.saturating_sub(3));
    format!("...{}", &text[text.len() - kept..]).into()
}

/// The start and the end of `text`, in about `width` columns.
pub(super) fn ends(text: &str, width: usize) -> Cow<'_, str> {
    if fitting(text.chars(), width) == text.len() {
        return text.into();
    }
    let start = &text[..fitting(text.chars(), width / 2)];
    format!("{start}{}", tail(text, width / 2)).into()
}

/// How many bytes of `characters` fit. Each takes a column at least, so that this bounds size too.
fn fitting(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |next: &char| {
        used += display_width(next.encode_utf8(&mut [0; 4])).max(1);
        used <= width
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

/// The parts of `text`, each with whether it stands between backticks. With an odd number of
/// them, as in a linker's quotes, none does.
pub(super) fn spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let parts = if text.matches('`').count().is_multiple_of(2) { usize::MAX } else { 1 };
    text.splitn(parts, '`').zip([false, true].into_iter().cycle())
}

/// A function without its template arguments, its parameters and the standard libraries' inline
/// namespaces.
pub(super) fn function(printed: &str) -> String {
    const INLINE: [&str; 3] = ["std::__1::", "std::__cxx11::", "std::__ndk1::"];
    let name = crate::names::qualified_name(printed);
    match INLINE.iter().find_map(|namespace| name.strip_prefix(namespace)) {
        Some(rest) => format!("std::{rest}"),
        None => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_easily() {
        assert_eq!([0, 999, 1000, 1_234_567].map(number), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([0, 1, 1640, 3 << 30].map(size), ["0 bytes", "1 byte", "1.6 KiB", "3.0 GiB"]);
    }

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(head("pool.cpp", 8), "pool.cpp");
        assert_eq!(head("日本語のパス", 8), "日本...");
        assert_eq!(ends("cc -g a.o b.o -o app", 18), "cc -g a.o...-o app");
        assert_eq!(tail("src/日本語.c", 8), "...語.c");
    }

    #[test]
    fn template_noise_is_dropped() {
        let printed = "void std::__1::vector<int, std::__1::allocator<int> >::assign<int*>(int*)";
        assert_eq!(function(printed), "std::vector::assign");
    }
}
