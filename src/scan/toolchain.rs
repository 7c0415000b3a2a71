//! The lines of compilers, linkers, loaders and runtimes that are no report of a fault.

use super::behind::{Before, Behind, History};
use super::prefix::Stripper;
use super::runner::{Runners, Running};
use super::{Line, Sink};
use crate::grammar::{LinkLine, Rule, Rules, Tells, Values};
use crate::model::Tool;
use crate::model::event::{Body, Message};
use crate::parse::{LinkDraft, text};

/// With more links failing at once, on separate streams, the oldest is closed.
const MAX_OPEN_LINKS: usize = 32;
/// A message this near to one of the same rule, in other words, only goes on with it.
const SAME_MESSAGE_LINES: u64 = 3;
/// A line that announces a report does so at most this many lines ahead.
const ANNOUNCE_LINES: u64 = 200;
/// Threads that crash together announce one report several times, but not this often.
const MAX_ANNOUNCEMENTS: u64 = 50;

pub(super) struct Toolchain<'r> {
    rules: &'r Rules,
    behind: Behind<'r>,
    links: Vec<OpenLink>,
    /// The rule, literal and line of the last message.
    last_message: Option<(&'r str, usize, u64)>,
    announcement: Option<Announcement>,
}

struct OpenLink {
    draft: LinkDraft,
    stream: u64,
    first_line: u64,
    /// Lines since its last own one.
    foreign: u32,
    before: Before,
    clues: Values,
    running: Running,
}

/// A run of lines such as `AddressSanitizer:DEADLYSIGNAL`, with no report after it yet.
struct Announcement {
    text: Vec<u8>,
    first_line: u64,
    last_line: u64,
    count: u64,
    running: Running,
}

/// The line that is being read, and what is needed to look around it.
pub(super) struct Context<'a, 'p, 'r> {
    pub(super) line: &'a Line<'a>,
    pub(super) history: History<'a>,
    pub(super) prefixes: &'a mut Stripper<'p>,
    pub(super) runners: &'a mut Runners<'r>,
}

impl<'r> Toolchain<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let behind = Behind::new(rules);
        Self { rules, behind, links: Vec::new(), last_message: None, announcement: None }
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
        let mut taken = false;
        for link in &mut self.links {
            link.foreign += 1;
            let entries = self.rules.entries.link_lines.iter();
            let mut entries =
                entries.filter(|e| link.stream == line.stream.key() && link.draft.accepts(e.tells));
            let found = entries.find_map(|entry| Some((entry.tells, read_link_line(entry, line)?)));
            if let Some((tells, values)) = found {
                link.draft.push(tells, &values, line.around(0), self.rules);
                if matches!(tells, Tells::End | Tells::TargetAfter) {
                    link.clues = self.behind.clues(history);
                }
                (link.foreign, taken) = (0, true);
            }
        }
        self.close_links(|link| link.foreign >= link.draft.patience(), sink);
        taken
    }

    /// Starts a link if the line says that a sanitizer's symbol is undefined.
    pub(super) fn open_link(
        &mut self,
        entry: &LinkLine,
        context: Context<'_, '_, '_>,
        sink: &mut Sink<'_>,
    ) -> bool {
        let Context { line, history, prefixes, runners } = context;
        let values = read_link_line(entry, line);
        let Some(values) = values.filter(|v| LinkDraft::symbol(v, self.rules).is_some()) else {
            return false;
        };
        let stream = line.stream.key();
        let oldest =
            self.links.first().filter(|_| self.links.len() == MAX_OPEN_LINKS).map(|l| l.first_line);
        self.close_links(|link| link.stream == stream || Some(link.first_line) == oldest, sink);

        let mut before = self.behind.before_link(history, prefixes);
        let mut draft = LinkDraft::default();
        if let Some(referrer) = before.referrer.take() {
            draft.push(Tells::Referrer, &referrer, b"", self.rules);
        }
        draft.push(entry.tells, &values, line.around(0), self.rules);
        let (clues, running) = (self.behind.clues(history), runners.running(&line.stream));
        self.links.push(OpenLink {
            draft,
            stream,
            first_line: line.number,
            foreign: 0,
            before,
            clues,
            running,
        });
        true
    }

    fn close_links(&mut self, over: impl Fn(&OpenLink) -> bool, sink: &mut Sink<'_>) {
        for open in self.links.extract_if(.., |link| over(link)) {
            let (mut link, failed) = open.draft.finish();
            link.clues = open.clues;
            self.behind.explain(&mut link, open.before, failed);
            (sink.each)(open.running.event(open.first_line, Body::Link(link.into())));
        }
    }

    /// Reports the line if `rule` knows it. Its literal number `literal` stands at `at`.
    pub(super) fn message(
        &mut self,
        rule: &'r Rule,
        (literal, at): (usize, usize),
        context: Context<'_, '_, '_>,
        sink: &mut Sink<'_>,
    ) -> bool {
        let Context { line, history, runners, .. } = context;
        let text = line.around(at);
        if rule.line.as_ref().is_some_and(|trigger| trigger.repeats.is_some()) {
            self.announce(text, line.number, runners.running(&line.stream), sink);
            return true;
        }
        let Some(mut message) = read_message(rule, text) else { return false };
        let last = self.last_message.replace((&rule.id, literal, line.number));
        let goes_on = last.is_some_and(|(id, other, number)| {
            id == rule.id && other != literal && line.number - number <= SAME_MESSAGE_LINES
        });
        if !goes_on {
            message.clues = self.behind.clues(history);
            (sink.each)(runners.running(&line.stream).event(line.number, Body::Message(message)));
        }
        true
    }

    fn announce(&mut self, text: &[u8], number: u64, running: Running, sink: &mut Sink<'_>) {
        match &mut self.announcement {
            Some(run) if number - run.last_line <= ANNOUNCE_LINES && run.running == running => {
                (run.last_line, run.count) = (number, run.count + 1);
            }
            _ => {
                self.flush_announcement(sink);
                let (first_line, last_line, text) = (number, number, text.to_vec());
                self.announcement =
                    Some(Announcement { text, first_line, last_line, count: 1, running });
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
            (sink.each)(run.running.event(run.first_line, Body::Message(message)));
        }
    }

    pub(super) fn finish(&mut self, sink: &mut Sink<'_>) {
        self.close_links(|_| true, sink);
        self.flush_announcement(sink);
    }
}

fn has_any(text: &[u8], literals: &[String]) -> bool {
    literals.iter().any(|literal| memchr::memmem::find(text, literal.as_bytes()).is_some())
}

fn read_link_line(entry: &LinkLine, line: &Line<'_>) -> Option<Values> {
    let text = line.around(0);
    has_any(text, &entry.literals).then(|| entry.pattern.values(text))?
}

fn read_message(rule: &Rule, line: &[u8]) -> Option<Message> {
    let values = match &rule.line.as_ref()?.pattern {
        Some(pattern) => pattern.values(line)?,
        None => Values::new(),
    };
    let tool = rule.tool.or_else(|| crate::parse::named_tool(line)).unwrap_or(Tool::Asan);
    Some(Message { tool, rule: rule.id.clone(), text: text(line), values, clues: Values::new() })
}
