//! Files the values in a report's lines under the fields of its [`Fault`].

use crate::model::event::{Fault, Lane, Locals, Object, Thread, ThreadAccess, Variable};
use crate::model::{Access, Address, Block, Place, Stack, StackRole};
use crate::parse::atoms::text;
use crate::parse::intern::Interner;
use crate::parse::line::{AccessLine, Detail, Heading};
use crate::parse::thread::ThreadRef;

/// The most that is kept of each list in one report: stacks, notes, threads, variables and so on.
pub(super) const MAX_PARTS: usize = 256;

pub(super) fn push_bounded<T>(parts: &mut Vec<T>, part: T) {
    if parts.len() < MAX_PARTS {
        parts.push(part);
    }
}

pub(super) fn add(fault: &mut Fault, detail: Detail) {
    match detail {
        Detail::Thread(thread) => match fault.threads.iter_mut().find(|old| old.id == thread.id) {
            Some(old) => *old = Thread { name: thread.name.or(old.name.take()), ..thread },
            None => push_bounded(&mut fault.threads, thread),
        },
        Detail::Mutex(mutex) => push_bounded(&mut fault.mutexes, mutex),
        // It is about one stack, which keeps it.
        Detail::Acquired { .. } => {}
        Detail::LockCycle(mut mutexes) => {
            mutexes.truncate(MAX_PARTS);
            fault.lock_cycle = mutexes.iter().map(|mutex| mutex.id).collect();
            fault.mutexes = mutexes;
        }
        Detail::SimilarLeaks(count) => fault.similar_leaks = Some(count),
        Detail::Object(object) => push_bounded(&mut fault.objects, object),
        Detail::LocatedNote(note) => push_bounded(&mut fault.located_notes, note),
        Detail::SignalAccess(access) => fault.memory.access = access,
        Detail::GpuThread { thread, block } => {
            let gpu = fault.gpu.get_or_insert_default();
            (gpu.thread, gpu.block) = (Some(thread), Some(block));
        }
    }
}

/// Keeps the name of a thread that a line mentions, and gives its id.
pub(super) fn mention(fault: &mut Fault, thread: Option<ThreadRef<'_>>) -> Option<u32> {
    let ThreadRef { id, name } = thread?;
    if name.is_some() && fault.threads.iter().all(|known| known.id != id) {
        push_bounded(&mut fault.threads, Thread { id, name: name.map(text), ..Thread::default() });
    }
    Some(id)
}

/// Keeps what `heading` says, and gives the stack that it starts.
pub(super) fn add_heading(fault: &mut Fault, heading: Heading<'_>) -> Stack {
    let mut stack = Stack { thread: mention(fault, heading.thread), ..Stack::new(heading.role) };
    let Some(subject) = heading.subject else { return stack };
    match *subject {
        Detail::Thread(Thread { id, .. }) => stack.created_thread = Some(id),
        Detail::Mutex(mutex) => stack.mutex = Some(mutex.id),
        Detail::Acquired { mutex, holding } => {
            (stack.mutex, stack.holding) = (Some(mutex), holding);
            // `Mutex M0 previously acquired by the same thread here:`
            if heading.role == StackRole::Previous {
                stack.thread = fault.stacks.last().and_then(|above| above.thread);
            }
        }
        _ => {}
    }
    add(fault, *subject);
    stack
}

pub(super) fn add_access(fault: &mut Fault, line: AccessLine<'_>) {
    let mut access = ThreadAccess { thread: mention(fault, line.thread), ..line.access };
    access.mutexes.truncate(MAX_PARTS);
    fault.memory.access.get_or_insert(Access { write: access.write, size: access.size });
    add_address(fault, access.address);
    if let Some(workgroup) = line.workgroup {
        fault.gpu.get_or_insert_default().block = Some(workgroup);
    }
    if line.heads == Some(StackRole::Previous) {
        fault.previous_access.get_or_insert(access);
    } else {
        fault.thread = fault.thread.or(access.thread);
        fault.access.get_or_insert(access);
    }
}

/// The first address that a report names is the one that was accessed.
pub(super) fn add_address(fault: &mut Fault, address: Option<Address>) {
    fault.memory.address = fault.memory.address.or(address);
}

pub(super) fn add_lanes(fault: &mut Fault, lanes: Vec<Lane>) {
    add_address(fault, lanes.first().map(|lane| lane.address));
    let known = &mut fault.gpu.get_or_insert_default().lanes;
    lanes.into_iter().for_each(|lane| push_bounded(known, lane));
}

pub(super) fn add_memory_row(fault: &mut Fault, bytes: Vec<u8>) {
    if let Some(note) = fault.located_notes.last_mut() {
        note.bytes = bytes;
    }
}

pub(super) fn add_registers(
    fault: &mut Fault,
    row: Vec<(&[u8], Address)>,
    interner: &mut Interner,
) {
    let room = MAX_PARTS - fault.registers.len();
    let named = row.into_iter().take(room).map(|(name, value)| (interner.label(name), value));
    fault.registers.extend(named);
}

/// Adds a variable to the frame that was described last. `accessed` is the offset in the frame of
/// the access, if the report points to this variable.
pub(super) fn add_variable(fault: &mut Fault, variable: Variable, accessed: Option<u64>) {
    if let Some(accessed) = accessed {
        add_accessed_variable(fault, &variable, accessed);
    }
    match fault.objects.last_mut() {
        Some(Object::Stack(locals)) => push_bounded(&mut locals.variables, variable),
        _ => {
            let locals = Locals { thread: None, offset: accessed, variables: vec![variable] };
            push_bounded(&mut fault.objects, Object::Stack(locals));
        }
    }
}

/// Replaces the place "somewhere in the stack" with the variable.
fn add_accessed_variable(fault: &mut Fault, variable: &Variable, accessed: u64) {
    let memory = &mut fault.memory;
    let offset = i64::try_from(i128::from(accessed) - i128::from(variable.offset)).ok();
    let start = memory.address.zip(offset);
    let start = start.and_then(|(at, offset)| at.0.checked_add_signed(offset.checked_neg()?));
    let place = Place::Stack(Block {
        size: Some(variable.size),
        offset,
        start: start.map(Address),
        name: Some(variable.name.clone()),
        defined_in: None,
    });
    match memory.places.last_mut() {
        Some(last @ Place::Stack(Block { name: None, .. })) => *last = place,
        _ => push_bounded(&mut memory.places, place),
    }
}
