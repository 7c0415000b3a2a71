//! Splits XML into text and the few tags that matter.
//!
//! An XML parser would stop at the first fault and hold each text in memory. Real files are cut,
//! hold invalid UTF-8, and have reports written raw into their middle, with `vector<int>` and
//! `<null>` among the frames. So here whatever is not a known tag or an entity is text.

use std::io::BufRead;

use memchr::{memchr, memchr3, memmem};
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::attributes::Attributes;

use crate::input::limits::MAX_RECORD;
use crate::input::lookahead::Lookahead;

/// Room for the longest of the names in [`ELEMENTS`], and for the longest escape.
const PEEK_LENGTH: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Element {
    /// The root, or a group of tests.
    Suite,
    JunitCase,
    Failure,
    Skipped,
    CtestCase,
    CtestName,
    /// Anything else that holds a program's output.
    Output,
}

const ELEMENTS: &[(Element, &[&str])] = &[
    (Element::Suite, &["testsuites", "testsuite", "Site"]),
    (Element::JunitCase, &["testcase"]),
    (Element::Failure, &["failure", "error"]),
    (Element::Skipped, &["skipped"]),
    (Element::CtestCase, &["Test"]),
    (Element::CtestName, &["Name"]),
    (Element::Output, &["system-out", "system-err", "stackTrace", "Value", "Log", "Text"]),
    (Element::Output, &["StdOut", "StdErr", "PreContext", "PostContext"]),
];

pub(super) enum Token {
    Text(Vec<u8>),
    Open(Tag),
    Close(Element),
}

pub(super) struct Tag {
    pub(super) element: Element,
    /// True for `<tag/>`.
    pub(super) is_empty: bool,
    attributes: String,
}

impl Tag {
    pub(super) fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = Attributes::new(&self.attributes, 0);
        let found = attributes.with_checks(false).flatten().find(|it| it.key.as_ref() == name)?;
        let mut rest = found.value.as_bytes();
        let mut value = Vec::new();
        while !rest.is_empty() {
            rest = &rest[decode(rest, &mut value)..];
        }
        Some(String::from_utf8_lossy(&value).into_owned())
    }
}

#[derive(Default)]
pub(super) struct Tokens {
    in_cdata: bool,
    /// True after a letter or digit, where `<Value>` is a C++ template argument.
    after_word: bool,
}

impl Tokens {
    pub(super) fn next(&mut self, input: &mut Lookahead<'_>) -> Option<Token> {
        const CDATA: (&[u8], &[u8]) = (b"<![CDATA[", b"]]>");
        let ahead = input.peek(PEEK_LENGTH);
        let delimiter = if self.in_cdata { CDATA.1 } else { CDATA.0 };
        let mut text = Vec::new();
        let length = if ahead.is_empty() {
            return None;
        } else if ahead.starts_with(delimiter) {
            self.in_cdata = !self.in_cdata;
            delimiter.len()
        } else if self.in_cdata {
            let before_delimiter = ahead.len().saturating_sub(delimiter.len()).max(1);
            text.extend_from_slice(
                &ahead[..memmem::find(ahead, delimiter).unwrap_or(before_delimiter)],
            );
            text.len()
        } else if let Some(tag) = self.tag(input) {
            self.after_word = false;
            return Some(tag);
        } else {
            decode(input.buffered(), &mut text)
        };
        input.consume(length);
        self.after_word = text.last().is_some_and(u8::is_ascii_alphanumeric);
        Some(Token::Text(text))
    }

    fn tag(&self, input: &mut Lookahead<'_>) -> Option<Token> {
        let inside = input.buffered().strip_prefix(b"<")?;
        let closes = inside.starts_with(b"/");
        let inside = &inside[usize::from(closes)..];
        let ends_name = |byte: &u8| byte.is_ascii_whitespace() || b"/>".contains(byte);
        let name = &inside[..inside.iter().take(PEEK_LENGTH).position(ends_name)?];
        let is_named = |names: &[&str]| names.iter().any(|known| known.as_bytes() == name);
        let &(element, _) = ELEMENTS.iter().find(|(_, names)| is_named(names))?;
        if self.after_word && !closes {
            return None;
        }
        let start = 1 + name.len();
        let end = tag_end(input)?;
        let attributes = String::from_utf8_lossy(&input.buffered()[start..end]).into_owned();
        input.consume(end + 1);
        Some(match closes {
            true => Token::Close(element),
            false => Token::Open(Tag { element, is_empty: attributes.ends_with('/'), attributes }),
        })
    }
}

/// The offset of the `>` that ends the tag ahead. If another `<` comes first, this is text and no
/// tag.
fn tag_end(input: &mut Lookahead<'_>) -> Option<usize> {
    let (mut quote, mut opened) = (None, false);
    let mut is_boundary = |&byte: &u8| {
        match byte {
            b'<' => return std::mem::replace(&mut opened, true),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        byte == b'>' && quote.is_none()
    };
    let end = input.find_ahead(MAX_RECORD, |bytes| bytes.iter().position(&mut is_boundary))?;
    (input.buffered()[end] == b'>').then_some(end)
}

/// Adds one escape, or the text up to the next, to `text`. Gives the length that it took.
fn decode(bytes: &[u8], text: &mut Vec<u8>) -> usize {
    if let Some((character, length)) = escape(&bytes[..bytes.len().min(PEEK_LENGTH)]) {
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        return length;
    }
    let length = memchr3(b'<', b'&', b'[', &bytes[1..]).map_or(bytes.len(), |at| at + 1);
    text.extend_from_slice(&bytes[..length]);
    length
}

/// An entity, or CTest's spelling of a character that XML forbids, and its length.
fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let end = match bytes[0] {
        b'&' => memchr(b';', bytes)?,
        b'[' => memchr(b']', bytes)?,
        _ => return None,
    };
    let escape = str::from_utf8(&bytes[..end]).ok()?;
    let hexadecimal = escape.strip_prefix("&#x").or(escape.strip_prefix("[NON-XML-CHAR-0x"));
    let character = match (hexadecimal, escape.strip_prefix("&#")) {
        (Some(digits), _) => char::from_u32(u32::from_str_radix(digits, 16).ok()?),
        (_, Some(digits)) => char::from_u32(digits.parse().ok()?),
        _ => resolve_predefined_entity(escape.strip_prefix('&')?)?.chars().next(),
    };
    Some((character?, end + 1))
}
