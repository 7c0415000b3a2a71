//! piglit's results.json: one object, often of hundreds of megabytes, read a test at a time.

use std::io::{self, BufRead};

use serde::Deserialize;

use super::extractor::{Extract, Progress};
use super::json::salvage;
use super::text::TextBuffer;
use crate::input::limits::MAX_RECORD;
use crate::input::lookahead::Lookahead;
use crate::input::test_log::outcome;

#[derive(Default)]
pub(in crate::input) struct Piglit {
    position: Position,
}

#[derive(Default, PartialEq)]
enum Position {
    #[default]
    Start,
    Root,
    Tests,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Test {
    result: String,
    out: String,
    err: String,
}

impl Extract for Piglit {
    fn step(&mut self, input: &mut Lookahead<'_>, text: &mut TextBuffer) -> io::Result<Progress> {
        match (next_token(input), &self.position) {
            (Some(b'{'), Position::Start) | (Some(b'}'), Position::Tests) => {
                self.position = Position::Root;
                input.consume(1);
            }
            (Some(b'}'), _) => {
                input.consume(1);
                return Ok(Progress::Done);
            }
            _ => {
                if self.read_field(input, text).is_none() {
                    text.error("the JSON is cut short, or one test passes the limit of 64 MiB");
                    return Ok(Progress::Done);
                }
            }
        }
        Ok(Progress::More)
    }
}

impl Piglit {
    fn read_field(&mut self, input: &mut Lookahead<'_>, text: &mut TextBuffer) -> Option<()> {
        let key: String = serde_json::from_str(&take_value(input, text)?).ok()?;
        let is_object = next_token(input)? == b'{';
        if self.position == Position::Root && key == "tests" && is_object {
            self.position = Position::Tests;
            input.consume(1);
        } else if self.position == Position::Root {
            take_value(input, text)?;
        } else {
            text.begin_test(&key);
            let json = take_value(input, text)?;
            let test = serde_json::from_str(&json)
                .unwrap_or_else(|_| Test { err: salvage(&json), ..Test::default() });
            text.push_lines(test.out.as_bytes());
            text.push_lines(test.err.as_bytes());
            text.end_test(outcome(&test.result));
        }
        Some(())
    }
}

/// The first byte of the next key, value or closing brace.
fn next_token(input: &mut Lookahead<'_>) -> Option<u8> {
    input.skip_while(|byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b':'));
    input.peek(1).first().copied()
}

/// The JSON of the next key or value. If it is cut or too long, its strings go to `text` instead.
fn take_value(input: &mut Lookahead<'_>, text: &mut TextBuffer) -> Option<String> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    let mut ends_value = |&byte: &u8| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b',' | b':' | b'}' | b']' if depth == 0 => return true,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        false
    };
    let end = input.find_ahead(MAX_RECORD, |bytes| bytes.iter().position(&mut ends_value));
    let length = end.unwrap_or(input.buffered().len());
    let json = String::from_utf8_lossy(&input.buffered()[..length]).into_owned();
    input.consume(length);
    if end.is_none() {
        text.push_lines(salvage(&json).as_bytes());
    }
    end.map(|_| json)
}
