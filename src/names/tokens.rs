//! The tokens of C and its kin, by which code is compared whatever its layout.
//!
//! Baselines store code as [`spell`] writes it, so both must stay as they are.

use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_till, take_until, take_while1};
use nom::character::complete::{anychar, char, none_of};
use nom::combinator::{opt, recognize, rest};
use nom::multi::{many_m_n, many0_count};
use nom::{IResult, Parser};

/// The tokens of `code`, each with its line from 1. Comments and directives are left out.
pub(crate) fn tokens(code: &str) -> impl Iterator<Item = (&str, u32)> {
    let (mut unread, mut line, mut starts_line) = (code, 1, true);
    std::iter::from_fn(move || {
        loop {
            unread = unread.trim_start_matches(' ');
            if let Some(token) = plain_token(unread) {
                (unread, starts_line) = (&unread[token.len()..], false);
                return Some((token, line));
            }
            let ignored =
                if starts_line { alt((blank, directive)).parse(unread) } else { blank(unread) };
            let is_token = ignored.is_err();
            let (after, text) = ignored.or_else(|_| token(unread)).ok()?;
            let (first, breaks) = (line, text.bytes().filter(|&it| it == b'\n').count() as u32);
            (unread, line, starts_line) =
                (after, line + breaks, !is_token && (starts_line || breaks > 0));
            if is_token {
                return Some((text, first));
            }
        }
    })
}

/// Whether a token is an identifier or a keyword.
pub(crate) fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| is_word(first) && !first.is_ascii_digit())
}

/// Tokens as one line: `char*p=grow(p, 2*n)`.
pub(crate) fn spell<'t>(tokens: impl IntoIterator<Item = &'t str>) -> String {
    let mut text = String::new();
    for mut token in tokens {
        let last = text.chars().next_back().unwrap_or('(');
        if last == '"' && token.starts_with('"') {
            // A formatter breaks a long string into several.
            (_, token) = (text.pop(), &token[1..]);
        } else if last == ','
            || last == '/' && token.starts_with(['*', '/'])
            || is_word(last) && token.starts_with(is_word)
        {
            text.push(' ');
        }
        text.push_str(token);
    }
    text
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A word or a mark that opens nothing. Most tokens are such, and need no parser.
fn plain_token(code: &str) -> Option<&str> {
    let length = match code.bytes().next().filter(u8::is_ascii_graphic)? {
        b'/' | b'#' | b'"' | b'\'' => return None,
        first if is_word(first.into()) => code.find(|it| !is_word(it)).unwrap_or(code.len()),
        _ => 1,
    };
    Some(&code[..length])
}

/// White space or a comment.
fn blank(input: &str) -> IResult<&str, &str, ()> {
    let space = take_while1(|next: char| next.is_whitespace() || next == '\u{feff}');
    let line_comment = recognize((tag("//"), take_till(|next| next == '\n')));
    // A comment that never ends takes the rest.
    let comment = recognize((tag("/*"), alt((recognize((take_until("*/"), tag("*/"))), rest))));
    alt((space, line_comment, comment)).parse(input)
}

/// `#define TWICE(x) \` and the lines that continue it.
fn directive(input: &str) -> IResult<&str, &str, ()> {
    let next = alt((tag("\\\n"), tag("\\\r\n"), recognize(none_of("\n"))));
    recognize((char('#'), many0_count(next))).parse(input)
}

/// A word, a number, a literal, or one character of punctuation.
fn token(input: &str) -> IResult<&str, &str, ()> {
    let inside = |ends| alt((recognize((char('\\'), anychar)), recognize(none_of(ends))));
    let string = recognize((char('"'), many0_count(inside("\"\n")), opt(char('"'))));
    let character = recognize((char('\''), many_m_n(1, 4, inside("'\n")), char('\'')));
    alt((take_while1(is_word), string, character, take(1_usize))).parse(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(code: &str) -> String {
        spell(tokens(code).map(|(token, _)| token))
    }

    #[test]
    fn layout_and_comments_make_no_difference() {
        let tight = r#"char *p=grow(p,"a // b",'"',n / *q);"#;
        let loose =
            "#define A \\\n  b\nchar * p /* c */ = grow( p, \"a /\" \"/ b\", // d\n '\"', n/ *q );";
        assert_eq!(spelt(tight), r#"char*p=grow(p, "a // b", '"', n/ *q);"#);
        assert_eq!(spelt(loose), spelt(tight));
        assert_eq!(spelt(&spelt(loose)), spelt(tight));
    }

    #[test]
    fn each_token_knows_its_line() {
        let found = Vec::from_iter(tokens("a /* 1\n2 */ b\n#if x\n  c # d"));
        assert_eq!(found, [("a", 1), ("b", 2), ("c", 4), ("#", 4), ("d", 4)]);
    }
}
