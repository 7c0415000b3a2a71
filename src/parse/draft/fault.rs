//! Joins lines into the report of a fault.

use super::details::{self, MAX_PARTS, push_bounded};
use super::excerpt::Excerpt;
use super::fit::{Fit, LONG_WAIT, SHORT_WAIT};
use super::foreign::has_foreign_stack;
use super::kind;
use super::shadow::ShadowDump;
use super::stack::{StackReader, set_module};
use crate::model::event::Fault;
use crate::model::{Address, Block, Stack, StackRole, Tool};
use crate::parse::atoms::{read, through};
use crate::parse::intern::Interner;
use crate::parse::line::{Detail, FrameLine, FrameStyle, Heading, Line, PlaceLine};
use crate::parse::wording::WORDING;

/// How many lines may lie between glibc's message and the backtrace that a signal handler prints.
const BACKTRACE_WAIT: u32 = 30;
/// A frame's address is that of the call, which is up to this far before the program counter.
const CALL_BYTES: u64 = 4;
/// A description names the first bad byte, which is up to this far into the access.
const ACCESS_BYTES: u64 = 64;

pub(crate) struct FaultDraft {
    pub(super) fault: Box<Fault>,
    pub(super) stack: StackReader,
    excerpt: Excerpt,
    shadow: ShadowDump,
    /// False while the header might be only quoted in a sentence.
    pub(super) confirmed: bool,
    /// True if only a stack or a SUMMARY shows that its first line started a report.
    pub(super) loose: bool,
    /// True once the kind is better than any that a SUMMARY gives.
    pub(super) kind_is_final: bool,
    /// The UBSan checks that print this same message, of which a SUMMARY may name one.
    pub(super) possible_checks: Vec<String>,
    summarized: bool,
    /// True once a heading has announced a stack after the SUMMARY.
    in_late_stack: bool,
    /// True between Helgrind's stacks, any of which may be the last.
    paused: bool,
    ended: bool,
    /// True for a backtrace that was printed outermost frame first.
    reversed: bool,
}

impl FaultDraft {
    pub(super) fn new(fault: Fault) -> Box<Self> {
        let mut stack = StackReader::default();
        stack.expect_stack();
        Box::new(Self {
            fault: fault.into(),
            stack,
            excerpt: Excerpt::new(),
            shadow: ShadowDump::new(),
            confirmed: true,
            loose: false,
            kind_is_final: false,
            possible_checks: Vec::new(),
            summarized: false,
            in_late_stack: false,
            paused: false,
            ended: false,
            reversed: false,
        })
    }

    pub(super) fn fit(&self, line: &Line<'_>) -> Option<Fit> {
        let fault = &self.fault;
        let is_ubsan = fault.tool == Tool::Ubsan;
        match line {
            Line::Frame(frame) => self.fit_frame(frame),
            Line::ShadowRow(_) | Line::Legend { .. } if is_ubsan => None,
            Line::ShadowRow(_) | Line::Legend { .. } if self.summarized => Some(Fit::Expected),
            Line::ShadowRow(_) | Line::Legend { .. } => Some(Fit::Forced),
            Line::SideNote(Some(detail)) if matches!(**detail, Detail::LocatedNote(_)) => {
                (is_ubsan && fault.stacks.is_empty()).then_some(Fit::Expected)
            }
            Line::Note(_) | Line::SideNote(_) => Some(Fit::Possible),
            Line::Filler | Line::Break | Line::Pause | Line::End => Some(Fit::Possible),
            Line::Heading(Heading { late: true, .. }) if !is_ubsan => Some(Fit::Expected),
            _ if self.summarized => None,
            Line::Summary { tool, .. } if *tool != fault.tool => None,
            Line::Summary { tool, text } => {
                certain_if(kind::of_summary(*tool, text).0 == fault.kind)
            }
            Line::MemoryRow(_) => {
                let note = fault.located_notes.last()?;
                (note.address.is_some() && note.bytes.is_empty()).then_some(Fit::Expected)
            }
            Line::Registers(_) if fault.pc.is_some() => Some(Fit::Expected),
            _ if is_ubsan => None,
            Line::Access(line) => {
                certain_if_near(fault.memory.address, line.access.address, ACCESS_BYTES)
            }
            Line::Place(line) => certain_if_near(fault.memory.address, line.address, ACCESS_BYTES),
            Line::Heading(_) if self.stack.awaits_first_frame() => Some(Fit::Possible),
            Line::Heading(_) | Line::Variable { .. } | Line::Module(_) => Some(Fit::Expected),
            Line::Accessed(_) | Line::Lanes(_) | Line::Registers(_) => Some(Fit::Expected),
            _ => None,
        }
    }

    fn fit_frame(&self, frame: &FrameLine<'_>) -> Option<Fit> {
        let fault = &self.fault;
        match self.stack.fit(frame)? {
            Fit::Expected if self.in_late_stack => Some(Fit::Expected),
            _ if self.summarized => None,
            Fit::Forced if frame.start.number == 0 && has_foreign_stack(&self.fault) => {
                Some(Fit::Expected)
            }
            // UBSan has one stack; another belongs to whatever printed next.
            Fit::Forced if fault.tool == Tool::Ubsan => None,
            Fit::Expected if fault.stacks.is_empty() && fault.pc.is_some() => {
                certain_if_near(fault.pc, frame.start.address, CALL_BYTES)
            }
            fit => Some(fit),
        }
    }

    /// Takes in `line`, whose text is `printed`.
    pub(super) fn push(&mut self, line: Line<'_>, printed: &[u8], interner: &mut Interner) {
        self.excerpt.push(self.fault.tool, &line, printed);
        let fault = &mut *self.fault;
        match line {
            Line::Frame(frame) => self.push_frame(&frame, interner),
            Line::ShadowRow(row) if fault.tool != Tool::Hwasan => self.shadow.push_row(row),
            Line::Legend { label, byte } => self.shadow.push_label(byte, label, interner),
            Line::Module(module) => {
                if let Some(stack) = fault.stacks.last_mut() {
                    set_module(&mut stack.frames, module, interner);
                }
            }
            Line::Heading(heading) => self.push_heading(heading, printed, interner),
            Line::Access(access) => {
                let heading = access.heads.map(|role| Heading::new(role, access.thread));
                details::add_access(fault, *access);
                heading
                    .into_iter()
                    .for_each(|heading| self.push_heading(heading, printed, interner));
            }
            Line::Place(place) => self.push_place(*place, printed, interner),
            Line::Accessed(address) => details::add_address(fault, Some(address)),
            Line::Lanes(lanes) => details::add_lanes(fault, lanes),
            Line::Variable { variable, accessed } => {
                details::add_variable(fault, *variable, accessed)
            }
            Line::MemoryRow(bytes) => details::add_memory_row(fault, bytes),
            Line::Registers(row) => details::add_registers(fault, row, interner),
            Line::Note(detail) | Line::SideNote(detail) => {
                push_bounded(&mut fault.notes, interner.label(printed));
                detail.into_iter().for_each(|detail| details::add(fault, *detail));
            }
            Line::Summary { tool, text } => self.summarize(tool, text, interner),
            Line::Pause => self.paused = !fault.stacks.is_empty(),
            Line::Break | Line::End => self.ended = true,
            _ => {}
        }
    }

    pub(super) fn pass(&mut self, line: &[u8], adjacent: bool, interner: &mut Interner) -> bool {
        let last = self.fault.stacks.last_mut();
        let joined =
            last.is_some_and(|it| self.stack.pass(&mut it.frames, line, adjacent, interner));
        if joined {
            self.excerpt.push_rest_of_frame(line);
        }
        joined
    }

    fn push_place(&mut self, line: PlaceLine<'_>, printed: &[u8], interner: &mut Interner) {
        let fault = &mut *self.fault;
        details::add_address(fault, line.address);
        details::mention(fault, line.thread);
        push_bounded(&mut fault.memory.places, line.place);
        if let Some(object) = line.object {
            push_bounded(&mut fault.objects, object);
        }
        match line.heads {
            Some(role) => self.push_heading(Heading::new(role, line.thread), printed, interner),
            None => self.stack.expect_no_stack(),
        }
    }

    fn push_heading(&mut self, heading: Heading<'_>, printed: &[u8], interner: &mut Interner) {
        self.in_late_stack = heading.late && self.summarized;
        let mut stack = details::add_heading(&mut self.fault, heading);
        // A label with an address in it would differ from run to run.
        if read(through("0x"), printed).is_none() {
            stack.label = Some(interner.label(printed.strip_suffix(b":").unwrap_or(printed)));
        }
        self.start_stack(stack);
    }

    fn start_stack(&mut self, mut stack: Stack) {
        stack.frames.reserve(8);
        self.paused = false;
        self.stack.expect_stack();
        self.stack.overflowed |= self.fault.stacks.len() == MAX_PARTS;
        push_bounded(&mut self.fault.stacks, stack);
    }

    pub(super) fn push_frame(&mut self, frame: &FrameLine<'_>, interner: &mut Interner) {
        if frame.start.number == 0 && has_foreign_stack(&self.fault) {
            self.fault.stacks.clear();
            self.excerpt.drop_earlier_frames();
            self.fault.garbled = true;
        }
        if let Some(role) = frame.heads {
            self.start_stack(Stack::new(role));
        } else if self.fault.stacks.is_empty() {
            self.start_stack(Stack { thread: self.fault.thread, ..Stack::new(StackRole::Fault) });
            self.reversed = frame.style == FrameStyle::Backward && frame.start.number > 0;
        } else if self.stack.fit(frame) == Some(Fit::Forced) {
            // It follows a heading that no phrase knows, or is another process's frame.
            self.fault.garbled |= frame.start.number > 0;
            self.start_stack(Stack::new(StackRole::Other));
        }
        self.confirmed = true;
        if let Some(stack) = self.fault.stacks.last_mut() {
            self.stack.push(&mut stack.frames, frame, interner);
        }
    }

    fn summarize(&mut self, tool: Tool, text: &[u8], interner: &mut Interner) {
        let (fault, (kind, site)) = (&mut *self.fault, kind::of_summary(tool, text));
        // Among mixed reports this SUMMARY may be another's, whereas the header is surely ours.
        let ours = kind == fault.kind || !fault.garbled;
        if ours && fault.site.is_none() && !site.is_empty() {
            fault.site = Some(interner.site(site));
        }
        // A SUMMARY that was cut short has only the start of the kind.
        let better = !self.kind_is_final && !fault.kind.starts_with(&kind);
        let names_check = self.possible_checks.len() > 1 && self.possible_checks.contains(&kind);
        if ours && (better || names_check) {
            fault.kind = kind;
        }
        self.confirmed |= self.loose || fault.message.is_empty() && fault.site.is_some();
        // Only AddressSanitizer prints more after its SUMMARY.
        (self.summarized, self.ended) = (true, tool != Tool::Asan);
    }

    pub(super) fn patience(&self) -> u32 {
        match self.fault.tool {
            _ if self.ended => 0,
            Tool::Glibc => BACKTRACE_WAIT,
            _ if self.is_unfinished() && self.confirmed => LONG_WAIT,
            _ => SHORT_WAIT,
        }
    }

    pub(super) fn is_unfinished(&self) -> bool {
        // UBSan's checks and glibc's aborts are whole after one line. UBSan's crashes are not.
        let may_be_whole = || match self.fault.tool {
            Tool::Ubsan => self.kind_is_final,
            // Without its prefix, the empty line that ends it is like any other. Some have none.
            Tool::Valgrind => self.loose && self.confirmed || self.paused,
            Tool::Glibc => true,
            tool => WORDING.ends_with_stack.contains(&tool) && !self.fault.stacks.is_empty(),
        };
        !(self.ended || self.summarized || may_be_whole())
    }

    pub(super) fn finish(self: Box<Self>) -> Option<Box<Fault>> {
        let cut = self.is_unfinished() || self.stack.overflowed;
        let garbled = has_foreign_stack(&self.fault);
        let mut fault = self.fault;
        (fault.cut, fault.garbled) = (fault.cut || cut, fault.garbled || garbled);
        fault.stacks.retain(|stack| !stack.frames.is_empty());
        if let [first, second, ..] = &mut fault.stacks[..]
            && [first.role, second.role] == [StackRole::Previous; 2]
            && WORDING.lists_accesses_alike.contains(&fault.tool)
        {
            first.role = StackRole::Fault;
        }
        if let Some(stack) = fault.stacks.first_mut().filter(|_| self.reversed) {
            stack.frames.reverse();
        }
        fault.memory.places.sort_by_key(|place| place.block().map_or(0, Block::distance));
        fault.memory.shadow = self.shadow.finish();
        fault.excerpt = self.excerpt.finish();
        self.confirmed.then_some(fault)
    }
}

fn certain_if(holds: bool) -> Option<Fit> {
    Some(if holds { Fit::Certain } else { Fit::Possible })
}

fn certain_if_near(ours: Option<Address>, theirs: Option<Address>, bytes: u64) -> Option<Fit> {
    certain_if(ours.zip(theirs).is_some_and(|(a, b)| a.0.abs_diff(b.0) <= bytes))
}
