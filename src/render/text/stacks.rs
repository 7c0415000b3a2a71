//! A finding's stacks, and the source lines that show its mistake.

use textwrap::core::display_width;

use super::labelled::Labelled;
use super::page::{ALARM, BOLD, DIM, PLAIN, VENDOR, flat};
use crate::model::{Finding, Mark, OwnedFrame, Owner, StackRole, Trace};
use crate::names::file_name;
use crate::render::story::frames::{self, Root, Row};
use crate::render::story::{Site, mark_position};
use crate::render::words::{count, head, tail};

const MOST_STACKS: usize = 5;
/// The widest column of function names.
const NAME_WIDTH: usize = 48;

impl<'a> Labelled<'a> {
    /// Up to `most` marks, each with its source line or else its function.
    pub(super) fn marks(&mut self, marks: &'a [Mark], most: usize) {
        let room = self.room();
        let positions = marks
            .iter()
            .take(most)
            .map(|mark| tail(&flat(&mark_position(mark)), room / 2).into_owned());
        let positions: Vec<_> = positions.collect();
        let width = positions.iter().map(|it| display_width(it)).max().unwrap_or(0);
        for (mark, position) in marks.iter().zip(positions) {
            let (bar, text) = match (&mark.source, &mark.function) {
                (Some(source), _) => (" | ", &**source),
                (None, Some(function)) => (if width > 0 { " in " } else { "in " }, &**function),
                (None, None) => ("", ""),
            };
            let padding = " ".repeat(width - display_width(&position));
            self.label = &mark.role;
            self.line(&[
                (BOLD, &position),
                (PLAIN, &padding),
                (DIM, bar),
                (PLAIN, &head(&flat(text), room.saturating_sub(width + bar.len()))),
            ]);
        }
        if marks.len() > most {
            self.clipped(DIM, &format!("... {}", count(marks.len() - most, "more place")));
        }
    }

    /// The project's first frames in each stack, and the source line at the finding's location.
    pub(super) fn short_stacks(&mut self, finding: &Finding) {
        let mut stacks: Vec<&Trace> =
            finding.stacks.iter().filter(|s| !s.frames.is_empty()).collect();
        stacks.dedup_by(|next, kept| next.role == kept.role && next.frames == kept.frames);
        // A leak's further stacks are other records of the same thing.
        let most = if finding.leaked.is_some() { 1 } else { MOST_STACKS };
        let shortened = stacks.iter().take(most).enumerate().map(|(index, stack)| {
            let own = match (index, stack.role) {
                (0, _) => 3,
                (_, StackRole::Thread) => 1,
                _ => 2,
            };
            (frames::label(stack), frames::shorten(stack, own))
        });
        self.stacks(finding, &Vec::from_iter(shortened), false);
        if stacks.len() > most && finding.leaked.is_none() {
            self.clipped(DIM, &format!("... {}", count(stacks.len() - most, "more stack")));
        }
    }

    /// Every frame, with the source line of each that is the project's.
    pub(super) fn whole_stacks(&mut self, finding: &Finding) {
        let stacks = finding.stacks.iter().filter(|stack| !stack.frames.is_empty());
        self.stacks(
            finding,
            &Vec::from_iter(stacks.map(|it| (frames::label(it), frames::whole(it)))),
            true,
        );
    }

    fn stacks(
        &mut self,
        finding: &Finding,
        stacks: &[(&'static str, Vec<Row<'_>>)],
        with_source: bool,
    ) {
        let shown = stacks.iter().flat_map(|(_, rows)| rows).filter_map(|row| match row {
            Row::Frame(frame) => Some(*frame),
            Row::Note(_) => None,
        });
        let named = shown.clone().filter(|frame| frame.symbol.function.is_some());
        let names = named.map(|frame| display_width(&flat(&frames::name(&frame.symbol))));
        let name_width = names.max().unwrap_or(0).min(NAME_WIDTH).min(self.room() / 2);

        let mut located = finding.location.source.as_deref();
        let is_in_stack =
            shown.clone().any(|frame| frames::is_at(&frame.symbol, &finding.location));
        if !is_in_stack && (stacks.is_empty() || finding.location.file.is_some()) {
            self.site(finding);
        }
        let root = Root::of(finding);
        for (label, rows) in stacks {
            self.label = label;
            for row in rows {
                match row {
                    Row::Note(note) => self.clipped(DIM, note),
                    Row::Frame(frame) => {
                        self.frame(frame, &root, name_width);
                        let here =
                            located.take_if(|_| frames::is_at(&frame.symbol, &finding.location));
                        self.source(
                            frames::source(frame).filter(|_| with_source).or(here),
                            frame.symbol.line,
                        );
                    }
                }
            }
        }
    }

    /// The location on its own.
    pub(super) fn site(&mut self, finding: &Finding) {
        let Site { name, position: Some(position) } = Site::of(finding) else { return };
        self.label = "at";
        let place = format!("{}  {position}", name.unwrap_or_default());
        self.line(&[(BOLD, &tail(&flat(place.trim()), self.room()))]);
        self.source(finding.location.source.as_deref(), finding.location.line);
    }

    fn frame(&mut self, frame: &OwnedFrame, root: &Root, name_width: usize) {
        let (name, padding) = match name_width {
            0 => Default::default(),
            _ => {
                let name = tail(&flat(&frames::name(&frame.symbol)), name_width).into_owned();
                let padding = " ".repeat(name_width.saturating_sub(display_width(&name)) + 2);
                (name, padding)
            }
        };
        let room = self.room().saturating_sub(name_width + 2);
        let owner = frames::owner(frame).map(|owner| flat(&owner));
        let owner =
            owner.map(|owner| format!("  ({})", head(&owner, (room / 2).saturating_sub(4))));
        let owner = owner.unwrap_or_default();
        // Where the runtime keeps `malloc` is of no interest.
        let plain = frame.owner == Owner::Sanitizer && frame.symbol.function.is_some();
        let position = if plain { String::new() } else { flat(&root.position(frame)) };
        let room = room.saturating_sub(display_width(&owner));
        let position = match tail(&position, room) {
            // Better no folder than half of one.
            clipped if !clipped.contains('/') => tail(file_name(&position), room),
            clipped => clipped,
        };
        let [first, second, third] = match frame.owner {
            Owner::Project => [BOLD, PLAIN, PLAIN],
            Owner::Vendor => [VENDOR, DIM, VENDOR],
            _ => [DIM; 3],
        };
        let owner = if position.is_empty() { owner.trim_start() } else { &owner };
        self.line(&[(first, &name), (PLAIN, &padding), (second, &position), (third, owner)]);
    }

    fn source(&mut self, source: Option<&str>, line: Option<u32>) {
        if let Some((source, line)) = source.zip(line) {
            let margin = format!("> {line} | ");
            let source = flat(source.trim());
            let source = head(&source, self.room().saturating_sub(margin.len()));
            self.line(&[(ALARM, &margin), (PLAIN, &source)]);
        }
    }
}
