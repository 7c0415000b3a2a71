//! Wildcard patterns for names and paths.
//!
//! The grammars hold thousands of these and a run tries each a few times at most, so they are
//! matched straight from their text. A glob crate would compile them all first.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Text;
use crate::names::{each_word, file_name};

/// Patterns that each match a whole name: `*` is any text, `?` one byte, `[A-Z]` one of a set.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Globs(Vec<Text>);

impl Globs {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|glob| &**glob)
    }

    pub(crate) fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(crate) fn matches(&self, text: impl AsRef<[u8]>) -> bool {
        self.iter().any(|glob| last_star(glob.as_bytes(), text.as_ref()).is_some())
    }

    /// Whether a pattern matches one of the words in `name`.
    pub(crate) fn match_word(&self, name: &str) -> bool {
        each_word(name).any(|word| self.matches(&*word))
    }

    /// What the last `*` of the first matching pattern stands for.
    pub(crate) fn capture<'t>(&self, text: &'t str) -> Option<Cow<'t, str>> {
        let found = self.iter().find_map(|glob| last_star(glob.as_bytes(), text.as_bytes()));
        found.map(String::from_utf8_lossy)
    }

    /// Whether a pattern matches the file name of `path`, or all of it if the pattern has a slash.
    pub(crate) fn match_module(&self, path: &str) -> bool {
        let name = file_name(path);
        self.iter().any(|glob| is_match(glob, if glob.contains('/') { path } else { name }))
    }

    /// Whether a pattern matches a tail of `path` that starts at a folder. A pattern that starts
    /// with `./` matches only the whole of a relative path.
    pub(crate) fn match_tail(&self, path: &Tails<'_>) -> bool {
        self.iter().any(|glob| match glob.strip_prefix("./") {
            Some(whole) => is_match(whole, path.0[0].trim_start_matches("../")),
            None => path.0.iter().any(|tail| is_match(glob, tail)),
        })
    }
}

/// A normal path and its tails, split once to be tried against many patterns.
pub(crate) struct Tails<'p>(Vec<&'p str>);

impl<'p> Tails<'p> {
    /// No real path is deeper, and the bound keeps matching linear in the path's length.
    const MOST: usize = 64;

    pub(crate) fn new(path: &'p str) -> Self {
        let tails = path.rmatch_indices('/').take(Self::MOST).map(|(at, _)| &path[at + 1..]);
        Self(std::iter::once(path).chain(tails).collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &'p str> {
        self.0.iter().copied()
    }
}

/// The text before a pattern's first wildcard.
pub(crate) fn literal_start(glob: &str) -> &str {
    &glob[..glob.bytes().position(is_wildcard).unwrap_or(glob.len())]
}

pub(crate) fn is_match(glob: &str, text: impl AsRef<[u8]>) -> bool {
    last_star(glob.as_bytes(), text.as_ref()).is_some()
}

/// If `glob` matches `text`, the part that its last `*` took.
#[inline]
fn last_star<'t>(glob: &[u8], text: &'t [u8]) -> Option<&'t [u8]> {
    // Nearly every try fails at the first byte.
    let may_match =
        glob.first().is_none_or(|first| is_wildcard(*first) || text.first() == Some(first));
    if may_match { backtrack(glob, text) } else { None }
}

fn is_wildcard(byte: u8) -> bool {
    matches!(byte, b'*' | b'?' | b'[')
}

fn backtrack<'t>(glob: &[u8], text: &'t [u8]) -> Option<&'t [u8]> {
    let (mut g, mut t) = (0, 0);
    // Where the pattern goes on after the latest star, and the range that the star has taken.
    let mut star: Option<(usize, usize, usize)> = None;
    loop {
        if glob.get(g) == Some(&b'*') {
            g += 1;
            if g == glob.len() {
                return Some(&text[t..]);
            }
            star = Some((g, t, t));
        } else if t == text.len() {
            return (g == glob.len()).then(|| star.map_or(&text[..0], |(_, a, b)| &text[a..b]));
        } else if let Some(length) = match_one(&glob[g..], text[t]) {
            g += length;
            t += 1;
        } else {
            let (resume, _, end) = star.as_mut()?;
            *end += 1;
            if let [a, b, ..] = glob[*resume..]
                && !is_wildcard(a)
                && !is_wildcard(b)
            {
                *end += text[*end..].windows(2).position(|pair| pair == [a, b])?;
            }
            (g, t) = (*resume, *end);
        }
    }
}

/// The length of the pattern's first element, if that matches `byte`.
#[inline]
fn match_one(glob: &[u8], byte: u8) -> Option<usize> {
    match *glob.first()? {
        b'?' => Some(1),
        // A bracket that opens no set, as in `operator[]`, stands for itself.
        b'[' => match glob.iter().position(|&b| b == b']') {
            Some(end @ 2..) => in_set(&glob[1..end], byte).then_some(end + 1),
            _ => (byte == b'[').then_some(1),
        },
        literal => (literal == byte).then_some(1),
    }
}

fn in_set(set: &[u8], byte: u8) -> bool {
    match set {
        [] => false,
        [low, b'-', high, rest @ ..] => (*low..=*high).contains(&byte) || in_set(rest, byte),
        [one, rest @ ..] => *one == byte || in_set(rest, byte),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn globs(patterns: &[&str]) -> Globs {
        Globs(patterns.iter().map(|&pattern| pattern.to_owned().into()).collect())
    }

    #[test]
    fn a_pattern_matches_the_whole_name() {
        assert!(is_match("cuda[A-Z]*", "cudaMalloc"));
        assert!(!is_match("cuda[A-Z]*", "cuda_helper"));
        assert!(is_match("*_new", "a_new_new"));
        assert!(!is_match("*_new", "a_new_b"));
        assert!(is_match("operator[]", "operator[]"));
        assert!(!is_match("ini?", "ini"));
    }

    #[test]
    fn the_last_star_is_captured() {
        assert_eq!(globs(&["x*Create*"]).capture("xsCreateVec").as_deref(), Some("Vec"));
        assert_eq!(globs(&["evp_*_new"]).capture("evp_md_ctx_new").as_deref(), Some("md_ctx"));
    }

    #[test]
    fn a_file_matches_from_a_folder_on() {
        let patterns = globs(&["glib/g*.c", "./nptl/*"]);
        assert!(patterns.match_tail(&Tails::new("../glib/gmem.c")));
        assert!(!patterns.match_tail(&Tails::new("/src/myglib/gmem.c")));
        assert!(patterns.match_tail(&Tails::new("../nptl/once.c")));
        assert!(!patterns.match_tail(&Tails::new("/src/nptl/once.c")));
    }
}
