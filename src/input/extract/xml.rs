//! JUnit XML, and the XML of CTest's dashboards.

mod token;

use std::io::{self, Cursor, Read};

use base64::Engine;
use flate2::bufread::ZlibDecoder;
use memchr::memmem;

use self::token::{Element, Tag, Token, Tokens};
use super::extractor::{Extract, Progress};
use super::text::TextBuffer;
use crate::input::limits::{Budget, MAX_RECORD, MIB};
use crate::input::lookahead::Lookahead;
use crate::input::test_log::outcome;
use crate::knowledge::TEST_RESULTS;
use crate::model::Outcome;
use crate::names::file_name;

pub(in crate::input) struct Xml<'a> {
    budget: &'a Budget,
    tokens: Tokens,
    /// The test that the whole file is about, as for a Bazel `test.xml`, and its outcome so far.
    /// The file's cases are then not tests of their own.
    file_test: Option<(&'a str, Outcome)>,
    /// Meson gives each case its project as a class, which is no part of the test's name.
    is_meson: bool,
    open_suites: usize,
    has_cases: bool,
    case: Option<Case>,
    /// The open element's content so far, if it can be used only once it is complete.
    buffered: Option<(BufferedKind, Vec<u8>)>,
    inflating: Option<ZlibDecoder<Cursor<Vec<u8>>>>,
}

/// What an element holds whose content is buffered.
enum BufferedKind {
    /// The name of a CTest test.
    Name,
    /// The body of a JUnit `<failure>`, `<error>` or `<skipped>`.
    Failure,
    /// Output that CTest has encoded.
    Base64 { compressed: bool },
}

/// A test case that has begun.
struct Case {
    outcome: Outcome,
    /// The start of its output.
    output: Vec<u8>,
    /// The messages and bodies of its failures, which often quote each other and the output.
    failures: Vec<Vec<u8>>,
}

impl Extract for Xml<'_> {
    fn step(&mut self, input: &mut Lookahead<'_>, text: &mut TextBuffer) -> io::Result<Progress> {
        if self.inflating.is_some() {
            return self.inflate(text).map(|()| Progress::More);
        }
        match self.tokens.next(input) {
            Some(Token::Text(bytes)) => self.write(&bytes, text),
            Some(Token::Open(tag)) => {
                self.flush_buffered(text);
                self.open(&tag, text);
                if tag.is_empty {
                    self.close(tag.element, text);
                }
            }
            Some(Token::Close(element)) => self.close(element, text),
            None if self.buffered.is_some() => self.flush_buffered(text),
            None => {
                self.finish(text);
                return Ok(Progress::Done);
            }
        }
        Ok(Progress::More)
    }
}

impl<'a> Xml<'a> {
    pub(in crate::input) fn new(budget: &'a Budget, input: &str, test: Option<&'a str>) -> Self {
        Self {
            budget,
            tokens: Tokens::default(),
            file_test: test.map(|name| (name, Outcome::Passed)),
            is_meson: file_name(input).starts_with(&TEST_RESULTS.meson_files),
            open_suites: 0,
            has_cases: false,
            case: None,
            buffered: None,
            inflating: None,
        }
    }

    fn open(&mut self, tag: &Tag, text: &mut TextBuffer) {
        match tag.element {
            Element::Suite => {
                if let (0, Some((name, _))) = (self.open_suites, self.file_test) {
                    text.begin_test(name);
                }
                self.open_suites += 1;
            }
            Element::JunitCase => {
                let status = tag.attribute("status").map(|status| outcome(&status));
                let failed = status.filter(|&outcome| outcome == Outcome::Failed);
                self.begin_case(failed.unwrap_or(Outcome::Passed), text);
                if self.file_test.is_none() {
                    text.begin_test(&junit_name(tag, self.is_meson));
                }
            }
            // Without a status, it is only an entry in the list of tests.
            Element::CtestCase => {
                if let Some(status) = tag.attribute("Status") {
                    self.begin_case(outcome(&status), text);
                }
            }
            Element::CtestName if self.case.is_some() => {
                self.buffered = Some((BufferedKind::Name, Vec::new()));
            }
            Element::Failure | Element::Skipped => {
                if let Some(case) = &mut self.case {
                    let failed = tag.element == Element::Failure;
                    case.outcome =
                        case.outcome.min(if failed { Outcome::Failed } else { Outcome::Unknown });
                }
                self.add_failure(tag.attribute("message").unwrap_or_default().into_bytes(), text);
                self.buffered = Some((BufferedKind::Failure, Vec::new()));
            }
            Element::Output if tag.attribute("encoding").is_some_and(|it| it == "base64") => {
                let compressed = tag.attribute("compression").is_some();
                self.buffered = Some((BufferedKind::Base64 { compressed }, Vec::new()));
            }
            Element::CtestName | Element::Output => {}
        }
    }

    fn close(&mut self, element: Element, text: &mut TextBuffer) {
        self.flush_buffered(text);
        match element {
            Element::Suite => self.open_suites = self.open_suites.saturating_sub(1),
            Element::JunitCase | Element::CtestCase => self.end_case(text),
            _ => {}
        }
    }

    fn finish(&mut self, text: &mut TextBuffer) {
        if self.has_cases && self.open_suites > 0 {
            text.error("the XML is cut short");
        }
        self.end_case(text);
        if let Some((_, outcome)) = self.file_test {
            text.end_test(outcome);
        }
    }

    fn begin_case(&mut self, outcome: Outcome, text: &mut TextBuffer) {
        self.end_case(text);
        self.has_cases = true;
        self.case = Some(Case { outcome, output: Vec::new(), failures: Vec::new() });
    }

    fn end_case(&mut self, text: &mut TextBuffer) {
        let Some(mut case) = self.case.take() else { return };
        case.failures.sort_by_key(|failure| std::cmp::Reverse(failure.len()));
        for failure in case.failures {
            if !is_repeated_in(&failure, &case.output) {
                text.push_lines(&failure);
                case.output.extend(failure);
            }
        }
        match &mut self.file_test {
            Some((_, outcome)) if case.outcome == Outcome::Failed => *outcome = case.outcome,
            Some(_) => {}
            None => text.end_test(case.outcome),
        }
    }

    /// Keeps a failure until its case ends, so that it can be dropped if it only repeats the
    /// output. Past 16 failures or 1 MiB, it is passed on unchecked.
    fn add_failure(&mut self, failure: Vec<u8>, text: &mut TextBuffer) {
        match &mut self.case {
            Some(case) if case.failures.len() < 16 && failure.len() <= MIB => {
                case.failures.push(failure);
            }
            _ => text.push_lines(&failure),
        }
    }

    fn write(&mut self, bytes: &[u8], text: &mut TextBuffer) {
        let Some((kind, content)) = &mut self.buffered else {
            if let Some(case) = self.case.as_mut().filter(|case| case.output.len() < MIB) {
                case.output.extend_from_slice(bytes);
            }
            if memmem::find(bytes, TEST_RESULTS.ctest_cut.as_bytes()).is_some() {
                text.note("ctest cut the output of some tests; its LastTest.log has all of it");
            }
            return text.push(bytes);
        };
        content.extend_from_slice(bytes);
        if content.len() > MAX_RECORD {
            match kind {
                BufferedKind::Base64 { .. } => {
                    text.error("a base64 value passes the limit of 64 MiB");
                }
                BufferedKind::Name | BufferedKind::Failure => text.push(content),
            }
            self.buffered = None;
        }
    }

    /// Ends the current line, and uses the buffered content now that its element is complete.
    fn flush_buffered(&mut self, text: &mut TextBuffer) {
        text.end_line();
        match self.buffered.take() {
            None => {}
            Some((BufferedKind::Name, name)) => {
                text.begin_test(String::from_utf8_lossy(&name).trim());
            }
            Some((BufferedKind::Failure, failure)) => self.add_failure(failure, text),
            Some((BufferedKind::Base64 { compressed }, mut digits)) => {
                digits.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
                // One digit alone, where the file was cut, makes no byte.
                digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
                match BASE64.decode(&digits) {
                    Ok(bytes) if compressed => {
                        self.inflating = Some(ZlibDecoder::new(Cursor::new(bytes)));
                    }
                    Ok(bytes) => text.push_lines(&bytes),
                    Err(_) => text.error("a base64 value is damaged"),
                }
            }
        }
    }

    fn inflate(&mut self, text: &mut TextBuffer) -> io::Result<()> {
        let mut piece = [0; 16 * 1024];
        let Some(mut decoder) = self.inflating.take() else { return Ok(()) };
        match decoder.read(&mut piece) {
            Ok(0) => text.end_line(),
            Ok(count) => {
                self.write(&piece[..self.budget.expand(count)?], text);
                self.inflating = Some(decoder);
            }
            Err(_) => text.error("a compressed value is damaged"),
        }
        Ok(())
    }
}

const BASE64: base64::engine::GeneralPurpose = base64::engine::GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    base64::engine::general_purpose::NO_PAD.with_decode_allow_trailing_bits(true),
);

/// `Suite.Case`, or the name alone where it repeats the class, as under ctest.
fn junit_name(case: &Tag, is_meson: bool) -> String {
    let name = case.attribute("name").unwrap_or_default();
    let class = case.attribute("classname").unwrap_or_default();
    let repeats_class = name == class || name.split([' ', ':']).any(|word| word == class);
    if is_meson || class.is_empty() || repeats_class { name } else { format!("{class}.{name}") }
}

/// Whether the lines of `failure` appear in `text`, in order.
fn is_repeated_in(failure: &[u8], mut text: &[u8]) -> bool {
    failure
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .all(|line| memmem::find(text, line).map(|at| text = &text[at + line.len()..]).is_some())
}
