//! All of a report that its verdict may depend on.
//!
//! A verdict is reached from the signature alone, and reports with equal signatures are judged
//! once. So a new fact about reports has to be a field here, and the derived `Hash` then tells
//! reports apart by it. Process ids, addresses and sizes stay out, since they vary from run to run.

use std::sync::Arc;

use super::remembered::Remembered;
use crate::knowledge::{Rules, Values};
use crate::model::event::{self, Body, Frame, Link, Loss};
use crate::model::proof::Proof;
use crate::model::{Place, StackRole, Symbol, Tool};
use crate::names::is_library;

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Signature {
    Fault(Box<Fault>),
    Leaks(Leaks),
    Link(Box<Link>),
    Message(Box<Message>),
}

/// The frames of a stack as printed, innermost first.
pub(super) type Frames = Arc<[Arc<Symbol>]>;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    pub(super) tool: Tool,
    pub(super) kind: String,
    pub(super) site: Option<Arc<Symbol>>,
    pub(super) stacks: Vec<(StackRole, Frames)>,
    /// Whether the access is a write, where the report has one.
    pub(super) write: Option<bool>,
    /// True when it writes one byte just past its block, as a string's terminator would.
    pub(super) one_past_end: bool,
    pub(super) in_zero_page: bool,
    pub(super) in_shadow: bool,
    /// True when the address is described, and is in no thread's stack.
    pub(super) off_stack: bool,
    /// True when UBSan expects an object of one class, and finds one of the same name.
    pub(super) same_type: bool,
    /// True when one thread, and not the main one, allocated the block and did all else to it.
    pub(super) one_worker: bool,
    /// The access of a race whose thread is the main one, or has started the other's.
    pub(super) parent: Option<StackRole>,
    pub(super) global: Option<Box<Global>>,
    /// The name of the local variable that was accessed.
    pub(super) local: Option<String>,
    /// The positions of the rules whose `when.message` matches its first line.
    pub(super) message_rules: Vec<usize>,
    /// Those whose `when.note` matches one of its notes.
    pub(super) note_rules: Vec<usize>,
    /// The position of the kind whose UBSan message it has.
    pub(super) ubsan_check: Option<usize>,
    pub(super) cut: bool,
    pub(super) garbled: bool,
}

/// The global variable that was accessed.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Global {
    pub(super) name: Option<String>,
    pub(super) defined_in: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Leaks {
    pub(super) tool: Tool,
    pub(super) records: Vec<Leak>,
    /// True when the log lacks some of its records.
    pub(super) partial: bool,
    pub(super) cut: bool,
    pub(super) garbled: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Leak {
    pub(super) loss: Loss,
    pub(super) many_blocks: bool,
    pub(super) frames: Frames,
    pub(super) proof: Option<Arc<Proof>>,
    /// The entry that lists it as proven.
    pub(super) remembered: Option<Remembered>,
    /// The size of a record without a stack, which has nothing else to tell it from another.
    bytes: Option<u64>,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Message {
    pub(super) tool: Tool,
    pub(super) rule: String,
    pub(super) values: Values,
    pub(super) clues: Values,
}

impl Signature {
    /// `None` for an event that gets no verdict, such as a test's result.
    pub(crate) fn of(body: &Body, rules: &Rules) -> Option<Self> {
        Some(match body {
            Body::Fault(fault) => Self::Fault(Fault::of(fault, rules).into()),
            Body::Leaks(leaks) => Self::Leaks(Leaks::of(leaks, rules)),
            Body::Link(link) => Self::Link(link.clone()),
            Body::Message(message) => Self::Message(Box::new(Message {
                tool: message.tool,
                rule: message.rule.clone(),
                values: message.values.clone(),
                clues: message.clues.clone(),
            })),
            Body::Suppressions(_) | Body::Test(_) => return None,
        })
    }

    /// The id of the rule that knows it, if it is a message.
    pub(super) fn message_rule(&self) -> Option<&str> {
        if let Self::Message(message) = self { Some(&message.rule) } else { None }
    }

    /// The executable whose report it is, if some frame names it.
    pub(crate) fn program(&self) -> Option<&str> {
        self.symbols()
            .filter_map(|frame| frame.module.as_deref())
            .find(|module| !is_library(module))
    }

    /// The frames of all its stacks, and a fault's site.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = &Arc<Symbol>> {
        let (stacks, site, leaks) = match self {
            Self::Fault(fault) => (&fault.stacks[..], fault.site.as_ref(), &[][..]),
            Self::Leaks(leaks) => (&[][..], None, &leaks.records[..]),
            Self::Link(_) | Self::Message(_) => Default::default(),
        };
        let stacks = stacks.iter().map(|(_, frames)| frames);
        let stacks = stacks.chain(leaks.iter().map(|leak| &leak.frames));
        let proofs = leaks.iter().filter_map(|leak| leak.proof.as_deref());
        stacks.flat_map(|frames| frames.iter()).chain(site).chain(proofs.flat_map(Proof::sites))
    }
}

impl Fault {
    fn of(fault: &event::Fault, rules: &Rules) -> Self {
        let memory = &fault.memory;
        let place = memory.places.first();
        let at_end = place.and_then(Place::block).is_some_and(|block| {
            block.size.is_some() && block.offset.and_then(|at| at.try_into().ok()) == block.size
        });
        let writes_a_byte = memory.access.is_some_and(|it| it.write && it.size == Some(1));
        let global = match place {
            Some(Place::Global(block)) => {
                Some(Global { name: block.name.clone(), defined_in: block.defined_in.clone() })
            }
            _ => None,
        };
        // A person may have shortened the address.
        let says_zero_page = || fault.notes.iter().any(|note| note.contains("zero page"));
        let kinds = || rules.entries.kinds.iter();
        let noted = kinds()
            .position(|it| fault.located_notes.iter().any(|note| it.notes.matches(&note.text)));
        let check = || noted.or_else(|| kinds().position(|it| it.messages.matches(&fault.message)));
        Self {
            tool: fault.tool,
            kind: noted.map_or(&fault.kind, |at| &rules.entries.kinds[at].name).clone(),
            site: fault.site.clone(),
            stacks: fault.stacks.iter().map(|stack| (stack.role, frames(&stack.frames))).collect(),
            write: memory.access.map(|access| access.write),
            one_past_end: at_end && writes_a_byte,
            in_zero_page: memory
                .address
                .map_or_else(says_zero_page, |address| address.is_in_zero_page()),
            in_shadow: memory.places.contains(&Place::Shadow),
            off_stack: matches!(place, Some(Place::Heap(_) | Place::Wild)),
            same_type: finds_expected_type(fault),
            one_worker: is_of_one_worker(fault),
            parent: parent(fault),
            global: global.map(Box::new),
            local: if let Some(Place::Stack(block)) = place { block.name.clone() } else { None },
            message_rules: rules.matching_message(fault.tool, &fault.message),
            note_rules: rules.matching_notes(&fault.located_notes),
            ubsan_check: (fault.tool == Tool::Ubsan).then(check).flatten(),
            cut: fault.cut,
            garbled: fault.garbled,
        }
    }
}

fn finds_expected_type(fault: &event::Fault) -> bool {
    fn class(text: &str) -> Option<&str> {
        text.rsplit_once("of type ").map(|(_, class)| class)
    }
    let mut found = fault.located_notes.iter().filter_map(|note| class(&note.text));
    found.any(|found| class(&fault.message) == Some(found))
}

fn is_of_one_worker(fault: &event::Fault) -> bool {
    let of_block =
        |stack: &&event::Stack| matches!(stack.role, StackRole::Allocation | StackRole::Free);
    fault.thread.is_some_and(|thread| thread != 0)
        && fault.stacks.iter().filter(of_block).all(|stack| stack.thread == fault.thread)
}

fn parent(fault: &event::Fault) -> Option<StackRole> {
    let (access, previous) =
        (fault.access.as_ref()?.thread?, fault.previous_access.as_ref()?.thread?);
    let started = |parent, child| {
        parent == 0 || fault.threads.iter().any(|it| it.id == child && it.parent == Some(parent))
    };
    (started(access, previous).then_some(StackRole::Fault))
        .or(started(previous, access).then_some(StackRole::Previous))
}

impl Leaks {
    pub(super) fn of(leaks: &event::Leaks, rules: &Rules) -> Self {
        let records = leaks.records.iter().map(|leak| Leak {
            loss: leak.loss,
            many_blocks: leak.blocks > 1,
            frames: frames(&leak.frames),
            proof: leak.proof.clone(),
            remembered: Remembered::of(leak, rules),
            bytes: leak.frames.is_empty().then_some(leak.bytes),
        });
        let event::Leaks { tool, cut, garbled, .. } = *leaks;
        Self { tool, records: records.collect(), partial: leaks.is_partial(), cut, garbled }
    }
}

fn frames(frames: &[Frame]) -> Frames {
    frames.iter().map(|frame| Arc::clone(&frame.symbol)).collect()
}
