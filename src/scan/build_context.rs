//! Searches the text before a failure for the commands and other clues that explain it.
//!
//! Commands are most of a verbose build's log, so they are read only when something fails, and each
//! line at most once.

mod clues;
mod command;

use std::collections::VecDeque;

use memchr::memmem;

use self::clues::Clues;
pub(super) use self::clues::find_clue;
use self::command::Command;
use super::blocks::{LOOKBACK, OVERLAP};
use super::prefix::PrefixStripper;
use crate::knowledge::{COMPILERS, LinkLine, LinkLineKind, Rules, Values};
use crate::model::event::Link;
use crate::names::file_name;
use crate::parse::{LinkDraft, text};

/// The most commands that are remembered.
const MAX_COMMANDS: usize = 256;
/// The most objects of a link by which its command is looked for.
const MAX_OBJECTS: usize = 16;
/// The most compile commands that are listed for those objects.
const MAX_COMPILES: usize = 4;
/// A linker may print a heading or two between its command and its first error.
const MAX_HEADINGS: usize = 3;

/// The log up to the end of the current line.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    /// Its last few thousand bytes at least.
    pub(super) text: &'a [u8],
    /// See [`Block::earlier`](super::blocks::Block::earlier).
    pub(super) earlier: &'a [u8],
    /// Where `text` ends in the log. A line that was unfolded from another has no place there.
    pub(super) end: Option<u64>,
}

impl<'a> History<'a> {
    /// The line before the current one, if both are short.
    pub(super) fn previous_line(self) -> &'a [u8] {
        const REACH: usize = 1024;
        let recent = &self.text[self.text.len().saturating_sub(REACH)..];
        recent.rsplit(|&byte| byte == b'\n').nth(1).unwrap_or_default()
    }

    /// The text after the offset `read_to`, up to [`LOOKBACK`] bytes of it, in two pieces that part
    /// between lines. Moves `read_to` to its end.
    fn unread(self, read_to: &mut u64) -> [&'a [u8]; 2] {
        let length = self.end.map_or(u64::MAX, |end| end - std::mem::replace(read_to, end));
        let length = length.min(LOOKBACK as u64) as usize;
        let last = |text: &'a [u8], length| &text[text.len().saturating_sub(length)..];
        let later = last(&self.text[OVERLAP.min(self.earlier.len())..], length);
        [last(self.earlier, length - later.len()), later]
    }
}

/// The clues and commands that were found before the failures so far.
pub(super) struct BuildContext<'r> {
    rules: &'r Rules,
    clues: Clues,
    /// For each clue, the offset in the log up to which it has been looked for.
    clues_read_to: Vec<u64>,
    /// The newest last.
    commands: VecDeque<Command>,
    commands_read_to: u64,
}

/// What the lines before a link's first error say of it.
#[derive(Default)]
pub(super) struct LinkPreamble {
    /// Whether the build system has said that a step failed, as Ninja does with `FAILED: app`. That
    /// step's command and output then follow with no other job's lines among them.
    failure_announced: bool,
    /// The target that the build system said has failed.
    failed_target: Option<String>,
    /// The target that it last began to link, as in `Linking C executable app`.
    linking_target: Option<String>,
    /// The last command.
    command: Option<Command>,
    /// The lines since that command which are neither the linker's nor warnings.
    lines_since_command: usize,
    /// The values of the line that names who references the first symbol, such as GNU ld's
    /// ``main.o: in function `main':``.
    pub(super) referrer: Option<Values>,
}

impl<'r> BuildContext<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let (clues, commands) = Default::default();
        let clues_read_to = vec![0; rules.entries.clues.len()];
        Self { rules, clues, clues_read_to, commands, commands_read_to: 0 }
    }

    /// The clues in the last [`LOOKBACK`] bytes, and those found before earlier failures. Each costs
    /// a search, so only those whose names are `wanted` are looked for.
    pub(super) fn clues(&mut self, history: History<'_>, wanted: impl Fn(&str) -> bool) -> Values {
        let all = self.rules.entries.clues.iter().zip(&mut self.clues_read_to);
        for (clue, read_to) in all.filter(|(clue, _)| wanted(&clue.name)) {
            self.clues.read(clue, &history.unread(read_to));
        }
        let found = self.clues.general().iter().filter(|(name, _)| wanted(name));
        found.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// Reads the text before a link's first error, which is the last line of `history`.
    pub(super) fn read_preamble(
        &mut self,
        history: History<'_>,
        prefixes: &mut PrefixStripper<'_>,
    ) -> LinkPreamble {
        let unread = history.unread(&mut self.commands_read_to);
        let mut lines = unread.iter().flat_map(|text| text.split(|b| b"\r\n".contains(b)));
        lines.next_back();
        let mut preamble = LinkPreamble::default();
        for line in lines.map(|line| prefixes.strip(line).1.trim_ascii_end()) {
            let mut entries = self.rules.entries.link_lines.iter();
            match entries.find_map(|entry| Some((entry.kind, read_link_line(entry, line)?))) {
                Some((kind, values)) => self.record_line(&mut preamble, kind, values, line),
                None if line.is_empty() || has_any(line, &COMPILERS.warnings) => {}
                None => preamble.lines_since_command += 1,
            }
        }
        preamble
    }

    fn record_line(
        &mut self,
        preamble: &mut LinkPreamble,
        kind: LinkLineKind,
        mut values: Values,
        line: &[u8],
    ) {
        match kind {
            LinkLineKind::Failed => {
                let failed_target = LinkDraft::target(&values);
                let failure_announced = failed_target.is_some() || !values.contains_key("target");
                *preamble =
                    LinkPreamble { failure_announced, failed_target, ..LinkPreamble::default() };
            }
            LinkLineKind::Linking => {
                *preamble = LinkPreamble {
                    linking_target: values.remove("target"),
                    ..LinkPreamble::default()
                };
            }
            LinkLineKind::End | LinkLineKind::TargetAfter => *preamble = LinkPreamble::default(),
            LinkLineKind::Referrer => preamble.referrer = Some(values),
            LinkLineKind::Command => {
                let driver = values.remove("driver").unwrap_or_default();
                let command = Command::new(text(line), driver);
                if self.commands.len() == MAX_COMMANDS {
                    self.commands.pop_front();
                }
                self.commands.push_back(command.clone());
                preamble.failure_announced &= preamble.command.is_none();
                (preamble.command, preamble.lines_since_command, preamble.referrer) =
                    (Some(command), 0, None);
            }
            LinkLineKind::Undefined | LinkLineKind::ReferencedBy | LinkLineKind::Error => {}
        }
    }

    /// Fills in the target of `link`, its commands, and the clues about that target.
    pub(super) fn attach_commands(
        &self,
        link: &mut Link,
        preamble: &LinkPreamble,
        target_named_after: Option<&str>,
    ) {
        let objects = object_names(link);
        let target = preamble.failed_target.as_deref().or(target_named_after);
        let command = self.link_command(preamble, target, &objects);
        let compiles = self.commands.iter().rev().filter(|c| objects.iter().any(|o| c.compiles(o)));

        link.compiled_by = compiles.take(MAX_COMPILES).map(|c| c.line.clone()).collect();
        link.command = command.map(|command| command.line.clone());
        let output = command.and_then(Command::output);
        link.target = output.or(target).or(preamble.linking_target.as_deref()).map(str::to_owned);
        link.clues.extend(link.target.iter().flat_map(|target| self.clues.about(target)));
    }

    /// In a parallel build the nearest command may be another link's, so one counts only if it
    /// follows a line such as Ninja's `FAILED: app`, or it names this link's output or objects.
    fn link_command<'a>(
        &'a self,
        preamble: &'a LinkPreamble,
        target: Option<&str>,
        objects: &[&str],
    ) -> Option<&'a Command> {
        let links = || self.commands.iter().rev().filter(|command| command.links);
        let makes = |command: &&Command| target.is_some_and(|target| command.makes(target));
        let reads = |command: &&Command| objects.iter().any(|object| command.reads(object));
        let last = preamble.command.as_ref().filter(|command| command.links);
        if preamble.failure_announced {
            return last.or_else(|| links().find(makes));
        }
        // One command may compile and link, and its objects are then temporary files.
        let adjacent = last.filter(|command| {
            preamble.lines_since_command <= MAX_HEADINGS
                && (objects.is_empty() || command.has_source())
        });
        // make's target may be another job's, or a name that no command writes.
        (links().filter(makes).find(reads))
            .or_else(|| links().find(reads))
            .or_else(|| links().find(makes))
            .or(adjacent)
    }
}

/// The file names of the objects and libraries that reference the symbols of `link`.
fn object_names<'l>(link: &'l Link) -> Vec<&'l str> {
    let objects = link.symbols.values().flatten().filter_map(|r| r.object.as_deref());
    let without_member = |object: &'l str| object.split(['(', '[']).next().unwrap_or(object);
    let mut names: Vec<_> = objects.map(without_member).map(file_name).collect();
    names.sort_unstable();
    names.dedup();
    names.truncate(MAX_OBJECTS);
    names
}

pub(super) fn has_any(text: &[u8], literals: &[String]) -> bool {
    literals.iter().any(|literal| memmem::find(text, literal.as_bytes()).is_some())
}

pub(super) fn read_link_line(entry: &LinkLine, line: &[u8]) -> Option<Values> {
    has_any(line, &entry.literals).then(|| entry.pattern.values(line))?
}
