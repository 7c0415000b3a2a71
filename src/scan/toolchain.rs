//! Reads what is not a report: failed links, and the one-line messages of compilers, linkers,
//! loaders and runtimes.

use memchr::memmem;

use super::build_context::{BuildContext, History, LinkPreamble, has_any, read_link_line};
use super::late_clues::LateClues;
use super::line::Line;
use super::prefix::PrefixStripper;
use super::sink::Sink;
use super::test_tracker::{TestScope, TestTracker};
use crate::knowledge::{LinkLine, LinkLineKind, Rule, Rules, Values, is_mention};
use crate::model::event::{Body, Link, Message};
use crate::model::{Tool, Verdict};
use crate::parse::{LinkDraft, named_tool, text};

/// With more links failing at once, on separate streams, the oldest is closed.
const MAX_OPEN_LINKS: usize = 32;
/// A message within this many lines of an earlier one may be a further line of it. See
/// [`MessagePosition::continues`].
const SAME_MESSAGE_LINES: u64 = 3;
/// A line that announces a report does so at most this many lines ahead.
const ANNOUNCE_LINES: u64 = 200;
/// Threads that crash together announce one report several times, but not this often.
const MAX_ANNOUNCEMENTS: u64 = 50;

pub(super) struct Toolchain<'r> {
    rules: &'r Rules,
    build_context: BuildContext<'r>,
    pub(super) late_clues: LateClues<'r>,
    links: Vec<OpenLink>,
    last_link: Option<Link>,
    last_message: Option<MessagePosition<'r>>,
    announcement: Option<Announcement>,
}

struct OpenLink {
    draft: LinkDraft,
    stream: u64,
    first_line: u64,
    /// Lines since the last one that belonged to it.
    unrelated_lines: u32,
    preamble: LinkPreamble,
    clues: Values,
    scope: TestScope,
}

/// Where a rule's message stood, and which of the rule's literals it had.
#[derive(Clone, Copy)]
struct MessagePosition<'r> {
    rule: &'r Rule,
    literal: usize,
    stream: u64,
    line: u64,
}

impl MessagePosition<'_> {
    /// Whether this is a further line of the message `earlier`: the same complaint in other words,
    /// close below it. The same words again are a new message.
    fn continues(self, earlier: Self) -> bool {
        // A runtime explains one failure in several lines, which different rules may know.
        let of_runtime =
            !matches!(self.rule.tool, Some(Tool::Compiler | Tool::Linker | Tool::Loader));
        let same_cause = self.rule.cause.is_some() && self.rule.cause == earlier.rule.cause;
        // Each line about the user's code is a bug of its own.
        (self.rule.id == earlier.rule.id || of_runtime && same_cause)
            && self.rule.verdict != Verdict::UserBug
            && self.literal != earlier.literal
            && self.stream == earlier.stream
            && self.line - earlier.line <= SAME_MESSAGE_LINES
    }
}

/// A run of lines such as `AddressSanitizer:DEADLYSIGNAL`, with no report after it yet.
struct Announcement {
    text: Vec<u8>,
    first_line: u64,
    last_line: u64,
    count: u64,
    scope: TestScope,
}

/// The line that is being read, and what is needed to look around it.
pub(super) struct LineContext<'a, 'p, 'r> {
    pub(super) line: &'a Line<'a>,
    pub(super) history: History<'a>,
    pub(super) prefixes: &'a mut PrefixStripper<'p>,
    pub(super) tests: &'a mut TestTracker<'r>,
}

impl<'r> Toolchain<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let (links, last_link, last_message, announcement) = Default::default();
        Self {
            rules,
            build_context: BuildContext::new(rules),
            late_clues: LateClues::new(rules),
            links,
            last_link,
            last_message,
            announcement,
        }
    }

    pub(super) fn any_open(&self) -> bool {
        !self.links.is_empty()
    }

    /// Gives the line to the open link of its stream, if that takes it.
    pub(super) fn extend_link(
        &mut self,
        line: &Line<'_>,
        history: History<'_>,
        sink: &mut Sink<'_>,
    ) -> bool {
        let (text, mut taken) = (line.around(0), false);
        for link in &mut self.links {
            link.unrelated_lines += 1;
            if link.stream != line.stream.key() {
                continue;
            }
            let mut entries =
                self.rules.entries.link_lines.iter().filter(|e| link.draft.accepts(e.kind));
            match entries.find_map(|entry| Some((entry.kind, read_link_line(entry, text)?))) {
                // The next step's output starts here, as after Ninja's `FAILED: app`. That ends the
                // link even if its linker printed no last line.
                Some((LinkLineKind::Failed, _)) => link.unrelated_lines = u32::MAX,
                Some((kind, values)) => {
                    link.draft.push(kind, &values, text, self.rules);
                    if matches!(kind, LinkLineKind::End | LinkLineKind::TargetAfter) {
                        link.clues = self.build_context.clues(history, |_| true);
                    }
                    (link.unrelated_lines, taken) = (0, true);
                }
                None => {}
            }
        }
        self.close_links(|link| link.unrelated_lines >= link.draft.patience(), sink);
        taken
    }

    /// Starts a link if the line says that a sanitizer's symbol is undefined.
    pub(super) fn open_link(
        &mut self,
        entry: &LinkLine,
        context: LineContext<'_, '_, '_>,
        sink: &mut Sink<'_>,
    ) -> bool {
        let LineContext { line, history, prefixes, tests } = context;
        let text = line.around(0);
        let is_sanitizer_symbol = |values: &Values| LinkDraft::symbol(values, self.rules).is_some();
        let Some(values) = read_link_line(entry, text).filter(is_sanitizer_symbol) else {
            return false;
        };
        let at = entry.literals.iter().find_map(|literal| memmem::find(text, literal.as_bytes()));
        if is_mention(line.before(at.unwrap_or(0))) {
            return false;
        }
        let stream = line.stream.key();
        let oldest =
            self.links.first().filter(|_| self.links.len() == MAX_OPEN_LINKS).map(|l| l.first_line);
        self.close_links(|link| link.stream == stream || Some(link.first_line) == oldest, sink);

        let mut preamble = self.build_context.read_preamble(history, prefixes);
        let mut draft = LinkDraft::default();
        if let Some(referrer) = preamble.referrer.take() {
            draft.push(LinkLineKind::Referrer, &referrer, b"", self.rules);
        }
        draft.push(entry.kind, &values, text, self.rules);
        let (clues, scope) = (self.build_context.clues(history, |_| true), tests.scope_at(line));
        self.links.push(OpenLink {
            draft,
            stream,
            first_line: line.number,
            unrelated_lines: 0,
            preamble,
            clues,
            scope,
        });
        true
    }

    fn close_links(&mut self, is_over: impl Fn(&OpenLink) -> bool, sink: &mut Sink<'_>) {
        for open in self.links.extract_if(.., |link| is_over(link)) {
            let (mut link, failed) = open.draft.finish();
            link.clues = open.clues;
            let targets = failed.iter().map(|target| Some(&**target));
            for target in targets.chain(failed.is_empty().then_some(None)) {
                let mut link = link.clone();
                self.build_context.attach_commands(&mut link, &open.preamble, target);
                if !self.last_link.as_ref().is_some_and(|last| only_repeats_symbols(&link, last)) {
                    self.last_link = Some(link.clone());
                    let body = Body::Link(link.into());
                    sink.send(open.scope.clone().event(open.first_line, body));
                }
            }
        }
    }

    /// Reports the line if `rule` matches it. The prefilter found its literal number `literal` at
    /// the offset `at`.
    pub(super) fn message(
        &mut self,
        rule: &'r Rule,
        (literal, at): (usize, usize),
        context: LineContext<'_, '_, '_>,
        sink: &mut Sink<'_>,
    ) -> bool {
        let LineContext { line, history, prefixes, tests } = context;
        let (text, Some(trigger)) = (line.around(at), &rule.line) else { return false };
        // A runtime that crashes in its own handler prints this line millions of times.
        if self.announcement.as_ref().is_some_and(|run| run.text == text) {
            self.announce(text, line.number, tests.scope_at(line), sink);
            return true;
        }
        let message = (read_message(rule, text)
            .or_else(|| read_wrapped(rule, text, prefixes.strip(history.previous_line()).1)))
        .filter(|_| !is_mention(line.before(at)));
        let Some(mut message) = message else { return false };
        if trigger.repeats.is_some() {
            self.announce(text, line.number, tests.scope_at(line), sink);
            return true;
        }
        let asked = rule.names_asked();
        let clues = self.build_context.clues(history, |name| asked.contains(&name));
        let lacking = || trigger.clues.iter().filter(|&name| !clues.contains_key(name));
        if trigger.unless.iter().any(|name| clues.contains_key(name))
            || !lacking().all(|name| self.late_clues.may_come(name))
        {
            return false;
        }
        let end = history.end.unwrap_or(0);
        lacking().for_each(|name| self.late_clues.await_from(name, end));
        // The judge drops the message if its clues never come, so later rules still get the line.
        let is_sure = lacking().next().is_none();
        let position =
            MessagePosition { rule, literal, stream: line.stream.key(), line: line.number };
        if !self.last_message.replace(position).is_some_and(|earlier| position.continues(earlier)) {
            message.clues = clues;
            sink.send(tests.scope_at(line).event(line.number, Body::Message(message)));
        }
        is_sure
    }

    fn announce(&mut self, text: &[u8], number: u64, scope: TestScope, sink: &mut Sink<'_>) {
        match &mut self.announcement {
            Some(run) if number - run.last_line <= ANNOUNCE_LINES && run.scope == scope => {
                (run.last_line, run.count) = (number, run.count + 1);
            }
            _ => {
                self.flush_announcement(sink);
                let (first_line, last_line, text) = (number, number, text.to_vec());
                self.announcement =
                    Some(Announcement { text, first_line, last_line, count: 1, scope });
            }
        }
    }

    /// A report has started on line `number`, so the lines that announced it were no finding.
    pub(super) fn report_started(&mut self, number: u64) {
        self.announcement.take_if(|run| {
            number - run.last_line <= ANNOUNCE_LINES && run.count < MAX_ANNOUNCEMENTS
        });
    }

    fn flush_announcement(&mut self, sink: &mut Sink<'_>) {
        let Some(run) = self.announcement.take() else { return };
        let message = self.rules.entries.rules.iter().find_map(|rule| {
            let trigger =
                rule.line.as_ref().filter(|t| t.repeats.is_some_and(|n| n <= run.count))?;
            has_any(&run.text, &trigger.literals).then(|| read_message(rule, &run.text))?
        });
        if let Some(message) = message {
            sink.send(run.scope.event(run.first_line, Body::Message(message)));
        }
    }

    pub(super) fn finish(&mut self, sink: &mut Sink<'_>) {
        self.close_links(|_| true, sink);
        self.flush_announcement(sink);
    }
}

/// Whether `link` only lists the symbols of `earlier` again, as Xcode does after a build.
fn only_repeats_symbols(link: &Link, earlier: &Link) -> bool {
    let repeated = |symbol| earlier.symbols.contains_key(symbol);
    link.target.is_none()
        && link.command.is_none()
        && link.symbols.iter().all(|(symbol, references)| references.is_empty() && repeated(symbol))
}

fn read_message(rule: &Rule, line: &[u8]) -> Option<Message> {
    let values = match &rule.line.as_ref()?.pattern {
        Some(pattern) => pattern.values(line)?,
        None => Values::new(),
    };
    let tool = rule.tool.or_else(|| named_tool(line)).unwrap_or(Tool::Asan);
    Some(Message { tool, rule: rule.id.clone(), text: text(line), values, clues: Values::new() })
}

/// The message of a runtime that a person has wrapped, so that `rest` goes on from the line `first`.
fn read_wrapped(rule: &Rule, rest: &[u8], first: &[u8]) -> Option<Message> {
    let has_pid = |line: &[u8]| matches!(line, [b'=', b'=', b'0'..=b'9', ..]);
    let literals = &rule.line.as_ref()?.literals;
    let is_whole = || has_any(first, literals) && read_message(rule, first).is_some();
    let may_go_on = has_pid(first) && !has_pid(rest) && !is_whole();
    may_go_on.then(|| read_message(rule, &[first.trim_ascii_end(), b" ", rest].concat()))?
}
