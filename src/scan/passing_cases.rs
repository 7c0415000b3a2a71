//! Skips the markers of test cases that start and pass without a report.
//!
//! A large GoogleTest log has millions of `[ RUN      ] Pool.Grows` and `[       OK ] Pool.Grows`.
//! On one stream, each replaces the state that the one before it set. So until a line asks which case
//! is running, only a stream's last can matter, and its first, which may end a case that has printed a
//! report. The markers of whole tests do not ask.

use std::cmp::Reverse;
use std::ops::Range;

use super::cursor::Cursor;
use super::hit::Hit;
use super::line::line_at;
use super::prefix::{Head, PrefixStripper};
use super::trigger::Trigger;
use crate::knowledge::Output;
use crate::model::Outcome;

/// The markers of so many streams are sorted out at a time.
const MAX_STREAMS: usize = 64;

/// What a literal has to do with the case that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bearing {
    StartsOrPassesCase,
    WholeTest,
    MayAsk,
}

impl From<&Trigger<'_>> for Bearing {
    fn from(trigger: &Trigger<'_>) -> Self {
        let Trigger::Marker(marker) = trigger else { return Self::MayAsk };
        let is_plain = marker.pattern.is_none() && marker.after.is_none();
        match (marker.output, marker.outcome) {
            (Output::FollowsName, _) => Self::MayAsk,
            _ if !marker.case => Self::WholeTest,
            (Output::Follows, None) | (Output::Ends, Some(Outcome::Passed)) if is_plain => {
                Self::StartsOrPassesCase
            }
            _ => Self::MayAsk,
        }
    }
}

/// Which of these markers must be read, in the lines of one search.
pub(super) struct PassingCases<'m> {
    bearings: &'m [Bearing],
    /// Their places, the last first. All that come after that one must be read too.
    needed: Vec<usize>,
}

/// The markers of one stream. Two are read at each end, because a literal that shares its line with
/// another may be no marker.
struct Run<'t> {
    /// The prefixes of its last line, and where the marker starts in that.
    head: Head<'t>,
    indent: usize,
    count: usize,
    last_two: [usize; 2],
}

impl<'m> PassingCases<'m> {
    pub(super) fn new(bearings: &'m [Bearing]) -> Self {
        Self { bearings, needed: Vec::new() }
    }

    /// Tells of each hit from `at` on whether it can be skipped, up to the first that cannot.
    #[inline]
    pub(super) fn needless_from(&mut self, at: usize) -> impl Fn(&Hit) -> bool {
        while self.needed.pop_if(|needed| *needed < at).is_some() {}
        let (bearings, next) = (self.bearings, self.needed.last().copied().unwrap_or(0));
        move |hit| hit.at < next && bearings[hit.literal] == Bearing::StartsOrPassesCase
    }

    /// Whether `hit` is such a marker, and none after it has been sorted out.
    #[inline]
    pub(super) fn is_last_known(&self, hit: &Hit) -> bool {
        self.bearings[hit.literal] == Bearing::StartsOrPassesCase
            && self.needed.first().is_none_or(|&last| last <= hit.at)
    }

    /// Sorts out the markers from `cursor` on. The line before it has just been read. It has the
    /// prefixes `head`, and one such marker after the bytes `before_marker`.
    pub(super) fn look_ahead<'t>(
        &mut self,
        (head, before_marker): (Head<'t>, Range<usize>),
        cursor: &Cursor<'t>,
        prefixes: &mut PrefixStripper<'_>,
    ) {
        let first = Run::new(head, before_marker.len());
        // Behind an unknown prefix no marker is skipped, and the next line likely has one too.
        if !first.goes_on(&cursor.text[..before_marker.end]) {
            return;
        }
        let mut runs = vec![first];
        let mut run = &mut runs[0];
        self.needed.clear();
        for &Hit { at, literal } in cursor.hits {
            match self.bearings[literal] {
                Bearing::StartsOrPassesCase => {}
                Bearing::WholeTest => continue,
                Bearing::MayAsk => break,
            }
            if !run.goes_on(&cursor.text[..at]) {
                let Some(other) = find_run(&mut runs, (cursor.text, at), prefixes) else { break };
                run = &mut runs[other];
            }
            if run.count < 2 {
                self.needed.push(at);
            }
            (run.count, run.last_two) = (run.count + 1, [run.last_two[1], at]);
        }
        self.needed.extend(runs.iter().flat_map(|run| run.last_two));
        self.needed.sort_unstable_by_key(|&at| Reverse(at));
    }
}

impl<'t> Run<'t> {
    fn new(head: Head<'t>, indent: usize) -> Self {
        Self { head, indent, count: 0, last_two: [0; 2] }
    }

    /// Whether the last line of `text` has its prefixes, and nothing else so far.
    #[inline(always)]
    fn goes_on(&self, text: &[u8]) -> bool {
        match text.split_at_checked(text.len().wrapping_sub(self.indent)) {
            Some(([.., b'\n'], line)) => {
                self.head.strip_from(line).is_some_and(|rest| rest.iter().all(|&byte| byte == b' '))
            }
            _ => false,
        }
    }
}

/// The position in `runs` of the stream that has the marker at `at` in `text`. It may add one.
fn find_run<'t>(
    runs: &mut Vec<Run<'t>>,
    (text, at): (&'t [u8], usize),
    prefixes: &mut PrefixStripper<'_>,
) -> Option<usize> {
    if let Some(known) = runs.iter().rposition(|run| run.goes_on(&text[..at])) {
        return Some(known);
    }
    let line = line_at(text, at);
    let new = Run::new(prefixes.strip(&text[line.clone()]).0, at - line.start);
    if !new.goes_on(&text[..at]) || runs.len() == MAX_STREAMS {
        return None;
    }
    let Some(known) = runs.iter().position(|run| run.head.stream.key() == new.head.stream.key())
    else {
        runs.push(new);
        return Some(runs.len() - 1);
    };
    (runs[known].head, runs[known].indent) = (new.head, new.indent);
    Some(known)
}
