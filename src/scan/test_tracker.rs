//! Follows the test runners' markers, to know which test a line belongs to.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;

use super::by_stream::ByStream;
use super::line::Line;
use super::numbered::NumberedTests;
use super::prefix::{Stream, leading_number};
use super::shapes::{Groups, Shapes};
use super::sink::Ending;
use super::test_notes::{TestNotes, Unclosed};
use crate::input::TestBoundary;
use crate::knowledge::{Marker, Output};
use crate::model::event::{Body, Event, TestEnd};
use crate::model::{Outcome, Tool};
use crate::parse::text;

/// The `runner` of the markers that hold inside any runner's test.
const ANY_RUNNER: &str = "any";
/// The runner of the tests that an XML or JSON input names.
const CONTAINER: &str = "container";
/// How far into an unknown prefix the number of a test is looked for.
const MAX_PREFIX_WORDS: usize = 24;

/// Takes the end of a test or a case that a marker tells.
type OnEnding<'a> = &'a mut dyn FnMut(Ending<'_>);

/// The test, and the case inside it, that a report belongs to.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TestScope {
    pub(super) test: Option<Arc<str>>,
    pub(super) case: Option<Arc<str>>,
    /// True when the runner is printing the test's output a second time.
    pub(super) again: bool,
}

impl TestScope {
    /// The scope of `body`. A leak report has no case, since LeakSanitizer runs at exit.
    pub(super) fn for_body(self, body: &Body) -> Self {
        let at_exit = matches!(body, Body::Leaks(leaks) if leaks.tool == Tool::Lsan);
        Self { case: self.case.filter(|_| !at_exit), ..self }
    }

    pub(super) fn event(self, line: u64, body: Body) -> Event {
        Event { line, test: self.test, case: self.case, again: self.again, body }
    }
}

/// What a marker or a test's boundary says, apart from the test's name.
#[derive(Clone, Copy)]
struct Transition<'r> {
    runner: &'r str,
    is_case: bool,
    output: Output,
    outcome: Option<Outcome>,
    /// True when it names the folder of a run, and so may be the first line of another.
    names_run: bool,
}

impl<'r> From<&'r Marker> for Transition<'r> {
    fn from(marker: &'r Marker) -> Self {
        let &Marker { ref runner, case, output, outcome, .. } = marker;
        Self { runner, is_case: case, output, outcome, names_run: false }
    }
}

#[derive(Default)]
pub(super) struct TestTracker<'r> {
    streams: ByStream<StreamState<'r>>,
    numbered: NumberedTests,
    /// True when the last numbered test started behind an unknown prefix, which hides the numbers.
    numbers_hidden: bool,
    /// The banners that have appeared, each of which enables the markers that name it in `after`.
    banners: HashSet<&'r str>,
    /// The marker whose case the next line names, such as the row of dashes in Catch2's heading.
    awaiting_name: Option<Transition<'r>>,
    /// The first line that no test has claimed yet. A marker that follows its test's output, such
    /// as automake's `FAIL: pool`, claims the lines from here on.
    unclaimed_since: u64,
    /// The last lines on which a report started outside any case, and inside one.
    last_report_outside_case: u64,
    last_report_in_case: u64,
    notes: TestNotes,
    /// The runner whose tests are numbered.
    numbering: &'r str,
    /// By the number of a marker's literal.
    shapes: Vec<Option<Box<Shapes<'r>>>>,
}

/// What is running on one stream.
#[derive(Default)]
struct StreamState<'r> {
    /// The runner and the name of the test.
    test: Option<(&'r str, Arc<str>)>,
    /// Empty between cases. A large suite has millions, so the buffer is used again.
    case: Vec<u8>,
    case_reported: bool,
    /// The case that a heading named without saying that it is running, such as doctest's
    /// `TEST CASE:  pool grows`.
    heading_case: Vec<u8>,
    /// The runner that named the last case.
    case_runner: &'r str,
    /// The test whose result has been printed before its output, until its runner speaks again.
    open: Option<Unclosed>,
}

impl<'r> TestTracker<'r> {
    pub(super) fn saw_banner(&mut self, banner: &'r str) {
        self.banners.insert(banner);
    }

    pub(super) fn awaits_name(&self) -> bool {
        self.awaiting_name.is_some()
    }

    /// The stream of `line`, with the number of a running test even behind an unknown prefix.
    #[inline(always)]
    fn stream<'l>(&self, line: &Line<'l>) -> Cow<'l, Stream> {
        match self.numbers_hidden {
            true => Cow::Owned(self.hidden_stream(line)),
            false => Cow::Borrowed(line.stream),
        }
    }

    #[cold]
    fn hidden_stream(&self, line: &Line<'_>) -> Stream {
        let words = line.text.split(|byte| b" \t]>".contains(byte)).take(MAX_PREFIX_WORDS);
        let numbers = words.filter_map(|word| text(word.strip_suffix(b":")?).parse().ok());
        let mut streams = numbers.map(|number| line.stream.of_test(number));
        let is_running = |stream: &Stream| self.numbered.is_running(stream.key());
        streams.find(is_running).unwrap_or(*line.stream)
    }

    /// The test and case that are running where a report starts on `line`. It also notes that they
    /// have printed a report.
    pub(super) fn scope_at(&mut self, line: &Line<'_>) -> TestScope {
        let stream = &self.stream(line);
        let numbered = self.numbered.reporting_on(stream);
        let named = self.named_test(stream).cloned();
        let test = numbered.as_ref().or(named.as_ref().map(|(_, name)| name));
        let runner =
            named.as_ref().filter(|_| numbered.is_none()).map_or(self.numbering, |it| it.0);
        test.into_iter().for_each(|test| self.notes.note_runner(test, runner));
        // With both -V and --output-on-failure, ctest repeats the numbered lines after the result.
        let again = numbered.is_none() && test.is_some_and(|test| self.numbered.has_reported(test));
        let mut scope = TestScope { test: test.cloned(), case: None, again };
        for key in stream.keys_outwards() {
            if let Some(state) = self.streams.get_mut(key).filter(|state| !state.case.is_empty()) {
                state.case_reported = true;
                self.notes
                    .note_runner(scope.case.insert(text(&state.case).into()), state.case_runner);
                break;
            }
        }
        if scope.case.is_some() {
            self.last_report_in_case = line.number;
        } else {
            self.last_report_outside_case = line.number;
        }
        scope
    }

    /// Notes the `text` before the report that starts on `line`, if its test's output may have ended.
    pub(super) fn note_prelude(&mut self, line: &Line<'_>, text: &[u8]) {
        if let Some(open) = self.streams.get_mut(line.stream.key()).and_then(|it| it.open.as_mut())
        {
            open.note_report(line.number, text);
        }
    }

    pub(super) fn finish(mut self) -> TestNotes {
        self.notes.unclosed.extend(self.streams.into_values().filter_map(|state| state.open));
        self.notes
    }

    /// The runner and the name of the test whose output follows its marker on `stream`.
    #[inline]
    fn named_test(&self, stream: &Stream) -> Option<&(&'r str, Arc<str>)> {
        stream.keys_outwards().find_map(|key| self.streams.get(key)?.test.as_ref())
    }

    /// Takes `line` as the name of a case, if a marker has announced one.
    pub(super) fn take_name(&mut self, line: &Line<'_>) {
        // Catch2 closes its heading with another row of dashes. The line after that one is a
        // location such as `pool.cpp:4`, not a name.
        if let Some(awaiting_name) =
            self.awaiting_name.take().filter(|_| !is_source_location(line.text))
        {
            let heading = Transition { output: Output::Elsewhere, ..awaiting_name };
            self.apply(heading, (line.text, None), line, &mut |_| {});
        }
    }

    /// Reads `line`, in which a literal of `marker` ends at `literal_end`. Returns whether it
    /// is that marker.
    pub(super) fn read(
        &mut self,
        (literal, marker): (usize, &'r Marker),
        line: &Line<'_>,
        literal_end: usize,
        on_ending: OnEnding<'_>,
    ) -> bool {
        if marker.after.as_deref().is_some_and(|banner| !self.banners.contains(banner)) {
            return false;
        }
        let Some(pattern) = &marker.pattern else {
            let rest = line.text[literal_end..].trim_ascii_start();
            let name = &rest[..memchr::memchr(b' ', rest).unwrap_or(rest.len())];
            let line = Line { stream: &self.stream(line), ..*line };
            self.apply(marker.into(), (name, None), &line, on_ending);
            return true;
        };
        let around = line.around(literal_end);
        self.shapes.resize_with(self.shapes.len().max(literal + 1), || None);
        let shapes = self.shapes[literal].get_or_insert_with(|| Shapes::new(pattern).into());
        let Some(groups) = shapes.groups(around) else { return false };
        self.read_groups(marker, line, groups.texts(around), on_ending);
        true
    }

    /// The groups in `text`, if a line of its shape has been read as the marker of this `literal`.
    #[inline]
    pub(super) fn known_groups(&mut self, literal: usize, text: &[u8]) -> Option<Groups> {
        self.shapes.get_mut(literal)?.as_mut()?.known(text)?
    }

    /// Reads `line`, in which the pattern of `marker` has these groups.
    #[inline]
    pub(super) fn read_groups(
        &mut self,
        marker: &'r Marker,
        line: &Line<'_>,
        [name, class, number, folder]: [Option<&[u8]>; 4],
        on_ending: OnEnding<'_>,
    ) {
        let line = &Line { stream: &self.stream(line), ..*line };
        if marker.output == Output::Numbered && !self.is_nested(marker.into(), line.stream) {
            self.numbers_hidden =
                !line.text.starts_with(marker.literals[0].as_bytes().trim_ascii_start());
        }
        let mut name = Cow::Borrowed(name.unwrap_or_default().trim_ascii());
        if let Some(class) = class {
            name = [text(class).trim().replace("::", ".").as_bytes(), &name].concat().into();
        }
        folder.into_iter().for_each(|folder| self.notes.note_folder(&marker.runner, &text(folder)));
        let number = number.and_then(|it| leading_number(it.trim_ascii()));
        let transition = Transition { names_run: folder.is_some(), ..marker.into() };
        self.apply(transition, (&name, number), line, on_ending);
    }

    /// Starts or ends the test that the input's container names before line `number`.
    pub(super) fn cross_boundary(
        &mut self,
        boundary: &TestBoundary,
        number: u64,
        on_ending: OnEnding<'_>,
    ) {
        let (name, output, outcome) = match boundary {
            TestBoundary::Begin(name) => (name.as_bytes(), Output::Follows, None),
            TestBoundary::End(Outcome::Unknown) => (&b""[..], Output::Ends, None),
            TestBoundary::End(outcome) => (&b""[..], Output::Ends, Some(*outcome)),
        };
        self.awaiting_name = None;
        let line = Line { text: b"", number, stream: &Stream::default(), is_quiet: false };
        let transition =
            Transition { runner: CONTAINER, is_case: false, output, outcome, names_run: false };
        self.apply(transition, (name, None), &line, on_ending);
    }

    /// Follows a marker on `line` that gives a test's name, which may be empty, and its number.
    fn apply(
        &mut self,
        transition: Transition<'r>,
        (name, number): (&[u8], Option<u32>),
        line: &Line<'_>,
        on_ending: OnEnding<'_>,
    ) {
        let Transition { runner, output, outcome, .. } = transition;
        if output == Output::FollowsName {
            self.awaiting_name = Some(transition);
            return;
        }
        let nested = self.is_nested(transition, line.stream);
        let is_case = transition.is_case || nested;
        let since = self.claim_output(output, is_case, line.number);
        let mut end = |name: &[u8]| {
            if let Some(outcome) = outcome.or(since.map(|_| Outcome::Unknown)) {
                let end = TestEnd { outcome, since };
                on_ending(Ending { line: line.number, name, is_case, end });
            }
        };
        let state = self.streams.or_default(line.stream.key());
        if is_case {
            // Inside a test, that test's result is the one that counts.
            let counts = !nested && state.test.is_none();
            if !name.is_empty() {
                state.case_runner = runner;
            }
            if let Some(case) = state.apply_case(output, name, outcome).filter(|_| counts) {
                self.notes.note_runner(&case, state.case_runner);
                end(case.as_bytes());
            }
            return;
        }
        let name = match number.filter(|_| !name.is_empty()).map(|it| line.stream.key_inside(it)) {
            Some(key) if output == Output::Numbered => {
                self.numbered.start(key, name);
                name
            }
            Some(key) => self.numbered.end(key, name),
            None => name,
        };
        if let Some(left) = state.leave_open_test(transition, name, line.number) {
            self.notes.unclosed.push(left);
        }
        self.numbering = if output == Output::Numbered { runner } else { self.numbering };
        let earlier = state.apply_test(runner, output, name);
        let name = earlier.as_ref().filter(|_| name.is_empty()).map_or(name, |it| it.as_bytes());
        if name.is_empty() {
            return;
        }
        since.into_iter().for_each(|_| self.notes.note_runner(&text(name).into(), runner));
        // If all of this test's reports were inside cases, they are listed under those. An event
        // would list the test again, as one that printed none.
        if since.is_none_or(|since| {
            self.last_report_in_case < since || self.last_report_outside_case >= since
        }) {
            end(name);
        }
    }

    /// Whether a marker stands in the output of another runner's test.
    #[inline(always)]
    fn is_nested(&self, marker: Transition<'_>, stream: &Stream) -> bool {
        if stream.prefixed_keys().any(|key| self.numbered.is_running(key)) {
            return true;
        }
        // A new ctest run also ends a test whose runner died.
        marker.output != Output::Numbered
            && marker.runner != ANY_RUNNER
            && self.named_test(stream).is_some_and(|(runner, _)| *runner != marker.runner)
    }

    /// The first line of the output that a marker on line `now` claims for its test.
    fn claim_output(&mut self, output: Output, is_case: bool, now: u64) -> Option<u64> {
        // A case that is named only after its crash, as in Catch2, claims just the last report.
        // Earlier ones may be other cases'.
        let first = if is_case {
            self.unclaimed_since.max(self.last_report_outside_case)
        } else {
            self.unclaimed_since
        };
        if output == Output::Precedes || output == Output::Ends && !is_case {
            self.unclaimed_since = now + 1;
        }
        (output == Output::Precedes).then_some(first.max(1))
    }
}

/// Whether `text` is `FILE:LINE` or `FILE(LINE)`.
fn is_source_location(text: &[u8]) -> bool {
    let text = text.strip_suffix(b")").unwrap_or(text);
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let file = &text[..text.len() - digits];
    digits > 0 && matches!(file, [.., b':' | b'(']) && file.contains(&b'.')
}

impl<'r> StreamState<'r> {
    /// Returns the test whose output the marker on line `now` ends, unless that is its own runner's.
    fn leave_open_test(
        &mut self,
        marker: Transition<'_>,
        name: &[u8],
        now: u64,
    ) -> Option<Unclosed> {
        let opens =
            marker.output == Output::Follows && marker.outcome.is_some() && !name.is_empty();
        (marker.output != Output::Elsewhere && (opens || self.open.is_some())).then_some(())?;
        let is_vouched =
            !marker.names_run && self.test.as_ref().is_some_and(|it| it.0 == marker.runner);
        let next = opens.then(|| Unclosed::new(text(name).into(), now));
        let left = std::mem::replace(&mut self.open, next).filter(|_| !is_vouched)?;
        Some(Unclosed { lines: left.lines.start..now, ..left })
    }

    /// Returns the test that was running, which a marker without a `name` is about.
    fn apply_test(&mut self, runner: &'r str, output: Output, name: &[u8]) -> Option<Arc<str>> {
        let earlier = self.test.as_ref().map(|(_, name)| Arc::clone(name));
        if output != Output::Elsewhere {
            let running =
                || if name.is_empty() { earlier.clone() } else { Some(text(name).into()) };
            self.test = (output == Output::Follows).then(running).flatten().map(|it| (runner, it));
            self.case.clear();
        }
        earlier
    }

    /// Returns the case that the marker is about, if its result is worth an event.
    fn apply_case(
        &mut self,
        output: Output,
        name: &[u8],
        outcome: Option<Outcome>,
    ) -> Option<Arc<str>> {
        let reported_or_failed = self.case_reported || outcome == Some(Outcome::Failed);
        let needs_event = outcome.is_some() && reported_or_failed || output == Output::Precedes;
        let names = [name, &self.case, &self.heading_case];
        let about = names.into_iter().find(|name| needs_event && !name.is_empty());
        let about = about.map(|name| text(name).into());
        if output == Output::Elsewhere {
            if !name.is_empty() {
                name.clone_into(&mut self.heading_case);
            }
        } else {
            self.case.clear();
            self.case.extend(if output == Output::Follows { name } else { &[] });
            // A death test prints `ABORTING`, and its result still comes.
            self.case_reported &= output == Output::Ends && outcome.is_none();
        }
        about
    }
}
