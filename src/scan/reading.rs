//! Reads one report, and puts off parsing it for as long as it repeats an earlier one.
//!
//! Its lines are then only compared and kept. At the first that differs, they are parsed after all.
//! So the callers see the same report either way, whatever stands before its lines or between them.

use super::line::Line;
use super::prefix::Head;
use super::repeats::{Opening, Repeats, Step, StepId};
use super::sink::{Detail, Sink};
use super::test_tracker::TestScope;
use crate::knowledge::{Dialect, Rules};
use crate::parse::{self, Draft, Interner, Phrases, Progress, Tagged};

/// What all the reports of a log are read with.
pub(super) struct Parser<'a> {
    rules: &'a Rules,
    pub(super) phrases: &'a Phrases<'a>,
    interner: Interner,
    /// Stays empty when every report must be parsed.
    pub(super) repeats: Repeats,
    detail: Detail,
    /// The emptied buffers of finished repeats.
    spare_backlogs: Vec<Backlog>,
}

pub(super) struct Reading {
    opening: Opening,
    pid: Option<u32>,
    progress: Progress,
    /// Its last line among the known reports, if that is there.
    step: Option<StepId>,
    /// True when other text has come since its last line.
    after_gap: bool,
    /// Absent while it is a repeat.
    draft: Option<Draft>,
    backlog: Backlog,
}

/// The lines that are not yet parsed.
#[derive(Default)]
struct Backlog {
    lines: Vec<Unparsed>,
    /// The text that they lie in.
    text: Vec<u8>,
}

struct Unparsed {
    /// Its number in the log.
    number: u64,
    /// The line that it repeats, and which has its length.
    step: StepId,
    /// Where it starts in the backlog's text.
    start: usize,
}

impl Reading {
    /// The report that starts on line `number` with `text`, which reads as `tagged`.
    pub(super) fn start(
        opening: Opening,
        (text, tagged): (&[u8], Tagged<'_>),
        number: u64,
        parser: &mut Parser<'_>,
    ) -> Option<Self> {
        if let Some(id) = parser.repeats.first(opening, text) {
            return Some(Self::start_repeat(opening, (text, number), (id, tagged.pid), parser));
        }
        let (after_gap, backlog) = (false, Backlog::default());
        let has_pid = tagged.pid.is_some();
        let draft =
            Draft::start(tagged, (opening.lead, number), parser.rules, &mut parser.interner)?;
        let (pid, progress) = (draft.pid(), draft.progress());
        let is_kept = parser.detail == Detail::Counting && !draft.is_table();
        let step = Step { after_gap, has_pid, is_quiet: false, progress };
        let step = is_kept.then(|| parser.repeats.add_first(opening, text, step));
        let (step, draft) = (step.flatten(), Some(draft));
        Some(Self { opening, pid, progress, step, after_gap, draft, backlog })
    }

    /// The fast path of [`Self::start`], for a `line` that is all of a known report's first.
    pub(super) fn start_known(
        opening: Opening,
        line: &Line<'_>,
        parser: &mut Parser<'_>,
    ) -> Option<Self> {
        let id = parser.repeats.first(opening, line.text)?;
        let has_pid = parser.repeats.step(id).has_pid;
        let pid = if has_pid { Some(parse::leading_pid(line.text)?) } else { None };
        Some(Self::start_repeat(opening, (line.text, line.number), (id, pid), parser))
    }

    fn start_repeat(
        opening: Opening,
        (text, number): (&[u8], u64),
        (id, pid): (StepId, Option<u32>),
        parser: &mut Parser<'_>,
    ) -> Self {
        let mut backlog = parser.spare_backlogs.pop().unwrap_or_default();
        backlog.push(text, number, id);
        let progress = parser.repeats.step(id).progress;
        Self { opening, pid, progress, step: Some(id), after_gap: false, draft: None, backlog }
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.opening.dialect
    }

    pub(super) fn pid(&self) -> Option<u32> {
        self.pid
    }

    pub(super) fn progress(&self) -> Progress {
        self.progress
    }

    /// See [`Draft::is_table`].
    pub(super) fn is_table(&self) -> bool {
        self.draft.as_ref().is_some_and(Draft::is_table)
    }

    pub(super) fn is_repeat(&self) -> bool {
        self.draft.is_none()
    }

    /// Takes line `number` without parsing its `text`, if the report goes on as an earlier one did.
    pub(super) fn repeat(&mut self, text: &[u8], number: u64, repeats: &Repeats) -> Option<StepId> {
        let earlier = self.step.filter(|_| self.is_repeat())?;
        let (id, ()) =
            repeats.follow(earlier, (self.pid, self.after_gap), |_, _| Some((text, ())))?;
        self.backlog.push(text, number, id);
        self.arrive(id, repeats);
        Some(id)
    }

    /// The same for all the quiet lines at the start of `text` that have the prefixes `head`, up to
    /// line `end`. It moves `text` and its line's `number` past them, and gives the number of the last.
    pub(super) fn repeat_lines(
        &mut self,
        head: &Head<'_>,
        (text, number): (&mut &[u8], &mut u64),
        end: u64,
        repeats: &Repeats,
    ) -> Option<u64> {
        let first = self.step.filter(|_| self.is_repeat())?;
        let (mut step, mut rest, mut now) = (first, *text, *number);
        let (lines, kept) = (&mut self.backlog.lines, self.backlog.text.len() + text.len());
        while now < end
            && let Some(payload) = head.strip_from(rest).map(skip_spaces)
        {
            let cut = |step: &Step, length| {
                let (line, rest) = payload.split_at_checked(length)?;
                skip_line_break(rest).filter(|_| step.is_quiet).map(|rest| (line, rest))
            };
            if let Some(after) = skip_line_break(payload) {
                rest = after;
            } else {
                let state = (self.pid, self.after_gap && step == first);
                let Some(next) = repeats.follow(step, state, cut) else { break };
                (step, rest) = next;
                lines.push(Unparsed { number: now, step, start: kept - payload.len() });
            }
            now += 1;
        }
        let passed = text.split_off(..text.len() - rest.len()).unwrap_or_default();
        *number = now;
        let last = lines.last().filter(|_| step != first)?.number;
        self.backlog.text.extend_from_slice(passed);
        self.arrive(step, repeats);
        Some(last)
    }

    fn arrive(&mut self, id: StepId, repeats: &Repeats) {
        (self.step, self.progress, self.after_gap) = (Some(id), repeats.step(id).progress, false);
    }

    /// Its draft, with all its lines parsed.
    #[inline(always)]
    pub(super) fn draft(&mut self, parser: &mut Parser<'_>) -> &mut Draft {
        let Self { opening, after_gap, draft, backlog, .. } = self;
        draft.get_or_insert_with(|| parser.catch_up(*opening, &std::mem::take(backlog), *after_gap))
    }

    /// Takes in the `text` of `line`, which reads as `tagged` and fits.
    #[inline]
    pub(super) fn push(
        &mut self,
        text: &[u8],
        tagged: Tagged<'_>,
        line: &Line<'_>,
        parser: &mut Parser<'_>,
    ) {
        let pid = tagged.pid;
        let draft = self.draft(parser);
        draft.push(tagged, line.number, &mut parser.interner);
        self.progress = draft.progress();
        let after_gap = std::mem::take(&mut self.after_gap);
        let is_own = || pid.is_none() || pid == self.pid && pid == parse::leading_pid(text);
        let Parser { repeats, .. } = parser;
        self.step = self.step.filter(|_| is_own()).and_then(|earlier| {
            let is_same = |&id: &StepId| {
                repeats.step(id).after_gap == after_gap && repeats.line(id).matches(text)
            };
            let known = repeats.after(earlier).find(is_same);
            let (has_pid, is_quiet, progress) = (pid.is_some(), line.is_quiet, self.progress);
            known.or_else(|| {
                repeats.add_after(earlier, text, Step { after_gap, has_pid, is_quiet, progress })
            })
        });
    }

    /// See [`Draft::pass`].
    pub(super) fn pass(&mut self, text: &[u8], adjacent: bool, parser: &mut Parser<'_>) {
        let may_join = adjacent && self.progress.ends_with_frame && !self.after_gap;
        if (may_join || !self.is_repeat())
            && self.draft(parser).pass(text, adjacent, &mut parser.interner)
        {
            self.step = None;
            return;
        }
        self.after_gap = true;
    }

    /// Marks the report as mixed with another one's lines.
    pub(super) fn garble(&mut self, parser: &mut Parser<'_>) {
        self.draft(parser).garble();
        self.step = None;
    }

    /// Sends the event of the report, which began on line `first_line`.
    pub(super) fn finish(
        mut self,
        (first_line, scope): (u64, TestScope),
        parser: &mut Parser<'_>,
        sink: &mut Sink<'_>,
    ) {
        let repeated = self.step.filter(|_| self.is_repeat());
        if let Some(id) = repeated
            && let Some(event) = parser.repeats.events.get_mut(&id)
        {
            let TestScope { test, case, again } = scope.for_body(&event.body);
            (event.line, event.test, event.case, event.again) = (first_line, test, case, again);
            self.backlog.text.clear();
            self.backlog.lines.clear();
            parser.spare_backlogs.push(self.backlog);
            return sink.send_repeat(id.index(), event);
        }
        let overflowed = self.draft(parser).overflowed();
        if overflowed {
            sink.first_oversized_report.get_or_insert(first_line);
        }
        let Some(body) = self.draft.and_then(Draft::finish) else { return };
        let event = scope.for_body(&body).event(first_line, body);
        if let Some(id) = repeated.filter(|_| !overflowed) {
            parser.repeats.events.insert(id, event.clone());
        }
        sink.send(event);
    }
}

impl Backlog {
    fn push(&mut self, line: &[u8], number: u64, step: StepId) {
        self.lines.push(Unparsed { number, step, start: self.text.len() });
        self.text.extend_from_slice(line);
    }

    /// Each line's text, its number, and the line that it repeats.
    fn lines<'a>(&'a self, repeats: &'a Repeats) -> impl Iterator<Item = (&'a [u8], u64, StepId)> {
        self.lines.iter().map(|&Unparsed { number, step, start }| {
            (&self.text[start..][..repeats.line(step).text.len()], number, step)
        })
    }
}

#[inline(always)]
fn skip_spaces(text: &[u8]) -> &[u8] {
    const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
    // Nearly every indent is shorter than eight bytes, which are tested at once.
    let others = text.first_chunk().map_or(0, |&start| u64::from_le_bytes(start) ^ SPACES);
    match others {
        0 => &text[text.iter().take_while(|&&byte| byte == b' ').count()..],
        _ => &text[others.trailing_zeros() as usize / 8..],
    }
}

/// What follows, if the line ends here but for spaces.
#[inline(always)]
fn skip_line_break(text: &[u8]) -> Option<&[u8]> {
    match if text.starts_with(b" ") { skip_spaces(text) } else { text } {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(rest),
        _ => None,
    }
}

impl<'a> Parser<'a> {
    pub(super) fn new(rules: &'a Rules, phrases: &'a Phrases<'a>, detail: Detail) -> Self {
        let (interner, repeats, spare_backlogs) = Default::default();
        Self { rules, phrases, interner, repeats, detail, spare_backlogs }
    }

    /// Parses the lines of a report that has so far been a repeat.
    #[inline(never)]
    fn catch_up(&mut self, opening: Opening, backlog: &Backlog, after_gap: bool) -> Draft {
        let Self { rules, phrases, interner, repeats, .. } = self;
        let parse = |text| parse::line(opening.dialect, text, phrases);
        let mut lines = backlog.lines(repeats);
        let (text, number, id) = lines.next().expect("a repeat has a first line");
        // A template lets more than digits through, so a line may not parse as the known one did.
        let started = [text, repeats.line(id).text].into_iter().find_map(|text| {
            let tagged =
                if opening.is_check { parse::runtime_error(text)?.1 } else { parse(text)? };
            Draft::start(tagged, (opening.lead, number), rules, interner)
        });
        let mut draft = started.expect("the known line has started a report before");
        for (text, number, id) in lines {
            if repeats.step(id).after_gap {
                draft.pass(b"", false, interner);
            }
            if let Some(tagged) = parse(text).or_else(|| parse(repeats.line(id).text)) {
                draft.push(tagged, number, interner);
            }
        }
        if after_gap {
            draft.pass(b"", false, interner);
        }
        draft
    }
}
