//! One pass over one log: picks the lines that matter, and decides who reads each.

use std::ops::Range;

use super::behind::History;
use super::blocks::Block;
use super::cursor::Cursor;
use super::line::Line;
use super::matchers::Matchers;
use super::prefilter::Hit;
use super::prefix::{Numbering, Stream, Stripper};
use super::quiet;
use super::repeats::Repeats;
use super::reports::Reports;
use super::runner::{Runners, Running};
use super::sink::{Detail, Sink};
use super::toolchain::{Context, Toolchain};
use super::trigger::Trigger;
use crate::input::TestBoundary;
use crate::knowledge::Marker;
use crate::model::event::{Body, TestEnd};

pub(super) struct Pass<'a, 's> {
    matchers: &'a Matchers<'a>,
    sink: Sink<'s>,
    numbering: Numbering,
    prefixes: Stripper<'a>,
    runners: Runners<'a>,
    reports: Reports<'a>,
    toolchain: Toolchain<'a>,
    /// Absent when every report must be parsed.
    repeats: Option<Repeats>,
    /// The number of the line that is read next.
    number: u64,
    ends_with_break: bool,
    /// The prefilter's gated literals that count in this log.
    opened: Vec<usize>,
    /// Buffers for the hits of one block and of one line.
    hits: Vec<Hit>,
    line_hits: Vec<Hit>,
    /// Turns the fast paths off, as `Scanner::plain` asks.
    #[cfg(any(test, fuzzing))]
    pub(super) plain: bool,
}

impl<'a, 's> Pass<'a, 's> {
    pub(super) fn new(matchers: &'a Matchers<'a>, detail: Detail, sink: Sink<'s>) -> Self {
        Self {
            matchers,
            sink,
            numbering: Numbering::default(),
            prefixes: matchers.prefixes.stripper(),
            runners: Runners::default(),
            reports: Reports::new(matchers.rules, &matchers.phrases),
            toolchain: Toolchain::new(matchers.rules),
            repeats: (detail == Detail::Counting).then(Repeats::default),
            number: 1,
            ends_with_break: true,
            opened: Vec::new(),
            hits: Vec::new(),
            line_hits: Vec::new(),
            #[cfg(any(test, fuzzing))]
            plain: false,
        }
    }

    pub(super) fn line_number(&self) -> u64 {
        self.number
    }

    pub(super) fn read(&mut self, block: &Block<'_>) {
        let text = &block.text[block.start..];
        let mut all_hits = std::mem::take(&mut self.hits);
        self.find_hits(text, &mut all_hits);
        let mut cursor = Cursor { text, at: 0, hits: &all_hits };
        while cursor.at < text.len() {
            if self.reads_every_line() {
                self.step(block, &mut cursor);
            } else {
                self.number += cursor.skip_to_hit();
                self.step_after_chatter(block, &mut cursor);
            }
        }
        self.ends_with_break = text.last().map_or(self.ends_with_break, |&last| last == b'\n');
        self.hits = all_hits;
    }

    pub(super) fn cross(&mut self, boundary: &TestBoundary) {
        if let Some(event) = self.runners.cross(boundary, self.number) {
            self.sink.send(event);
        }
    }

    /// Reads the line at `cursor`. Returns its stream, unless an open report took it the short way.
    #[inline]
    fn step(&mut self, block: &Block<'_>, cursor: &mut Cursor<'_>) -> Option<Stream> {
        let (range, hits) = cursor.next_line();
        let line = &cursor.text[range.clone()];
        // A carriage return ends a line too, but only line feeds are counted, as editors do.
        let counted = cursor.text.get(range.end) == Some(&b'\n');
        let slow = !line.is_empty() && !self.extend_bare(line, hits);
        let stream = slow.then(|| self.read_line(block, range, hits));
        self.number += u64::from(counted);
        stream
    }

    /// Reads the line at `cursor`, where nothing is open, and whatever it allows to be skipped.
    fn step_after_chatter(&mut self, block: &Block<'_>, cursor: &mut Cursor<'_>) {
        let start = *cursor;
        let (range, hits) = { start }.next_line();
        let triggers = &self.matchers.triggers[..];
        let may_open = !hits.is_empty() && hits.iter().all(|hit| triggers[hit.literal].is_report());
        if may_open && self.repeat(&start.text[range], cursor) {
            return;
        }
        let (first_line, stream) = (self.number, self.step(block, cursor));
        match (hits, stream) {
            (_, Some(_)) if may_open && self.reports.is_bare() => {
                self.learn(block, start.at, first_line, cursor)
            }
            ([hit], Some(stream)) if !self.reads_every_line() => {
                let prefix = &start.text[start.at..hit.at];
                cursor.hits = quiet::skip(triggers, start.text, (hit, prefix, stream), cursor.hits);
            }
            _ => {}
        }
    }

    /// Counts and skips the report at `cursor`, if it repeats one that is known.
    fn repeat(&mut self, first_line: &[u8], cursor: &mut Cursor<'_>) -> bool {
        let rest = &cursor.text[cursor.at..];
        let Some(known) = self.repeats.as_mut().and_then(|all| all.find(first_line, rest)) else {
            return false;
        };
        let line =
            Line { text: first_line, number: self.number, stream: Stream::default(), bare: true };
        let event = &mut known.event;
        let Running { test, case, again } = self.runners.running(&line).of(&event.body);
        (event.line, event.test, event.case, event.again) = (self.number, test, case, again);
        self.sink.send_repeat(known.id, event);
        self.toolchain.report_started(self.number);
        cursor.advance(known.skip.0);
        self.number += known.skip.1;
        true
    }

    /// Reads the rest of the report that began at `start`, and remembers it if it has an end of
    /// its own and nothing else happened inside it.
    fn learn(&mut self, block: &Block<'_>, start: usize, first_line: u64, cursor: &mut Cursor<'_>) {
        if !self.repeats.as_ref().is_some_and(Repeats::has_room) {
            return;
        }
        self.sink.copies = Some(Vec::new());
        let mut skip = None;
        while skip.is_none() && cursor.at < cursor.text.len() && self.reports.is_bare() {
            let before = (cursor.at - start, self.number - first_line);
            let (_, hits) = { *cursor }.next_line();
            let triggers = &self.matchers.triggers;
            let only_markers =
                hits.iter().all(|hit| matches!(triggers[hit.literal], Trigger::Marker(_)));
            let taken = self.step(block, cursor).is_none();
            match (self.reports.any_open(), taken) {
                (false, true) => skip = Some((cursor.at - start, self.number - first_line)),
                // The last line also ends a test case, so a repeat reads it again.
                (false, false) if only_markers && !hits.is_empty() => skip = Some(before),
                _ if taken || hits.is_empty() => {}
                _ => break,
            }
        }
        let events = self.sink.copies.take().and_then(|events| <[_; 1]>::try_from(events).ok());
        if let (Some(repeats), Some(text), Some(skip), Some([event])) =
            (&mut self.repeats, cursor.text.get(start..cursor.at), skip, events)
        {
            repeats.remember(text, skip, event);
        }
    }

    fn find_hits(&mut self, text: &[u8], hits: &mut Vec<Hit>) {
        #[cfg(any(test, fuzzing))]
        if self.plain {
            return self.matchers.prefilter.find_plainly(text, hits);
        }
        self.matchers.prefilter.find(text, &mut self.opened, hits);
    }

    fn reads_every_line(&self) -> bool {
        #[cfg(any(test, fuzzing))]
        if self.plain {
            return true;
        }
        self.reports.any_open() || self.toolchain.any_open() || self.runners.awaits_name()
    }

    /// The short way for the commonest line of a dense log: the next of the one open report,
    /// which has no prefix to look for.
    #[inline]
    fn extend_bare(&mut self, line: &[u8], hits: &[Hit]) -> bool {
        let marks = |hit: &Hit| {
            matches!(self.matchers.triggers[hit.literal], Trigger::Banner(_) | Trigger::Marker(_))
        };
        !(self.toolchain.any_open() || self.runners.awaits_name() || hits.iter().any(marks))
            && self.reports.extend_bare(line.trim_ascii(), self.number, &mut self.sink)
    }

    /// Reads the line at `range` among the block's new lines, and returns its stream.
    fn read_line(&mut self, block: &Block<'_>, range: Range<usize>, hits: &[Hit]) -> Stream {
        let history =
            History { text: &block.text[..block.start + range.end], offset: block.offset };
        let whole = &history.text[block.start + range.start..];
        let triggers = &self.matchers.triggers;
        let notable = hits.iter().any(|hit| {
            !matches!(triggers[hit.literal], Trigger::Marker(Marker { after: Some(_), .. }))
        });
        let (stream, rest) = self.prefixes.strip(self.numbering.strip(whole, self.number, notable));
        let bare = rest.len() == whole.trim_ascii_start().len();
        let line = Line { text: rest.trim_ascii_end(), number: self.number, stream, bare };
        if line.text.is_empty() {
            return stream;
        }
        self.runners.take_name(&line);

        let mut line_hits = std::mem::take(&mut self.line_hits);
        self.gather(hits, range.end - rest.len(), line.text.len(), &mut line_hits);
        self.read_markers(&line, &line_hits);
        let taken = self.reports.any_open() && self.reports.extend(&line, &mut self.sink)
            || self.toolchain.any_open()
                && self.toolchain.extend_link(&line, history, &mut self.sink);
        if !taken {
            self.start_something(&line, history, &line_hits);
        }
        self.line_hits = line_hits;
        stream
    }

    /// Puts into `gathered` the first and the last hit of each literal, in the order of the
    /// triggers and counted from `start`, where the line's payload of `length` bytes begins.
    fn gather(&self, hits: &[Hit], start: usize, length: usize, gathered: &mut Vec<Hit>) {
        gathered.clear();
        gathered.extend(
            hits.iter().map(|hit| Hit { at: hit.at.saturating_sub(start).min(length), ..*hit }),
        );
        if gathered.len() > 1 {
            gathered.sort_unstable_by_key(|hit| (hit.literal, hit.at));
            let runs = gathered.chunk_by(|a, b| a.literal == b.literal);
            *gathered = runs.flat_map(|run| [run[0], run[run.len() - 1]]).collect();
            gathered.dedup();
        }
    }

    /// A marker may share its line with the start of a report, so it does not take the line.
    fn read_markers(&mut self, line: &Line<'_>, hits: &[Hit]) {
        for hit in hits {
            match self.matchers.triggers[hit.literal] {
                Trigger::Banner(banner) => self.runners.saw_banner(banner),
                Trigger::Marker(marker) => {
                    let end =
                        line.text.len().min(hit.at + self.matchers.prefilter.length(hit.literal));
                    let Some(ended) = self.runners.read(marker, line, end) else { continue };
                    if let Some(event) = ended {
                        if let Body::Test(TestEnd { since: Some(_), .. }) = event.body {
                            let running = Running {
                                test: event.test.clone(),
                                case: event.case.clone(),
                                again: false,
                            };
                            self.reports.claim(line.stream.key(), &running);
                        }
                        self.sink.send(event);
                    }
                    return;
                }
                _ => return,
            }
        }
    }

    fn start_something(&mut self, line: &Line<'_>, history: History<'_>, hits: &[Hit]) {
        let Self { sink, prefixes, runners, reports, toolchain, .. } = self;
        for hit in hits {
            let context = Context { line, history, prefixes, runners };
            let started = match self.matchers.triggers[hit.literal] {
                Trigger::Banner(_) | Trigger::Marker(_) => false,
                Trigger::Link(entry) => toolchain.open_link(entry, context, sink),
                Trigger::Message(rule) => {
                    toolchain.message(rule, (hit.literal, hit.at), context, sink)
                }
                Trigger::Report(dialect) => {
                    let opened = reports.open(dialect, line, hit.at, runners, sink);
                    if opened {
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

    /// Closes whatever is open. Returns the number of lines, and the first report that was
    /// too large to keep whole.
    pub(super) fn finish(mut self) -> (u64, Option<u64>) {
        self.reports.sweep(u64::MAX, &mut self.sink);
        self.toolchain.finish(&mut self.sink);
        (self.number - u64::from(self.ends_with_break), self.sink.overflowed)
    }
}
