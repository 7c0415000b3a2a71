//! Follows the test runners' markers, to know which test a line belongs to.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Line;
use super::prefix::Stream;
use crate::grammar::{Marker, Output};
use crate::model::Outcome;
use crate::model::event::{Body, Event, TestEnd};
use crate::parse::text;

/// The test, and the case inside it, that a report belongs to.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Running {
    pub(super) test: Option<Arc<str>>,
    pub(super) case: Option<Arc<str>>,
}

impl Running {
    pub(super) fn event(self, line: u64, body: Body) -> Event {
        Event { line, test: self.test, case: self.case, body }
    }
}

#[derive(Default)]
pub(super) struct Runners<'r> {
    streams: HashMap<u64, State<'r>>,
    /// The running tests whose lines carry their number.
    numbered: HashMap<u32, Arc<str>>,
    /// The markers' `after` texts that have come.
    banners: HashSet<&'r str>,
    /// The marker whose test the next line names.
    awaited: Option<&'r Marker>,
    /// The line after the last marker that claimed or ended what came before it.
    since: u64,
}

#[derive(Default)]
struct State<'r> {
    test: Option<(&'r str, Arc<str>)>,
    /// Empty between cases. A large suite has millions, so the buffer is used again.
    case: Vec<u8>,
    case_reported: bool,
}

impl<'r> Runners<'r> {
    pub(super) fn saw_banner(&mut self, banner: &'r str) {
        self.banners.insert(banner);
    }

    pub(super) fn awaits_name(&self) -> bool {
        self.awaited.is_some()
    }

    /// What is running on `stream`, where a report starts.
    pub(super) fn running(&mut self, stream: &Stream) -> Running {
        let mut running = Running { test: self.test(stream).map(|(_, name)| name), case: None };
        for key in stream.chain() {
            if let Some(state) = self.streams.get_mut(&key).filter(|state| !state.case.is_empty()) {
                state.case_reported = true;
                running.case = Some(text(&state.case).into());
                break;
            }
        }
        running
    }

    /// The test on `stream`, and its runner if that is known.
    fn test(&self, stream: &Stream) -> Option<(&'r str, Arc<str>)> {
        let numbered = stream.test.and_then(|number| self.numbered.get(&number));
        let numbered = numbered.map(|name| ("", Arc::clone(name)));
        numbered.or_else(|| stream.chain().find_map(|key| self.streams.get(&key)?.test.clone()))
    }

    /// Takes `line` as the name of a test, if a marker has announced one.
    pub(super) fn take_name(&mut self, line: &Line<'_>) {
        // Catch2 closes its heading with the same rule, and then gives `FILE:LINE`.
        let is_place = line.text.rsplit(|byte| b":(".contains(byte)).next().is_some_and(|last| {
            last.len() < line.text.len() && last.first().is_some_and(u8::is_ascii_digit)
        });
        if let Some(marker) = self.awaited.take().filter(|_| !is_place) {
            self.apply(marker, Output::Follows, line.text, None, line);
        }
    }

    /// Reads `line`, in which a literal of `marker` ends at `literal_end`. The outer `None` says
    /// that it is no such marker after all.
    pub(super) fn read(
        &mut self,
        marker: &'r Marker,
        line: &Line<'_>,
        literal_end: usize,
    ) -> Option<Option<Event>> {
        if marker.after.as_deref().is_some_and(|banner| !self.banners.contains(banner)) {
            return None;
        }
        let Some(pattern) = &marker.pattern else {
            let rest = line.text[literal_end..].trim_ascii_start();
            let name = &rest[..memchr::memchr(b' ', rest).unwrap_or(rest.len())];
            return Some(self.apply(marker, marker.output, name, None, line));
        };
        let values = pattern.values(line.around(literal_end))?;
        let name = values.get("name").map_or("", |name| name.trim());
        let number = values.get("number").and_then(|number| number.parse().ok());
        Some(self.apply(marker, marker.output, name.as_bytes(), number, line))
    }

    fn apply(
        &mut self,
        marker: &'r Marker,
        output: Output,
        name: &[u8],
        number: Option<u32>,
        line: &Line<'_>,
    ) -> Option<Event> {
        if output == Output::FollowsName {
            self.awaited = Some(marker);
            return None;
        }
        let outer = self.test(&line.stream).filter(|(runner, _)| *runner != marker.runner);
        let since = (output == Output::Precedes).then_some(self.since);
        if output == Output::Precedes || output == Output::Ends && !marker.case {
            self.since = line.number + 1;
        }
        let state = self.streams.entry(line.stream.key()).or_default();
        let ended = if marker.case || outer.is_some() && output != Output::Numbered {
            // Inside another runner's test, that test's result is the one that counts.
            let case = state.apply_case(output, name, marker.outcome).filter(|_| outer.is_none());
            Running { test: None, case: Some(case?) }
        } else {
            let name = (!name.is_empty()).then(|| Arc::from(text(name)));
            match (number, &name) {
                (Some(number), Some(name)) if output == Output::Numbered => {
                    self.numbered.insert(number, Arc::clone(name));
                }
                (Some(number), _) => drop(self.numbered.remove(&number)),
                (None, _) => {}
            }
            Running { test: Some(state.apply_test(&marker.runner, output, name)?), case: None }
        };
        let outcome = marker.outcome.or(since.map(|_| Outcome::Unknown))?;
        Some(ended.event(line.number, Body::Test(TestEnd { outcome, since })))
    }
}

impl<'r> State<'r> {
    /// Returns the test that the marker is about.
    fn apply_test(
        &mut self,
        runner: &'r str,
        output: Output,
        name: Option<Arc<str>>,
    ) -> Option<Arc<str>> {
        let name = name.or_else(|| self.test.as_ref().map(|(_, name)| Arc::clone(name)));
        if output != Output::Elsewhere {
            self.test = name.clone().filter(|_| output == Output::Follows).map(|n| (runner, n));
            self.case.clear();
        }
        name
    }

    /// Returns the case that the marker is about, if its result is worth an event.
    fn apply_case(
        &mut self,
        output: Output,
        name: &[u8],
        outcome: Option<Outcome>,
    ) -> Option<Arc<str>> {
        let notable = self.case_reported || outcome == Some(Outcome::Failed);
        let told = outcome.is_some() && notable || output == Output::Precedes;
        let about = if name.is_empty() { &self.case } else { name };
        let about = (told && !about.is_empty()).then(|| text(about).into());
        if output != Output::Elsewhere {
            self.case.clear();
            self.case.extend(if output == Output::Follows { name } else { &[] });
            self.case_reported = false;
        }
        about
    }
}
