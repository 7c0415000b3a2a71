//! Joins lines into the report of a fault.

use std::collections::BTreeMap;

use super::atoms::{address, after, number, split, text};
use super::draft::{Fit, Frames, Lead, set_module};
use super::frame::{Head, Style};
use super::{Interner, Line, Tagged, kind, sanitizer};
use crate::knowledge::Rules;
use crate::model::event::Fault;
use crate::model::{Access, Address, Block, Frame, Memory, Place, Shadow, Stack, StackRole, Tool};

/// The most stacks, notes, places and shadow rows kept of one report, each.
const MAX_PARTS: usize = 256;
const SHADOW_ROWS: usize = 11;
/// The excerpt ends with the line that passes this length.
const EXCERPT_BYTES: usize = 6000;

pub(crate) struct FaultDraft {
    pub(super) fault: Fault,
    pub(super) frames: Frames,
    excerpt: Vec<u8>,
    /// False while the header might be prose.
    sure: bool,
    /// True once the kind is better than any that a SUMMARY gives.
    kind_settled: bool,
    /// The checks that print this same message, of which a SUMMARY may name one.
    alternatives: Vec<String>,
    /// Which values the shadow dump holds, and so which rows of the legend matter.
    in_dump: [bool; 256],
    summarized: bool,
    ended: bool,
    /// True for a backtrace that was printed outermost frame first.
    reversed: bool,
}

impl FaultDraft {
    pub(super) fn start(
        tagged: &Tagged<'_>,
        lead: Lead,
        rules: &Rules,
        interner: &mut Interner,
    ) -> Option<Self> {
        let new = |tool, kind, message| Self::new(tool, kind, text(message), tagged.pid);
        let whole = lead == Lead::Nothing;
        Some(match tagged.line {
            Line::Header { tool, kind: known, text } => {
                let kind = known.map_or_else(|| kind::of_header(tool, text, rules), str::to_owned);
                let mut draft = new(tool, kind, text);
                draft.read_header(text, interner);
                draft.sure = match tool {
                    Tool::ComputeSanitizer => known.is_some(),
                    Tool::Glibc => lead != Lead::Prose,
                    // A test runner has quoted the whole report as one string.
                    _ if split(text, "\\n").is_some() => false,
                    _ => tagged.pid.is_some() || whole || draft.fault.memory.address.is_some(),
                };
                draft
            }
            Line::RuntimeError { location, message } => {
                let site = interner.site(location);
                // Go and other languages have a `runtime error` too, but not with a column.
                let check = kind::of_message(message, rules);
                let kind =
                    check.map(|check| &*check.name).or(site.column.map(|_| kind::UNKNOWN_CHECK))?;
                let mut draft = new(Tool::Ubsan, kind.to_owned(), message);
                draft.alternatives =
                    check.and_then(|check| check.suppress_as.clone()).unwrap_or_default();
                (draft.fault.site, draft.kind_settled) = (Some(site), true);
                draft
            }
            Line::Summary { tool, text } => {
                let (kind, site) = kind::of_summary(tool, text);
                let kind = rules
                    .kind(&kind)
                    .filter(|_| tool == Tool::Ubsan)
                    .map_or(kind, |k| k.name.clone());
                let mut draft = new(tool, kind, text);
                let site = interner.site(site);
                draft.sure = site.line.is_some() || site.module.is_some() || whole;
                (draft.fault.cut, draft.kind_settled) = (true, true);
                draft
            }
            // The log starts in the middle of a report.
            Line::Access { role: None, .. } | Line::Place { .. } => {
                let mut draft = new(Tool::Asan, kind::UNKNOWN_ERROR.to_owned(), b"");
                (draft.sure, draft.fault.cut) = (false, true);
                draft
            }
            _ => return None,
        })
    }

    fn new(tool: Tool, kind: String, message: String, pid: Option<u32>) -> Self {
        let fault = Fault {
            tool,
            kind,
            message,
            pid,
            pc: None,
            site: None,
            memory: Memory::default(),
            stacks: Vec::new(),
            notes: Vec::new(),
            registers: BTreeMap::new(),
            cut: false,
            garbled: false,
            excerpt: String::new(),
        };
        Self {
            fault,
            frames: Frames { next: Some(0), overflowed: false },
            excerpt: Vec::with_capacity(1000),
            sure: true,
            kind_settled: false,
            alternatives: Vec::new(),
            in_dump: [false; 256],
            summarized: false,
            ended: false,
            reversed: false,
        }
    }

    fn read_header(&mut self, header: &[u8], interner: &mut Interner) {
        let (about, registers) = split(header, "pc ").unwrap_or((header, &[]));
        self.fault.pc = address(registers).ok().map(|(_, pc)| pc);
        let at = split(about, "0x").map(|(before, _)| &about[before.len()..]);
        let sized = self.fault.kind.contains("alloc") && !self.fault.kind.contains("mismatch");
        if !sized && self.fault.kind != "out-of-memory" {
            self.fault.memory.address = at.and_then(|at| address(at).ok()).map(|(_, at)| at);
        }
        if let Some(size) = after(header, " of size ", number) {
            let write = self.fault.kind.ends_with("write");
            self.fault.memory.access = Some(Access { write, size: Some(size) });
        }
        // racecheck names the first access in its header.
        if let Some((_, frame)) = split(header, " access at ") {
            self.fault.memory.address = None;
            self.push_frame(Head::default(), frame, Style::Compute, interner);
        }
    }

    pub(super) fn fit(&self, line: &Line<'_>) -> Option<Fit> {
        let near = |ours: Option<Address>, theirs: Option<Address>, slack| {
            ours.zip(theirs).is_some_and(|(a, b)| a.0.abs_diff(b.0) <= slack)
        };
        let fault = &self.fault;
        let certain_if = |holds| Some(if holds { Fit::Certain } else { Fit::Possible });
        match line {
            Line::Note | Line::Filler | Line::Break | Line::End => Some(Fit::Possible),
            Line::ShadowRow(_) | Line::Legend { .. } if fault.tool == Tool::Ubsan => None,
            Line::ShadowRow(_) | Line::Legend { .. } if self.summarized => Some(Fit::Expected),
            Line::ShadowRow(_) | Line::Legend { .. } => Some(Fit::Forced),
            _ if self.summarized => None,
            Line::Frame { head, style, text, .. } => match self.frames.fit(*head, *style, text)? {
                // UBSan has one stack; another belongs to whatever printed next.
                Fit::Forced if fault.tool == Tool::Ubsan => None,
                Fit::Expected if fault.stacks.is_empty() && fault.pc.is_some() => {
                    certain_if(near(fault.pc, head.address, 4))
                }
                fit => Some(fit),
            },
            Line::Summary { tool, .. } if *tool != fault.tool => None,
            Line::Summary { tool, text } => {
                certain_if(kind::of_summary(*tool, text).0 == fault.kind)
            }
            _ if fault.tool == Tool::Ubsan => None,
            Line::Access { address, .. } | Line::Place { address, .. } => {
                certain_if(near(fault.memory.address, *address, 64))
            }
            Line::Heading(_) if self.frames.next == Some(0) => Some(Fit::Possible),
            Line::Heading(_) | Line::Variable(_) | Line::Module(_) => Some(Fit::Expected),
            Line::Accessed(_) | Line::Registers => Some(Fit::Expected),
            _ => None,
        }
    }

    pub(super) fn push(&mut self, line: Line<'_>, printed: &[u8], interner: &mut Interner) {
        let is_dump = matches!(
            line,
            Line::ShadowRow(_) | Line::Legend { .. } | Line::Filler | Line::Break | Line::End
        );
        if !is_dump && self.excerpt.len() < EXCERPT_BYTES {
            if matches!(line, Line::Frame { .. }) {
                self.excerpt.extend(b"    ");
            }
            self.excerpt.extend(&printed[..printed.len().min(EXCERPT_BYTES)]);
            self.excerpt.push(b'\n');
        }
        let memory = &mut self.fault.memory;
        match line {
            Line::Frame { head, text, style, role } => {
                self.start_stack(role, b"", interner);
                self.push_frame(head, text, style, interner);
            }
            Line::Module(module) => {
                if let Some(stack) = self.fault.stacks.last_mut() {
                    set_module(&mut stack.frames, module, interner);
                }
            }
            Line::Heading(role) => self.start_stack(Some(role), printed, interner),
            Line::Access { access, address, role } => {
                memory.access.get_or_insert(access);
                memory.address = memory.address.or(address);
                self.start_stack(role, printed, interner);
            }
            Line::Accessed(address) => memory.address = memory.address.or(Some(address)),
            Line::Place { place, address, role } => {
                memory.address = memory.address.or(address);
                push_bounded(&mut memory.places, *place);
                self.frames.next = None;
                self.start_stack(role, printed, interner);
            }
            Line::Variable(variable) => self.name_variable(*variable),
            Line::ShadowRow(row) if self.fault.tool != Tool::Hwasan => {
                row.bytes.iter().for_each(|&byte| self.in_dump[usize::from(byte)] = true);
                let new = || Shadow { rows: Vec::with_capacity(SHADOW_ROWS), ..Shadow::default() };
                push_bounded(&mut memory.shadow.get_or_insert_with(new).rows, row);
            }
            Line::Legend { label, byte: byte @ 8.. } if self.in_dump[usize::from(byte)] => {
                memory.shadow.get_or_insert_default().legend.insert(byte, interner.label(label));
            }
            Line::Registers => self.read_registers(printed, interner),
            Line::Note => self.note(printed, interner),
            Line::Summary { tool, text } => self.summarize(tool, text, interner),
            Line::Break | Line::End => self.ended = true,
            _ => {}
        }
    }

    fn start_stack(&mut self, role: Option<StackRole>, heading: &[u8], interner: &mut Interner) {
        let Some(role) = role else { return };
        let label = heading.strip_suffix(b":").unwrap_or(heading);
        // A description or an access has an address in it, and is kept in typed form instead.
        let plain = !label.is_empty() && split(label, "0x").is_none();
        let label = plain.then(|| interner.label(label));
        self.frames.next = Some(0);
        self.frames.overflowed |= self.fault.stacks.len() == MAX_PARTS;
        push_bounded(&mut self.fault.stacks, Stack { role, label, frames: Vec::with_capacity(8) });
    }

    fn push_frame(&mut self, head: Head, text: &[u8], style: Style, interner: &mut Interner) {
        let misplaced = self.frames.fit(head, style, text) == Some(Fit::Forced);
        if self.fault.stacks.is_empty() {
            self.start_stack(Some(StackRole::Fault), b"", interner);
            self.reversed = style == Style::Backward && head.number > 0;
        } else if misplaced {
            // A heading that no phrase knows, or another process's frames.
            self.fault.garbled |= head.number > 0;
            self.start_stack(Some(StackRole::Other), b"", interner);
        }
        self.sure = true;
        if let Some(stack) = self.fault.stacks.last_mut() {
            let frame = || Frame { address: head.address, symbol: interner.frame(style, text) };
            self.frames.push(&mut stack.frames, head, frame);
        }
    }

    fn name_variable(&mut self, variable: Block) {
        let memory = &mut self.fault.memory;
        let start = memory.address.zip(variable.offset);
        let start = start.and_then(|(at, offset)| at.0.checked_add_signed(offset.checked_neg()?));
        let place = Place::Stack(Block { start: start.map(Address), ..variable });
        match memory.places.last_mut() {
            Some(last @ Place::Stack(Block { name: None, .. })) => *last = place,
            _ => push_bounded(&mut memory.places, place),
        }
    }

    fn read_registers(&mut self, mut row: &[u8], interner: &mut Interner) {
        while let Ok((rest, (name, value))) = sanitizer::register(row) {
            if self.fault.registers.len() < MAX_PARTS {
                self.fault.registers.insert(interner.label(name), value);
            }
            row = rest;
        }
    }

    fn note(&mut self, note: &[u8], interner: &mut Interner) {
        if let Some((_, verb)) = split(note, "signal is caused by a ") {
            let write = verb.starts_with(b"WRITE");
            let known = write || verb.starts_with(b"READ");
            self.fault.memory.access = known.then_some(Access { write, size: None });
        }
        push_bounded(&mut self.fault.notes, interner.label(note));
    }

    fn summarize(&mut self, tool: Tool, text: &[u8], interner: &mut Interner) {
        let (kind, site) = kind::of_summary(tool, text);
        // Among mixed reports this SUMMARY may be another's; the header is surely ours.
        let ours = kind == self.fault.kind || !self.fault.garbled;
        if ours && self.fault.site.is_none() && !site.is_empty() {
            self.fault.site = Some(interner.site(site));
        }
        // A SUMMARY that was cut short has only the start of the kind.
        let better = !self.kind_settled && !self.fault.kind.starts_with(&kind);
        if ours && (better || self.alternatives.len() > 1 && self.alternatives.contains(&kind)) {
            self.fault.kind = kind;
        }
        self.summarized = true;
        self.ended = tool != Tool::Asan;
    }

    pub(super) fn patience(&self) -> u32 {
        match self.fault.tool {
            _ if self.ended => 0,
            Tool::Ubsan if self.fault.pc.is_none() => 8,
            Tool::Glibc => 30,
            _ if self.summarized || !self.sure => 8,
            _ => 1000,
        }
    }

    pub(super) fn is_unfinished(&self) -> bool {
        let open_ended = match self.fault.tool {
            Tool::Ubsan => self.fault.pc.is_none(),
            tool => tool == Tool::Glibc,
        };
        !(self.ended || self.summarized || open_ended)
    }

    pub(super) fn finish(mut self: Box<Self>) -> Option<Box<Fault>> {
        self.fault.cut |= self.is_unfinished() || self.frames.overflowed;
        let fault = &mut self.fault;
        fault.stacks.retain(|stack| !stack.frames.is_empty());
        if let Some(stack) = fault.stacks.first_mut().filter(|_| self.reversed) {
            stack.frames.reverse();
        }
        fault.memory.places.sort_by_key(|place| place.block().map_or(0, Block::distance));
        fault.excerpt = String::from_utf8(std::mem::take(&mut self.excerpt))
            .unwrap_or_else(|bad| text(bad.as_bytes()));
        self.sure.then(|| Box::new(self.fault))
    }
}

fn push_bounded<T>(parts: &mut Vec<T>, part: T) {
    if parts.len() < MAX_PARTS {
        parts.push(part);
    }
}
