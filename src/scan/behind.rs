//! Looks behind a failure for the commands and other clues that explain it.
//!
//! Commands are most of a verbose build's log, so they are read only when something fails, and
//! each line at most once.

use std::collections::VecDeque;

use memchr::memmem;

use super::blocks::WINDOW;
use super::prefix::Stripper;
use crate::Rules;
use crate::grammar::{Clue, Tells, Values};
use crate::model::event::Link;
use crate::model::file_name;
use crate::parse::text;

/// The most commands that are remembered.
const MAX_COMMANDS: usize = 256;

/// The log up to the end of the current line.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub(super) text: &'a [u8],
    /// Where `text` starts in the log.
    pub(super) offset: u64,
}

impl<'a> History<'a> {
    /// The part of the window that lies after `read`, which then moves to its end.
    fn unread(self, read: &mut u64) -> &'a [u8] {
        let end = self.offset + self.text.len() as u64;
        let length = (end - std::mem::replace(read, end)).min(WINDOW as u64) as usize;
        &self.text[self.text.len().saturating_sub(length)..]
    }
}

pub(super) struct Behind<'r> {
    rules: &'r Rules,
    clues: Values,
    clues_read: u64,
    /// The newest last.
    commands: VecDeque<String>,
    commands_read: u64,
}

/// What the lines before a link's first error say of it.
#[derive(Default)]
pub(super) struct Before {
    /// The target that the build system said has failed.
    failed: Option<String>,
    /// The target that it last began to link.
    linking: Option<String>,
    /// The command just before the error.
    command: Option<String>,
    /// The line just before the error, if it names who references the symbols.
    pub(super) referrer: Option<Values>,
}

impl<'r> Behind<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let (clues, commands) = Default::default();
        Self { rules, clues, clues_read: 0, commands, commands_read: 0 }
    }

    /// The clues in the window, and those found behind earlier failures.
    pub(super) fn clues(&mut self, history: History<'_>) -> Values {
        let text = history.unread(&mut self.clues_read);
        for clue in &self.rules.entries.clues {
            if let Some(value) = find_clue(clue, text) {
                self.clues.insert(clue.name.clone(), value);
            }
        }
        self.clues.clone()
    }

    /// Reads the window before a link's first error, which is the last line of `history`.
    pub(super) fn before_link(
        &mut self,
        history: History<'_>,
        prefixes: &mut Stripper<'_>,
    ) -> Before {
        let mut lines = history.unread(&mut self.commands_read).split(|b| b"\r\n".contains(b));
        lines.next_back();
        let mut before = Before::default();
        // A linker may print a warning and a heading between its command and its first error.
        let mut since_command = usize::MAX;
        for line in lines.map(|line| prefixes.strip(line).1).filter(|line| !line.is_empty()) {
            since_command = since_command.saturating_add(1);
            before.referrer = None;
            let told = self.rules.entries.link_lines.iter().find_map(|entry| {
                let behind = matches!(
                    entry.tells,
                    Tells::Failed | Tells::Linking | Tells::Command | Tells::Referrer | Tells::End
                );
                let has = |literal: &String| memmem::find(line, literal.as_bytes()).is_some();
                let line = Some(line).filter(|_| behind && entry.literals.iter().any(has))?;
                Some((entry.tells, entry.pattern.values(line)?))
            });
            let Some((tells, mut values)) = told else { continue };
            match tells {
                Tells::Failed => before.failed = values.remove("target"),
                Tells::Linking => (before.failed, before.linking) = (None, values.remove("target")),
                Tells::Referrer => before.referrer = Some(values),
                Tells::End => before = Before::default(),
                _ => {
                    if self.commands.len() == MAX_COMMANDS {
                        self.commands.pop_front();
                    }
                    self.commands.push_back(text(line));
                    since_command = 0;
                }
            }
        }
        before.command = self.commands.back().filter(|_| since_command < 4).cloned();
        before
    }

    /// Fills in the target and the commands of `link`. In a parallel build the nearest command
    /// may be another link's, so one counts only if it names this link's output or objects.
    pub(super) fn explain(&self, link: &mut Link, before: Before, failed_after: Option<String>) {
        let objects = link.symbols.values().flatten().filter_map(|r| r.object.as_deref());
        let mut objects: Vec<_> =
            objects.map(|o| file_name(o.split(['(', '[']).next().unwrap_or(o))).collect();
        objects.sort_unstable();
        objects.dedup();
        objects.truncate(16);
        let names =
            |command: &str, name: &str| command.split_whitespace().any(|w| file_name(w) == name);
        let uses_objects = |command: &str| objects.iter().any(|object| names(command, object));

        let target = before.failed.or(failed_after);
        let links = || self.commands.iter().rev().filter(|command| !compiles(command));
        let makes_target = |command: &&String| {
            output(command)
                .zip(target.as_deref())
                .is_some_and(|(a, b)| file_name(a) == file_name(b))
        };
        // One command may compile and link, and its objects are then temporary files.
        let adjacent = before.command.as_ref().filter(|command| !compiles(command));
        let from_sources = |command: &&String| objects.is_empty() || has_source(command);
        let command = (links().find(makes_target))
            .or_else(|| links().find(|command| uses_objects(command)))
            .or(adjacent.filter(from_sources));

        let builds_object = |command: &&String| {
            let from_source =
                |object: &&str| command.split_whitespace().any(|w| stem(w) == stem(object));
            compiles(command) && objects.iter().any(from_source)
        };
        let compiled_by =
            self.commands.iter().rev().filter(builds_object).take(4).cloned().collect();
        let made = command.and_then(|command| output(command)).map(str::to_owned);
        (link.command, link.compiled_by) = (command.cloned(), compiled_by);
        link.target = made.or(target).or(before.linking);
    }
}

/// The value of `clue` on the last line of `text` that shows it.
pub(super) fn find_clue(clue: &Clue, text: &[u8]) -> Option<String> {
    clue.literals.iter().find_map(|literal| {
        let mut end = memmem::find(text, literal.as_bytes()).map(|_| text.len())?;
        while let Some(at) = memmem::rfind(&text[..end], literal.as_bytes()) {
            let start = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |at| at + 1);
            let length =
                memchr::memchr2(b'\n', b'\r', &text[start..]).unwrap_or(text.len() - start);
            let Some(pattern) = &clue.pattern else { return Some(String::new()) };
            if let Some(mut values) = pattern.values(&text[start..start + length]) {
                return Some(values.remove("value").unwrap_or_default());
            }
            end = start;
        }
        None
    })
}

fn compiles(command: &str) -> bool {
    command.split_whitespace().any(|word| matches!(word, "-c" | "/c" | "-dc" | "-E" | "-S"))
}

fn has_source(command: &str) -> bool {
    const SOURCES: [&str; 9] = ["c", "cc", "cpp", "cxx", "cu", "hip", "f", "f90", "m"];
    let mut endings = command.split_whitespace().filter_map(|word| Some(word.rsplit_once('.')?.1));
    endings.any(|ending| SOURCES.contains(&&*ending.to_ascii_lowercase()))
}

fn output(command: &str) -> Option<&str> {
    let word = command.split_whitespace().skip_while(|&word| word != "-o").nth(1)?;
    Some(word.trim_matches(['"', '\'']))
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or(path)
}
