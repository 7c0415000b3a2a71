//! Turns a stream of bytes into events, in one pass and in bounded memory.
//!
//! Nearly all of a log is chatter. The prefilter finds the few lines that hold one of the
//! grammars' literals, and the others are looked at only while a report is open.

mod behind;
mod blocks;
mod cursor;
mod pass;
mod prefilter;
mod prefix;
#[cfg(test)]
mod properties;
mod quiet;
mod repeats;
mod reports;
mod runner;
mod toolchain;

use std::ops::ControlFlow;

use self::blocks::{Blocks, MAX_LINE, Next};
use self::pass::Pass;
use self::prefilter::Prefilter;
use self::prefix::{Prefixes, Stream};
use crate::input::Log;
use crate::knowledge::{Dialect, LinkLine, LinkLineKind, Marker, Rule, Rules, Values};
use crate::model::Problem;
use crate::model::event::Event;
use crate::parse::{self, MAX_FRAMES, Phrases};

/// The grammars, made ready for scanning. It can be shared between threads.
pub(crate) struct Scanner<'r> {
    rules: &'r Rules,
    phrases: Phrases<'r>,
    prefixes: Prefixes<'r>,
    prefilter: Prefilter<'r>,
    /// What each of the prefilter's literals may start, in the order in which they are tried.
    triggers: Vec<Trigger<'r>>,
    /// Whether to look at every line and find literals plainly, to check the fast way against.
    #[cfg(any(test, fuzzing))]
    pub(crate) plain: bool,
}

#[derive(Clone, Copy)]
enum Trigger<'r> {
    /// A text that some markers wait for.
    Banner(&'r str),
    Marker(&'r Marker),
    Report(Dialect),
    Link(&'r LinkLine),
    Message(&'r Rule),
}

impl Trigger<'_> {
    fn is_report(self) -> bool {
        matches!(self, Self::Report(_))
    }
}

/// What a scan leaves besides its events.
pub(crate) struct Scanned {
    pub(crate) lines: u64,
    /// The clues that are looked for in the whole log.
    pub(crate) clues: Values,
    pub(crate) problems: Vec<Problem>,
}

/// One line, without its known prefixes.
struct Line<'a> {
    text: &'a [u8],
    number: u64,
    stream: Stream,
    /// True when it had no prefix.
    bare: bool,
}

impl<'a> Line<'a> {
    /// Enough of the line around `at` for any pattern, so that a huge line costs no more.
    fn around(&self, at: usize) -> &'a [u8] {
        const REACH: usize = 4096;
        &self.text[at.saturating_sub(REACH)..self.text.len().min(at + REACH)]
    }
}

/// Whether the reader of a scan needs each report's own process id and addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Exact,
    /// A report may come as an [`Item::Repeat`].
    Counting,
}

/// What a scan hands over.
pub(crate) enum Item<'a> {
    Event(Event),
    /// A report whose text is that of an earlier one, but for its process id and addresses.
    /// `event` is the earlier one with this line and test. All its repeats have the same `id`.
    Repeat {
        id: usize,
        event: &'a Event,
    },
}

impl Item<'_> {
    pub(crate) fn event(&self) -> &Event {
        match self {
            Self::Event(event) => event,
            Self::Repeat { event, .. } => event,
        }
    }

    pub(crate) fn into_event(self) -> Event {
        match self {
            Self::Event(event) => event,
            Self::Repeat { event, .. } => event.clone(),
        }
    }
}

/// Where events go.
struct Sink<'a> {
    each: &'a mut dyn FnMut(Item<'_>),
    /// While it is there, a copy of each event is kept in it.
    copies: Option<Vec<Event>>,
    /// The first report that had more frames or stacks than are kept.
    overflowed: Option<u64>,
}

impl Sink<'_> {
    fn send(&mut self, event: Event) {
        if let Some(copies) = &mut self.copies {
            copies.push(event.clone());
        }
        (self.each)(Item::Event(event));
    }
}

impl<'r> Scanner<'r> {
    pub(crate) fn new(rules: &'r Rules) -> Self {
        let entries = &rules.entries;
        let phrases = Phrases::new(rules);
        let mut banners: Vec<_> =
            entries.markers.iter().filter_map(|m| m.after.as_deref()).collect();
        banners.retain(|banner| !banner.is_empty());
        banners.sort_unstable();
        banners.dedup();
        let each = |literals: &'r [String], trigger| literals.iter().map(move |l| (&**l, trigger));
        let undefined =
            entries.link_lines.iter().filter(|line| line.tells == LinkLineKind::Undefined);
        let messages = entries.rules.iter().filter_map(|rule| Some((rule, rule.line.as_ref()?)));
        let (literals, triggers): (_, Vec<_>) = (banners
            .iter()
            .map(|&text| (text, Trigger::Banner(text))))
        .chain(entries.markers.iter().flat_map(|m| each(&m.literals, Trigger::Marker(m))))
        .chain(parse::openers(&phrases).map(|(dialect, text)| (text, Trigger::Report(dialect))))
        .chain(undefined.flat_map(|line| each(&line.literals, Trigger::Link(line))))
        .chain(messages.flat_map(|(rule, line)| each(&line.literals, Trigger::Message(rule))))
        .filter(|(literal, _)| !literal.is_empty())
        .map(|(literal, trigger)| (literal.as_bytes(), trigger))
        .unzip();
        let gate = |trigger: &Trigger<'_>| match trigger {
            Trigger::Marker(marker) => banners.binary_search(&marker.after.as_deref()?).ok(),
            _ => None,
        };
        let gated =
            triggers.iter().enumerate().filter_map(|(at, t)| Some((at, gate(t)?))).collect();
        Self {
            rules,
            phrases,
            prefixes: Prefixes::new(&entries.prefixes),
            prefilter: Prefilter::new(literals, gated),
            triggers,
            #[cfg(any(test, fuzzing))]
            plain: false,
        }
    }

    /// Hands each event in `log` to `each`, until the log ends or `each` breaks off.
    pub(crate) fn scan(
        &self,
        name: &str,
        log: &mut dyn Log,
        detail: Detail,
        each: &mut dyn FnMut(Item<'_>) -> ControlFlow<()>,
    ) -> Scanned {
        let stopped = std::cell::Cell::new(false);
        let mut each = |event: Item<'_>| stopped.set(stopped.get() || each(event).is_break());
        let mut pass =
            Pass::new(self, detail, Sink { each: &mut each, copies: None, overflowed: None });
        let mut blocks = Blocks::new(log);
        let mut sought: Vec<_> = self.rules.entries.clues.iter().filter(|c| c.whole_log).collect();
        let mut clues = Values::new();
        let mut long_line = None;
        while !stopped.get()
            && let Some(next) = blocks.next()
        {
            let block = match next {
                Next::Lines(block) => block,
                Next::Test(boundary) => {
                    pass.cross(&boundary);
                    continue;
                }
            };
            if block.is_piece {
                long_line.get_or_insert(pass.line_number());
            }
            sought.retain(|clue| {
                let value = behind::find_clue(clue, &block.text[block.start..]);
                value.map(|value| clues.insert(clue.name.clone(), value)).is_none()
            });
            pass.read(&block);
        }
        let (lines, overflowed) = pass.finish();

        let long_line = long_line.map(|line| {
            format!(
                "line {line} is longer than {} MiB; such lines are read in pieces",
                MAX_LINE >> 20
            )
        });
        let overflowed = overflowed.map(|line| {
            format!(
                "the report on line {line} is too large; its stacks are cut at {MAX_FRAMES} frames"
            )
        });
        let notes = long_line.into_iter().chain(overflowed).map(|note| Problem::note(name, note));
        let error = blocks
            .error
            .map(|error| Problem::error(name, format!("read only to line {lines}: {error}")));
        Scanned { lines, clues, problems: notes.chain(error).collect() }
    }
}
