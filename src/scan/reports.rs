//! Gives each line to the open report that it belongs to, and opens and closes reports.

use std::ops::Range;

use foldhash::HashMap;
use memchr::memchr2;

use super::line::Line;
use super::prefix::{Head, unknown_prefix_key};
use super::reading::{Parser, Reading};
use super::repeats::Opening;
use super::sink::{Detail, Sink};
use super::test_tracker::{TestScope, TestTracker};
use crate::knowledge::{Dialect, Rules};
use crate::parse::{self, Fit, Lead, Phrases, Tagged};

/// How far into a line its payload, the tool's own text, is looked for behind a prefix that no
/// grammar knows.
const MAX_UNKNOWN_PREFIX: usize = 300;
/// With more reports open on one stream, the oldest is closed as cut.
const MAX_OPEN: usize = 64;
/// A report whose stream falls silent is closed after this many times its patience in lines of
/// other streams.
const IDLE_STREAM_FACTOR: u64 = 100;

struct OpenReport {
    reading: Reading,
    first_line: u64,
    last_line: u64,
    /// Lines of its stream since `last_line` that were not its own.
    unrelated_lines: u32,
    /// The [`unknown_prefix_key`] of the text before its first line, or 0 if there was none.
    prefix_key: u64,
    /// True once one of its lines has had an unknown prefix.
    has_unknown_prefix: bool,
    scope: TestScope,
}

pub(super) struct OpenReports<'a> {
    parser: Parser<'a>,
    /// The open reports of each stream, the one that took a line last at the end.
    streams: HashMap<u64, Vec<OpenReport>>,
    next_stale_check: u64,
    /// The [`numbering`] of the latest header that had one, and the key of its stream.
    numbered: Option<(u64, u64)>,
}

impl<'a> OpenReports<'a> {
    pub(super) fn new(rules: &'a Rules, phrases: &'a Phrases<'a>, detail: Detail) -> Self {
        let parser = Parser::new(rules, phrases, detail);
        Self { parser, streams: HashMap::default(), next_stale_check: 0, numbered: None }
    }

    /// Takes note that the scan now looks for more markers.
    pub(super) fn doubt_quiet_lines(&mut self) {
        self.parser.repeats.doubt_quiet_lines();
    }

    pub(super) fn any_open(&self) -> bool {
        !self.streams.is_empty()
    }

    /// Whether a stream other than `key` has a report open.
    pub(super) fn any_open_beside(&self, key: u64) -> bool {
        self.streams.len() > 1 || self.any_open() && !self.streams.contains_key(&key)
    }

    /// Whether the stream `key` has one report open, and that is a repeat so far.
    pub(super) fn is_repeating(&self, key: u64) -> bool {
        matches!(self.streams.get(&key).map(Vec::as_slice), Some([only]) if only.reading.is_repeat())
    }

    /// The fast path of [`Self::extend`]. It takes lines from the start of `text` for as long as
    /// they have the prefixes `head` and go on with a repeat. It counts them in `number`, and
    /// returns the text that is left.
    pub(super) fn extend_repeat<'t>(
        &mut self,
        head: &Head<'_>,
        mut text: &'t [u8],
        number: &mut u64,
        sink: &mut Sink<'_>,
    ) -> &'t [u8] {
        let key = head.stream.key();
        let Some([report]) = self.streams.get_mut(&key).map(Vec::as_mut_slice) else { return text };
        let (end, repeats) = (self.next_stale_check, &self.parser.repeats);
        let last = report.reading.repeat_lines(head, (&mut text, number), end, repeats);
        if let Some(last) = last {
            report.took_line(last);
            if report.is_over() {
                self.close(key, |_| true, sink);
            }
        }
        text
    }

    /// Gives `line` to an open report, if one takes it.
    pub(super) fn extend(&mut self, line: &Line<'_>, sink: &mut Sink<'_>) -> bool {
        if line.number >= self.next_stale_check {
            self.close_stale(line.number, sink);
        }
        let key = self.stream_of(line);
        let Some(open) = self.streams.get_mut(&key) else { return false };
        // Unless a report has shown an unknown prefix, only a frame or a process id is looked for
        // inside the line, as after unterminated output: `loading...==7==ABORTING`. A glibc abort
        // is the exception, since the program prints its backtrace in its own way.
        let mut take = |open: &mut [OpenReport], at| {
            let Some(index) = give(open, line, at, &mut self.parser) else { return false };
            open[index].took_line(line.number);
            open[index].has_unknown_prefix |= at > 0;
            if index + 1 < open.len() {
                open[index..].rotate_left(1);
            }
            true
        };
        let expects_prefix =
            |it: &OpenReport| it.has_unknown_prefix || it.reading.dialect() == Dialect::Glibc;
        let taken = take(open, 0)
            || payload_starts(line.text, 1..MAX_UNKNOWN_PREFIX, open.iter().any(expects_prefix))
                .any(|at| take(open, at));
        let others = open.len() - usize::from(taken);
        if let Some(latest) = open.last_mut().filter(|_| !taken) {
            // Behind an unknown prefix, the empty line after a stack is not empty.
            let adjacent = !latest.has_unknown_prefix
                && line.number - latest.last_line <= u64::from(latest.unrelated_lines) + 1;
            latest.reading.pass(line.text, adjacent, &mut self.parser);
        }
        open[..others].iter_mut().for_each(|report| report.unrelated_lines += 1);
        if open.iter().any(OpenReport::is_over) {
            self.close(key, OpenReport::is_over, sink);
        }
        taken
    }

    /// Gives `whole` to the report on the unprefixed stream, if that has one and takes it. `whole` is
    /// `line` with its prefixes, which may only look like a stream's: `[1] size=16 'limits'`.
    pub(super) fn extend_with_prefix(
        &mut self,
        line: &Line<'_>,
        whole: &[u8],
        sink: &mut Sink<'_>,
    ) -> bool {
        let has_own = self.streams.contains_key(&line.stream.key());
        let open = if has_own { None } else { self.streams.get_mut(&0) };
        let Some(open) = open.filter(|open| open.len() == 1) else { return false };
        let taken = give(open, &Line { text: whole, ..*line }, 0, &mut self.parser).is_some();
        if taken {
            open[0].took_line(line.number);
            self.close(0, OpenReport::is_over, sink);
        }
        taken
    }

    /// The stream whose reports may take `line`. An editor's line numbers, as in `12: `, look like
    /// a new stream on each line. So a line whose own stream has no report goes to that of the
    /// latest header, if its number has risen in step with the lines since.
    fn stream_of(&self, line: &Line<'_>) -> u64 {
        let own = line.stream.key();
        let in_step = self.numbered.filter(|&(theirs, _)| numbering(line) == Some(theirs));
        in_step.filter(|_| !self.streams.contains_key(&own)).map_or(own, |(_, key)| key)
    }

    /// Starts a report if `line` opens one at or shortly before `hit`.
    pub(super) fn open(
        &mut self,
        dialect: Dialect,
        line: &Line<'_>,
        hit: usize,
        tests: &mut TestTracker<'_>,
        sink: &mut Sink<'_>,
    ) -> bool {
        let (phrases, is_check) =
            (self.parser.phrases, parse::location_end(line.text, hit).is_some());
        let whole_line = Opening { dialect, lead: Lead::Nothing, is_check };
        let known = Reading::start_known(whole_line, line, &mut self.parser);
        let mut start = |at: usize, tagged: Tagged<'_>| {
            let (before, text) = line.text.split_at(at);
            let opening = Opening { dialect, lead: Lead::of(before), is_check };
            Some((at, Reading::start(opening, (text, tagged), line.number, &mut self.parser)?))
        };
        let started = if let Some(known) = known {
            Some((0, known))
        } else if is_check {
            parse::runtime_error(line.text).and_then(|(at, parsed)| start(at, parsed))
        } else {
            let before = hit.saturating_sub(MAX_UNKNOWN_PREFIX)..hit;
            let mut starts = payload_starts(line.text, before, true).chain([hit]);
            starts.find_map(|at| start(at, parse::line(dialect, &line.text[at..], phrases)?))
        };
        let Some((at, reading)) = started else { return false };

        // Unterminated output before the header is taken for a prefix too. That does no harm: a
        // line that matches no report's key goes to the latest report.
        let prefix_key = unknown_prefix_key(&line.text[at.saturating_sub(MAX_UNKNOWN_PREFIX)..at]);
        let key = line.stream.key();
        self.numbered = numbering(line).map(|numbering| (numbering, key)).or(self.numbered);
        if !reading.is_table() {
            let crowded = self.streams.get(&key).filter(|open| open.len() >= MAX_OPEN);
            let oldest = crowded.map(|open| open[0].first_line);
            let replaced = |old: &OpenReport| {
                let other_process =
                    old.prefix_key != prefix_key && old.prefix_key != 0 && prefix_key != 0;
                old.reading.dialect() == dialect
                    && !other_process
                    && !may_interleave(&old.reading, &reading)
            };
            self.close(key, |old| replaced(old) || Some(old.first_line) == oldest, sink);
        }
        let report = OpenReport {
            reading,
            first_line: line.number,
            last_line: line.number,
            unrelated_lines: 0,
            prefix_key,
            has_unknown_prefix: at > 0,
            scope: tests.scope_at(line),
        };
        if report.is_over() {
            report.emit(&mut self.parser, sink);
        } else {
            self.streams.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(report);
        }
        true
    }

    /// Closes the reports of the stream `key` for which `is_over` holds.
    fn close(&mut self, key: u64, is_over: impl Fn(&OpenReport) -> bool, sink: &mut Sink<'_>) {
        let Some(open) = self.streams.get_mut(&key) else { return };
        open.extract_if(.., |report| is_over(report))
            .for_each(|report| report.emit(&mut self.parser, sink));
        if open.is_empty() {
            self.streams.remove(&key);
        }
    }

    /// Gives `scope` to the open reports that have no test. Some runners name a test only after its
    /// output, as automake does with `FAIL: pool`.
    pub(super) fn assign_test(&mut self, key: u64, scope: &TestScope) {
        let open = self.streams.get_mut(&key).into_iter().flatten();
        for report in open.filter(|report| report.scope == TestScope::default()) {
            report.scope = scope.clone();
        }
    }

    /// Closes the reports that have waited too long by line `now`, in the order of the log.
    pub(super) fn close_stale(&mut self, now: u64, sink: &mut Sink<'_>) {
        let stale = |report: &mut OpenReport| {
            now - report.last_line
                > u64::from(report.reading.progress().patience) * IDLE_STREAM_FACTOR
        };
        let mut closed: Vec<_> =
            self.streams.values_mut().flat_map(|open| open.extract_if(.., stale)).collect();
        closed.sort_by_key(|report| report.first_line);
        closed.into_iter().for_each(|report| report.emit(&mut self.parser, sink));
        self.streams.retain(|_, open| !open.is_empty());
        self.next_stale_check = now.saturating_add(self.streams.len().max(256) as u64);
    }
}

impl OpenReport {
    fn took_line(&mut self, number: u64) {
        (self.last_line, self.unrelated_lines) = (number, 0);
    }

    fn is_over(&self) -> bool {
        self.unrelated_lines >= self.reading.progress().patience
    }

    fn is_unfinished(&self) -> bool {
        self.reading.progress().is_unfinished
    }

    fn emit(self, parser: &mut Parser<'_>, sink: &mut Sink<'_>) {
        self.reading.finish((self.first_line, self.scope), parser, sink);
    }
}

/// The number before `line`, less the line's own number in the log.
fn numbering(line: &Line<'_>) -> Option<u64> {
    line.stream.number.map(|number| u64::from(number).wrapping_sub(line.number))
}

/// Whether `old` may still go on although `new` has started on its stream.
fn may_interleave(old: &Reading, new: &Reading) -> bool {
    let may_go_on = old.progress().is_unfinished || new.pid().is_some();
    old.pid().is_some() && old.pid() != new.pid() && may_go_on
}

/// Gives the text of `line` from `at` on to the report that it belongs to, and says which that is.
fn give(
    open: &mut [OpenReport],
    line: &Line<'_>,
    at: usize,
    parser: &mut Parser<'_>,
) -> Option<usize> {
    let ((prefix, text), phrases) = (line.text.split_at(at), parser.phrases);
    // What is left of a frame that did not fit is no loose frame.
    let after_frame = at > 0 && prefix.contains(&b'#');
    let may_go_on = |it: &Tagged<'_>| !(it.line.is_first() || it.loose && after_frame);
    let [OpenReport { reading, .. }] = open else {
        let parse = |dialect| parse::line(dialect, text, phrases).filter(may_go_on);
        let (index, tagged) = route(open, unknown_prefix_key(prefix), parse, parser)?;
        open[index].reading.push(text, tagged, line, parser);
        return Some(index);
    };
    if !after_frame && let Some(step) = reading.repeat(text, line.number, &parser.repeats) {
        parser.repeats.set_quiet(step, line.is_quiet);
        return Some(0);
    }
    match parse::line(reading.dialect(), text, phrases) {
        Some(tagged) if may_go_on(&tagged) && reading.draft(parser).fit(&tagged).is_some() => {
            reading.push(text, tagged, line, parser);
            Some(0)
        }
        _ => None,
    }
}

/// The one of several reports that a line belongs to. Where that is a guess, the reports are marked
/// as garbled.
fn route<'l>(
    open: &mut [OpenReport],
    prefix_key: u64,
    parse: impl Fn(Dialect) -> Option<Tagged<'l>>,
    parser: &mut Parser<'_>,
) -> Option<(usize, Tagged<'l>)> {
    let mut dialects: Vec<_> = open.iter().map(|report| report.reading.dialect()).collect();
    dialects.sort_unstable();
    dialects.dedup();
    dialects.into_iter().find_map(|dialect| {
        let tagged = parse(dialect)?;
        let rank = |report: &mut OpenReport| {
            let reading = Some(&mut report.reading).filter(|it| it.dialect() == dialect)?;
            let fit = reading.draft(parser).fit(&tagged)?;
            Some((prefix_key != 0 && report.prefix_key == prefix_key, fit))
        };
        let ranks: Vec<_> = open.iter_mut().map(rank).collect();
        let (index, best) = ranks.iter().enumerate().max_by_key(|(_, rank)| **rank)?;
        let (by_prefix, fit) = (*best)?;
        // Another report that could take the line is a rival only if it has taken one since this
        // report last did. Those come after it in `open`.
        let is_rival = |other: usize| {
            ranks[other].is_some_and(|(same, _)| same == by_prefix) && open[other].is_unfinished()
        };
        let guessed =
            fit < Fit::Certain && tagged.line.has_content() && open[index].is_unfinished();
        let rivals: Vec<_> = (index + 1..open.len()).filter(|&o| guessed && is_rival(o)).collect();
        for &mixed in rivals.iter().chain(rivals.first().map(|_| &index)) {
            open[mixed].reading.garble(parser);
        }
        Some((index, tagged))
    })
}

/// The places in `range` at which the payload of a line may start. With `expect_prefix`, that
/// includes wherever an unknown prefix could end.
fn payload_starts(
    text: &[u8],
    range: Range<usize>,
    expect_prefix: bool,
) -> impl Iterator<Item = usize> {
    let (mut from, end) = (range.start, range.end.min(text.len()));
    std::iter::from_fn(move || {
        let rest = text.get(from..end).filter(|rest| !rest.is_empty())?;
        let skipped = if expect_prefix { 0 } else { memchr2(b'=', b'#', rest)? };
        from += skipped + 1;
        Some(from - 1)
    })
    .filter(move |&at| {
        at == 0
            || starts_with_frame_or_pid(&text[at..])
            || expect_prefix && may_follow_prefix(text[at - 1], &text[at..])
    })
}

/// Whether `rest` starts like a frame or with a process id.
fn starts_with_frame_or_pid(rest: &[u8]) -> bool {
    matches!(rest, [b'=', b'=', b'0'..=b'9', ..] | [b'#', b'0'..=b'9', ..])
}

/// Whether an unknown prefix could end with the byte `before`, as `[worker]` and `INFO: ` do.
fn may_follow_prefix(before: u8, rest: &[u8]) -> bool {
    match (before, rest) {
        (_, [b' ' | b'\t', ..]) | (b'=', [b'=', ..]) => false,
        (_, [b'=', b'=', ..]) => true,
        _ => b" \t]:>|)=\"".contains(&before) || !before.is_ascii(),
    }
}
