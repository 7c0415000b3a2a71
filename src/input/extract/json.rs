//! JSON lines from docker, `go test -json`, Meson, libtest and journald, among plain lines.

use std::fmt;
use std::io::{self, BufRead};

use memchr::{memchr, memmem};
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::extractor::{Extract, Progress};
use super::text::TextBuffer;
use crate::input::limits::{MAX_RECORD, MIB};
use crate::input::lookahead::Lookahead;
use crate::input::test_log::outcome;
use crate::knowledge::TEST_RESULTS;
use crate::model::Outcome;

/// A log with no record within this many bytes of its start is plain text, and the rest of it goes
/// straight to the scanner.
const MAX_BYTES_BEFORE_RECORD: usize = MIB;
/// docker splits longer lines into records of this size.
const DOCKER_PIECE: usize = 16 * 1024;
/// How the fields that hold text begin, by which a damaged record is still recognised.
const TEXT_FIELDS: [&str; 5] =
    ["\"log\":", "\"Output\":", "\"stdout\":", "\"stderr\":", "\"MESSAGE\":"];

#[derive(Default)]
pub(in crate::input) struct JsonLines {
    plain_bytes: usize,
    has_records: bool,
    mid_plain_line: bool,
    /// The Go test whose output came last.
    test: Option<String>,
}

/// The fields of all the formats.
#[derive(Deserialize)]
struct Record {
    // docker
    log: Option<String>,
    // Go
    #[serde(rename = "Action")]
    action: Option<String>,
    #[serde(rename = "Test")]
    test: Option<String>,
    #[serde(rename = "Output")]
    output: Option<String>,
    // Meson and libtest
    name: Option<String>,
    #[serde(alias = "event")]
    result: Option<String>,
    stdout: Option<String>,
    stderr: Option<String>,
    // journald
    #[serde(rename = "MESSAGE")]
    message: Option<Message>,
    #[serde(rename = "_PID")]
    pid: Option<String>,
}

/// A string, or an array of bytes when it has control characters.
#[derive(Default)]
struct Message(Vec<u8>);

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_bytes(Self::default())
    }
}

impl<'de> Visitor<'de> for Message {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string or an array of bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.to_vec()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut bytes: A) -> Result<Self, A::Error> {
        while let Some(byte) = bytes.next_element()? {
            self.0.push(byte);
        }
        Ok(self)
    }
}

impl Extract for JsonLines {
    fn step(&mut self, input: &mut Lookahead<'_>, text: &mut TextBuffer) -> io::Result<Progress> {
        let Some(&first) = input.peek(1).first() else { return Ok(Progress::Done) };
        if !self.has_records && self.plain_bytes >= MAX_BYTES_BEFORE_RECORD {
            return Ok(Progress::Done);
        }
        if first == b'{' && !self.mid_plain_line && self.take_record(input, text) {
            return Ok(Progress::More);
        }
        let ahead = input.buffered();
        let length = memmem::find(ahead, b"\n{").map_or(ahead.len(), |at| at + 1);
        text.push(&ahead[..length]);
        self.mid_plain_line = text.mid_line;
        self.plain_bytes = self.plain_bytes.saturating_add(length);
        input.consume(length);
        Ok(Progress::More)
    }
}

impl JsonLines {
    /// Takes the next line, if it is a record.
    fn take_record(&mut self, input: &mut Lookahead<'_>, text: &mut TextBuffer) -> bool {
        let newline = input.find_ahead(MAX_RECORD, |bytes| memchr(b'\n', bytes));
        let length = newline.map_or(input.buffered().len().min(MAX_RECORD), |at| at + 1);
        let line = String::from_utf8_lossy(&input.buffered()[..length]);
        let is_known =
            serde_json::from_str(&line).is_ok_and(|record| self.write(record, &line, text));
        if !is_known {
            if !TEXT_FIELDS.iter().any(|field| line.contains(field)) {
                return false;
            }
            text.push_lines(salvage(&line).as_bytes());
            if length == MAX_RECORD {
                text.error("a JSON record is longer than the limit of 64 MiB");
            }
        }
        self.has_records = true;
        input.consume(length);
        true
    }

    /// False for a record of no known format.
    fn write(&mut self, record: Record, line: &str, text: &mut TextBuffer) -> bool {
        match record {
            Record { log: Some(log), .. } => {
                text.push(log.as_bytes());
                // Log shippers drop the newline that docker keeps.
                if log.is_empty() || !log.ends_with('\n') && log.len() < DOCKER_PIECE {
                    text.push(b"\n");
                }
            }
            Record { action: Some(action), test, output, .. } => {
                self.write_go(&action, test, &output.unwrap_or_default(), text);
            }
            Record { name: Some(name), result: Some(result), stdout, stderr, .. } => {
                text.begin_test(&name);
                [stdout, stderr].iter().flatten().for_each(|part| text.push_lines(part.as_bytes()));
                other_output(line).for_each(|quoted| text.push_lines(quoted.as_bytes()));
                text.end_test(outcome(&result));
            }
            Record { message: Some(message), pid, .. } => {
                // The prefix of journalctl's text form, by which the scanner keeps processes apart.
                text.push(
                    format!("journal process[{}]: ", pid.as_deref().unwrap_or("0")).as_bytes(),
                );
                text.push(&message.0);
                text.push(b"\n");
            }
            _ => return false,
        }
        true
    }

    fn write_go(
        &mut self,
        action: &str,
        test: Option<String>,
        output: &str,
        text: &mut TextBuffer,
    ) {
        if test != self.test {
            match &test {
                Some(name) => text.begin_test(name),
                None => text.end_test(Outcome::Unknown),
            }
            self.test = test;
        }
        text.push(output.as_bytes());
        if TEST_RESULTS.go_ends.iter().any(|end| end == action) && self.test.take().is_some() {
            text.end_test(outcome(action));
        }
    }
}

/// A test's other fields that hold several lines, as JSON. Harnesses name its output as they like.
fn other_output(record: &str) -> impl Iterator<Item = String> {
    let fields: Map<String, Value> = serde_json::from_str(record).unwrap_or_default();
    let others = fields.into_iter().filter(|(name, _)| name != "stdout" && name != "stderr");
    others.map(|(_, value)| value.to_string()).filter(|json| json.contains("\\n"))
}

/// The text in JSON that is cut or damaged, with each string on lines of its own.
pub(super) fn salvage(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    let mut characters = json.chars();
    while let Some(character) = characters.next() {
        text.extend(match character {
            '"' => Some('\n'),
            '\\' => match characters.next() {
                Some('n') => Some('\n'),
                Some('r') => Some('\r'),
                Some('t') => Some('\t'),
                Some('u') => {
                    let digits: String = characters.by_ref().take(4).collect();
                    u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
                }
                other => other,
            },
            _ => Some(character),
        });
    }
    text
}
