//! Picks the lines of one log that matter, and gives each to the reader that it belongs to.

use std::ops::Range;

use memchr::memchr2;

use super::blocks::Block;
use super::build_context::History;
use super::cursor::Cursor;
use super::failures::Failures;
use super::hit::Hit;
use super::line::Line;
use super::matchers::Matchers;
use super::passing_cases::PassingCases;
use super::prefilter::Search;
use super::prefix::{GrepLineNumbers, Head, PrefixStripper};
use super::reports::OpenReports;
use super::scanned::Scanned;
use super::sink::{Detail, Ending, Sink};
use super::test_tracker::{TestScope, TestTracker};
use super::toolchain::{LineContext, Toolchain};
use super::trigger::Trigger;
use super::unfold::{unfold, without_closing_quote};
use crate::input::TestBoundary;
use crate::knowledge::Marker;

/// A string inside a string with bare colour codes takes three turns.
const MAX_UNFOLDING: usize = 6;
const MAX_REPEATED_PREFIX: usize = 256;
/// After a repeat, the prefilter searches as far as the first line of the next is likely to be.
const LEAST_REACH: u64 = 90;

pub(super) struct Dispatcher<'a, 's> {
    matchers: &'a Matchers<'a>,
    sink: Sink<'s>,
    search: Search<'a>,
    grep_numbers: GrepLineNumbers,
    prefixes: PrefixStripper<'a>,
    tests: TestTracker<'a>,
    reports: OpenReports<'a>,
    toolchain: Toolchain<'a>,
    failures: Failures,
    /// The offset in the log at which a repeat was last skipped.
    last_repeat: Option<u64>,
    /// The number of the line that is read next.
    line_number: u64,
    /// False when the text so far ends inside a line, which then counts as one more.
    ends_with_break: bool,
    /// How many lines lie around the one that is being read, each quoting the next.
    unfolding: usize,
    /// Buffers for the hits of one block and of one line.
    hits: Vec<Hit>,
    line_hits: Vec<Hit>,
    /// Turns the fast paths off, as `Scanner::plain` asks.
    #[cfg(any(test, fuzzing))]
    pub(super) plain: bool,
}

impl<'a, 's> Dispatcher<'a, 's> {
    pub(super) fn new(matchers: &'a Matchers<'a>, detail: Detail, sink: Sink<'s>) -> Self {
        Self {
            matchers,
            sink,
            search: matchers.prefilter.search(),
            grep_numbers: GrepLineNumbers::default(),
            prefixes: matchers.prefixes.stripper(),
            tests: TestTracker::default(),
            reports: OpenReports::new(matchers.rules, &matchers.phrases, detail),
            toolchain: Toolchain::new(matchers.rules),
            failures: Failures::default(),
            last_repeat: None,
            line_number: 1,
            ends_with_break: true,
            unfolding: 0,
            hits: Vec::new(),
            line_hits: Vec::new(),
            #[cfg(any(test, fuzzing))]
            plain: false,
        }
    }

    pub(super) fn line_number(&self) -> u64 {
        self.line_number
    }

    pub(super) fn read(&mut self, block: &Block<'_>) {
        let (mut hits, mut start) = (std::mem::take(&mut self.hits), block.start);
        while start < block.text.len() {
            let text = &block.text[start..];
            // Another repeat may soon follow the last, and then needs no search.
            let since = self.last_repeat.map(|at| (block.offset + start as u64).saturating_sub(at));
            let reach = since.map_or(u64::MAX, |since| LEAST_REACH + since / 4);
            let reach = reach.min(text.len() as u64) as usize;
            let length =
                memchr2(b'\n', b'\r', &text[reach..]).map_or(text.len(), |n| reach + n + 1);
            self.find_hits(text, length, &mut hits);
            self.toolchain.late_clues.glance(&text[..length]);
            let mut cursor = Cursor { text, at: 0, end: length, hits: &hits };
            self.read_lines(&Block { start, ..*block }, &mut cursor);
            start += cursor.at;
        }
        self.toolchain.late_clues.read(block);
        let last = block.text[block.start..].last();
        self.ends_with_break = last.map_or(self.ends_with_break, |&last| last == b'\n');
        self.hits = hits;
    }

    pub(super) fn cross_boundary(&mut self, boundary: &TestBoundary) {
        self.tests.cross_boundary(boundary, self.line_number, &mut |it| self.sink.send_ending(it));
    }

    /// Reads the lines that the prefilter has searched, and any repeat that goes on past them.
    fn read_lines<'t>(&mut self, block: &Block<'t>, cursor: &mut Cursor<'t>) {
        let (mut cases, mut last_head) =
            (PassingCases::new(&self.matchers.bearings), Head::default());
        while cursor.at < cursor.end {
            if !self.reads_every_line() {
                self.line_number += cursor.skip_to_hit(cases.needless_from(cursor.at));
                if cursor.at == cursor.end {
                    return;
                }
                if self.skim_marker(&last_head, cursor) {
                    continue;
                }
            }
            let start = cursor.at;
            let (head, hits) = self.step(block, cursor);
            last_head = head;
            if self.reads_every_line() {
                if self.skip_repeats(head, cursor) {
                    self.last_repeat = Some(block.offset + (block.start + cursor.at) as u64);
                }
            } else if let [hit] = hits
                && cases.is_last_known(hit)
            {
                cases.look_ahead((head, start..hit.at), cursor, &mut self.prefixes);
            }
        }
    }

    /// Reads the line at `cursor`, and returns its prefixes and its hits.
    #[inline]
    fn step<'t, 'c>(
        &mut self,
        block: &Block<'t>,
        cursor: &mut Cursor<'c>,
    ) -> (Head<'t>, &'c [Hit]) {
        let (range, hits) = cursor.next_line();
        // A carriage return ends a line too, but only line feeds are counted, as editors do.
        let counted = cursor.text.get(range.end) == Some(&b'\n');
        let head =
            if range.is_empty() { Head::default() } else { self.read_line(block, range, hits) };
        self.line_number += u64::from(counted);
        (head, hits)
    }

    /// The fast path of [`Self::step`], for a line that has the prefixes `head` and then only a
    /// marker in a known shape. Returns whether it was one.
    #[inline]
    fn skim_marker(&mut self, head: &Head<'_>, cursor: &mut Cursor<'_>) -> bool {
        let mut after = *cursor;
        let (range, &[Hit { literal, .. }]) = after.next_line() else { return false };
        let (whole, number) = (&cursor.text[range.clone()], self.line_number);
        if let Trigger::Marker(marker) = self.matchers.triggers[literal]
            && let Some(text) = head.strip_from(whole).map(<[u8]>::trim_ascii)
            && let Some(groups) = self.tests.known_groups(literal, text)
            && !self.grep_numbers.may_number(whole)
        {
            let line = Line { text, number, stream: &head.stream, is_quiet: false };
            let mut on_ending = |ending: Ending<'_>| self.sink.send_ending(ending);
            self.tests.read_groups(marker, &line, groups.texts(text), &mut on_ending);
            self.line_number += u64::from(cursor.text.get(range.end) == Some(&b'\n'));
            *cursor = after;
            return true;
        }
        false
    }

    /// Moves `cursor` past the lines that go on with repeats, on the stream of `head` or any other.
    /// Returns whether that stream has one.
    fn skip_repeats(&mut self, head: Head<'_>, cursor: &mut Cursor<'_>) -> bool {
        let may_skip = !(self.tests.awaits_name() || self.grep_numbers.are_seen());
        if !(may_skip && self.reports.is_repeating(head.stream.key())) {
            return false;
        }
        let Self { reports, prefixes, line_number, sink, .. } = self;
        let start = cursor.text.get(cursor.at..).unwrap_or_default();
        let mut rest = reports.extend_repeat(&head, start, line_number, sink);
        while reports.any_open_beside(head.stream.key())
            && let Some(length) = memchr2(b'\n', b'\r', rest)
        {
            let (before, (head, payload)) = (rest.len(), prefixes.strip(&rest[..length]));
            // Without a payload, a prefix may lack the space that it otherwise ends with.
            if payload.is_empty() && rest[length] == b'\n' {
                (rest, *line_number) = (&rest[length + 1..], *line_number + 1);
            } else if !payload.is_empty() {
                rest = reports.extend_repeat(&head, rest, line_number, sink);
            }
            if rest.len() == before {
                break;
            }
        }
        cursor.advance(start.len() - rest.len());
        true
    }

    /// Finds those before `end` in `text`.
    fn find_hits(&mut self, text: &[u8], end: usize, hits: &mut Vec<Hit>) {
        #[cfg(any(test, fuzzing))]
        if self.plain {
            return self.matchers.prefilter.find_naively(&text[..end], hits);
        }
        if self.search.find((text, end), hits) {
            self.reports.doubt_quiet_lines();
        }
    }

    fn reads_every_line(&self) -> bool {
        #[cfg(any(test, fuzzing))]
        if self.plain {
            return true;
        }
        self.reports.any_open() || self.toolchain.any_open() || self.tests.awaits_name()
    }

    /// Reads the line at `range` among the block's new lines, and returns its prefixes.
    fn read_line<'t>(&mut self, block: &Block<'t>, range: Range<usize>, hits: &[Hit]) -> Head<'t> {
        let Block { text, earlier, start, offset, .. } = *block;
        let text = &text[..start + range.end];
        let end = (self.unfolding == 0).then_some(offset + text.len() as u64);
        let history = History { text, earlier, end };
        let whole = &text[start + range.start..];
        let triggers = &self.matchers.triggers;
        // The literal of a marker that needs a banner may be in any text, so it proves nothing.
        let has_sure_hit = hits.iter().any(|hit| {
            !matches!(triggers[hit.literal], Trigger::Marker(Marker { after: Some(_), .. }))
        });
        let unnumbered = self.grep_numbers.strip(whole, self.line_number, has_sure_hit);
        let (head, rest) = self.prefixes.strip(unnumbered);
        let text = without_closing_quote(rest);
        let is_quiet = !(text.starts_with(b"\"")
            || hits.iter().any(|hit| triggers[hit.literal].is_of_runner()));
        let line = Line { text, number: self.line_number, stream: &head.stream, is_quiet };
        if line.text.is_empty() {
            return head;
        }
        let opener = hits.iter().find(|hit| triggers[hit.literal].is_report());
        let opener = opener.map(|hit| (hit.at + rest.len()).saturating_sub(range.end));
        if (opener.is_some() || self.reports.any_open())
            && self.unfolding < MAX_UNFOLDING
            && let Some(lines) = unfold(line.text, opener.map(|at| at.min(line.text.len())))
        {
            self.read_unfolded(&whole[..whole.len() - rest.len()], &lines);
            return head;
        }
        self.tests.take_name(&line);

        let mut line_hits = std::mem::take(&mut self.line_hits);
        self.first_and_last_hits(hits, range.end - rest.len(), line.text.len(), &mut line_hits);
        self.read_markers(&line, &line_hits);
        let Self { reports, sink, .. } = self;
        let taken = reports.any_open()
            && (line.stream.key() != 0
                && reports.extend_with_prefix(&line, head.strip_clock(unnumbered), sink)
                || reports.extend(&line, sink))
            || self.toolchain.any_open()
                && self.toolchain.extend_link(&line, history, &mut self.sink);
        if !taken {
            self.start_report_or_message(&line, history, &line_hits);
        }
        self.line_hits = line_hits;
        head
    }

    /// Reads the `lines` that one line stood for, each with that line's number and its `prefix`.
    fn read_unfolded(&mut self, prefix: &[u8], lines: &[u8]) {
        let (number, prefix) = (self.line_number, &prefix[..prefix.len().min(MAX_REPEATED_PREFIX)]);
        let (mut text, mut hits) = (Vec::new(), Vec::new());
        self.unfolding += 1;
        for line in lines.split(|&byte| byte == b'\n') {
            text.clear();
            text.extend([prefix, line].into_iter().flatten());
            self.find_hits(&text, text.len(), &mut hits);
            let block =
                Block { text: &text, earlier: &[], start: 0, offset: 0, is_partial_line: false };
            self.step(&block, &mut Cursor { text: &text, at: 0, end: text.len(), hits: &hits });
            self.line_number = number;
        }
        self.unfolding -= 1;
    }

    /// Puts into `gathered` the first and the last hit of each literal, in the order of the
    /// triggers and counted from `start`, where the line's payload of `length` bytes begins.
    fn first_and_last_hits(
        &self,
        hits: &[Hit],
        start: usize,
        length: usize,
        gathered: &mut Vec<Hit>,
    ) {
        gathered.clear();
        gathered.extend(
            hits.iter().map(|hit| Hit { at: hit.at.saturating_sub(start).min(length), ..*hit }),
        );
        gathered.sort_unstable_by_key(|hit| (hit.literal, hit.at));
        if gathered.windows(2).any(|pair| pair[0].literal == pair[1].literal) {
            let runs = gathered.chunk_by(|a, b| a.literal == b.literal);
            *gathered = runs.flat_map(|run| [run[0], run[run.len() - 1]]).collect();
            gathered.dedup();
        }
    }

    /// Gives the line to the test tracker. The other readers still get it, since a report may start
    /// on the same line, as in `test io::reads ... ==7==ERROR: AddressSanitizer`.
    fn read_markers(&mut self, line: &Line<'_>, hits: &[Hit]) {
        for hit in hits {
            match self.matchers.triggers[hit.literal] {
                Trigger::Banner(banner) => self.tests.saw_banner(banner),
                Trigger::Marker(marker) => {
                    let end =
                        line.text.len().min(hit.at + self.matchers.prefilter.length(hit.literal));
                    let mut on_ending = |ending: Ending<'_>| {
                        if ending.end.since.is_some() {
                            let (test, case) = ending.test_and_case();
                            let scope = TestScope { test, case, again: false };
                            self.reports.assign_test(line.stream.key(), &scope);
                        }
                        self.sink.send_ending(ending);
                    };
                    if self.tests.read((hit.literal, marker), line, end, &mut on_ending) {
                        return;
                    }
                }
                _ => return,
            }
        }
    }

    fn start_report_or_message(&mut self, line: &Line<'_>, history: History<'_>, hits: &[Hit]) {
        let Self { sink, prefixes, tests, reports, toolchain, failures, .. } = self;
        for hit in hits {
            let context = LineContext { line, history, prefixes, tests };
            let started = match self.matchers.triggers[hit.literal] {
                Trigger::Banner(_) | Trigger::Marker(_) => false,
                Trigger::Failure(entry) => {
                    failures.note(entry, line, hit.at);
                    false
                }
                Trigger::Link(entry) => toolchain.open_link(entry, context, sink),
                Trigger::Message(rule) => {
                    toolchain.message(rule, (hit.literal, hit.at), context, sink)
                }
                Trigger::Report(dialect) => {
                    let opened = reports.open(dialect, line, hit.at, tests, sink);
                    if opened {
                        tests.note_prelude(line, history.text);
                        toolchain.report_started(line.number);
                    }
                    opened
                }
            };
            if started {
                return;
            }
        }
    }

    /// Closes whatever is open. Returns what is known of the log, and the line of the first report
    /// that was too large to keep whole.
    pub(super) fn finish(mut self) -> (Scanned, Option<u64>) {
        self.reports.close_stale(u64::MAX, &mut self.sink);
        self.toolchain.finish(&mut self.sink);
        let scanned = Scanned {
            lines: self.line_number - u64::from(self.ends_with_break),
            clues: self.toolchain.late_clues.found,
            tests: self.tests.finish(),
            failures: self.failures,
            problems: Vec::new(),
        };
        (scanned, self.sink.first_oversized_report)
    }
}
