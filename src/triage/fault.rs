//! Judges a memory error, crash, race or undefined behaviour.

use std::sync::Arc;

use super::conclude::Judge;
use super::decide::{Facts, frame_line};
use super::stack::Reading;
use crate::knowledge::{Conventions, Role, Sign, Signs, Subject};
use crate::model::event::{Fault, Stack};
use crate::model::{
    Finding, Memory, Owner, Place, Record, StackRole, Symbol, Tool, Trace, Verdict,
};
use crate::names::file_name;

/// Whether the access writes one byte just past its block, as a string's terminator would.
pub(super) fn is_one_past_end(fault: &Fault) -> bool {
    let block = fault.memory.places.first().and_then(Place::block);
    let at_end = block
        .is_some_and(|b| b.size.is_some() && b.offset.and_then(|o| o.try_into().ok()) == b.size);
    at_end && fault.memory.access.is_some_and(|access| access.write && access.size == Some(1))
}

pub(super) fn is_null(fault: &Fault) -> bool {
    fault.memory.address.is_some_and(|address| address.0 < 4096)
}

/// The name of the global variable that was accessed.
pub(super) fn global(fault: &Fault) -> Option<&str> {
    let Some(Place::Global(block)) = fault.memory.places.first() else { return None };
    block.name.as_deref()
}

/// The direction of the access as the end of a title, unless the kind says it already.
fn direction(fault: &Fault) -> &'static str {
    match fault.memory.access {
        Some(access) if !fault.kind.starts_with("invalid-") => {
            if access.write {
                ", write"
            } else {
                ", read"
            }
        }
        _ => "",
    }
}

/// The stacks of one fault, read.
struct Stacks<'a, 'r> {
    fault: &'a Fault,
    readings: &'a [Reading<'r>],
}

impl<'a, 'r> Stacks<'a, 'r> {
    fn with(&self, role: StackRole) -> Option<&'a Reading<'r>> {
        let index = self.fault.stacks.iter().position(|stack| stack.role == role)?;
        Some(&self.readings[index])
    }

    /// The stack of the fault. A leaked thread has only that of its creation.
    fn faulting(&self) -> Option<&'a Reading<'r>> {
        let created = || self.with(StackRole::Thread).filter(|_| self.readings.len() == 1);
        self.with(StackRole::Fault).or_else(created)
    }

    fn other_project_frame(&self) -> Option<&'a Arc<Symbol>> {
        let roles =
            [StackRole::Previous, StackRole::Free, StackRole::Variable, StackRole::Allocation];
        roles.into_iter().find_map(|role| self.with(role)?.project_frame())
    }

    fn traces(&self) -> Vec<Trace> {
        let stacks = self.fault.stacks.iter().zip(self.readings);
        stacks.map(|(stack, reading)| reading.trace(stack.role, stack.label.clone())).collect()
    }

    /// The signs of the stack `main`, and those of the whole report.
    fn signs(&self, main: &Reading<'_>, conventions: &Conventions) -> Signs {
        let mut signs = main.signs;
        signs.set(Sign::OnePastEnd, is_one_past_end(self.fault));
        signs.set(Sign::NullAddress, is_null(self.fault));
        signs.set(Sign::InShadow, self.fault.memory.places.contains(&Place::Shadow));
        let file =
            main.telling.first().and_then(|&index| main.frames[index].symbol.file.as_deref());
        signs.set(
            Sign::InHeader,
            file.is_some_and(|file| conventions.headers.matches(file_name(file))),
        );
        // ThreadSanitizer keeps its own call stacks, which are whole but stop at a thread's function.
        let previous = self.with(StackRole::Previous);
        let neither =
            main.project.is_none() && previous.is_some_and(|other| other.project.is_none());
        signs.set(Sign::OwnThread, self.fault.tool == Tool::Tsan && neither);
        signs.set(
            Sign::OtherInProject,
            previous.is_some_and(|other| other.signs.has(Sign::InProject)),
        );
        self.memory_signs(main, &mut signs);
        signs
    }

    /// The launch of a GPU kernel that is not the project's own: it shows who asked for it.
    fn launch(&self) -> Option<&'a Reading<'r>> {
        let launch = self.with(StackRole::Launch)?;
        let kernel = self.with(StackRole::Fault).and_then(Reading::project_frame);
        let by_library =
            launch.outer.as_ref().is_some_and(|library| library.role() == Role::Library);
        kernel.is_none_or(|kernel| kernel.file.is_none() && by_library).then_some(launch)
    }

    /// The signs of who allocated and freed the block that `main` accessed.
    fn memory_signs(&self, main: &Reading<'_>, signs: &mut Signs) {
        let (allocation, free) = (self.with(StackRole::Allocation), self.with(StackRole::Free));
        let same_call = |other: &Reading<'_>| other.project_frame() == main.project_frame();
        let holds =
            |reading: Option<&Reading<'_>>, sign| reading.is_some_and(|r| r.signs.has(sign));
        let asked = |reading: Option<&Reading<'_>>| {
            holds(reading, Sign::ProjectCalled) && !reading.is_some_and(same_call)
        };

        let made_for_project = asked(allocation)
            && (holds(allocation, Sign::EntryHandle) || holds(allocation, Sign::EntryCreates));
        let own = holds(allocation, Sign::InProject)
            || holds(self.with(StackRole::Variable), Sign::InProject);
        signs.set(Sign::ProjectMemory, own || made_for_project);
        signs.set(Sign::ProjectFreed, holds(free, Sign::InProject) || asked(free));
        let by = |reading: &Reading<'_>| {
            reading.inner.as_ref().map(|library| library.shown.name.clone())
        };
        signs.set(
            Sign::LibraryMemory,
            allocation.is_some_and(|a| by(a).is_some() && by(a) == by(main)),
        );
        let whole = main.project.is_some() || main.signs.has(Sign::OwnThread);
        signs.set(
            Sign::SameCall,
            whole && allocation.is_some() && allocation.into_iter().chain(free).all(same_call),
        );
    }
}

impl<'r> Judge<'r> {
    pub(super) fn fault(&mut self, fault: &Fault) -> Finding {
        let rules = self.reader.rules;
        let readings: Vec<_> =
            fault.stacks.iter().map(|stack| self.read(stack, fault.tool)).collect();
        let stacks = Stacks { fault, readings: &readings };
        let launch = stacks.launch();
        let stack = launch.or(stacks.faulting());
        let site = self.site(fault, stack);
        let nothing = self.reader.read([], false);
        let main = site.as_ref().or(stack).unwrap_or(&nothing);

        let mut signs = stacks.signs(main, &rules.entries.conventions);
        signs.set(Sign::NoStack, stack.is_none());
        signs.set(Sign::ProjectMemory, self.owns_global(fault));
        let library = if launch.is_some() { &main.outer } else { &main.inner };
        let (message, frames, values) = (&*fault.message, &*main.frames, &*main.values);
        let facts = Facts::new(Subject::Fault, fault.tool, &fault.kind);
        let facts = Facts { message, signs, frames, values, ..facts }.about(library.as_ref());
        let rule = facts.rule(rules);
        let mut finding = facts.finding(rule, rules);

        // The other stacks say where to look only when the project is the one to blame.
        let elsewhere = stacks.other_project_frame().filter(|_| rule.verdict == Verdict::UserBug);
        finding.location = self.location(main.project_frame().or(elsewhere));
        if rule.title.is_none() {
            finding.title += direction(fault);
        }
        finding.evidence.extend(fault.excerpt.lines().next().map(str::to_owned));
        finding.evidence.extend(main.telling.iter().map(|&index| frame_line(frames, index)));
        let traces = stacks.traces();
        let only_site = site.as_ref().filter(|_| stack.is_none());
        finding.stacks.extend(only_site.map(|site| site.trace(StackRole::Fault, None)));
        finding.stacks.extend_from_slice(&traces);
        finding.records = vec![self.record(fault, traces, stack.is_none_or(|s| s.truncated))];
        finding.memory = Some(fault.memory.clone()).filter(|memory| *memory != Memory::default());
        finding.excerpt.clone_from(&fault.excerpt);
        Finding { cut: fault.cut, garbled: fault.garbled, ..finding }
    }

    fn read(&mut self, stack: &Stack, tool: Tool) -> Reading<'r> {
        let symbols = || stack.frames.iter().map(|frame| &frame.symbol);
        let by_call =
            matches!(stack.role, StackRole::Allocation | StackRole::Free | StackRole::Thread);
        let intercepted = by_call && !matches!(tool, Tool::ComputeSanitizer | Tool::Msan);
        let reading = self.reader.read(symbols(), intercepted);
        if tool != Tool::Glibc {
            return reading;
        }
        // The program's own signal handler prints the backtrace, and is the top of it.
        let handler =
            reading.frames.iter().take_while(|frame| frame.owner == Owner::Project).count();
        let below = self.reader.read(symbols().skip(handler), false);
        if below.project.is_some() { below } else { reading }
    }

    /// The place that the report names outside its stacks, where that says more than they do.
    fn site(&mut self, fault: &Fault, stack: Option<&Reading<'_>>) -> Option<Reading<'r>> {
        let site = fault.site.as_ref()?;
        let top = stack
            .and_then(|stack| stack.frames.iter().find(|frame| frame.owner != Owner::Sanitizer));
        let bare = top.is_none_or(|top| top.symbol.file.is_none() && site.file.is_some());
        if !bare && !fault.garbled {
            return None;
        }
        let function =
            site.function.clone().or_else(|| top.filter(|_| bare)?.symbol.function.clone());
        let named = Arc::new(Symbol { function, ..Symbol::clone(site) });
        let reading = self.reader.read([if named == *site { site } else { &named }], false);
        (stack.is_none() || reading.project.is_some()).then_some(reading)
    }

    fn owns_global(&mut self, fault: &Fault) -> bool {
        let Some(Place::Global(block)) = fault.memory.places.first() else { return false };
        let place = block.defined_in.as_ref().map(|place| place.split(':').next().unwrap_or(place));
        let symbol = Arc::new(Symbol { file: place.map(str::to_owned), ..Symbol::default() });
        self.reader.read([&symbol], false).project.is_some()
    }

    fn record(&self, fault: &Fault, stacks: Vec<Trace>, truncated: bool) -> Record {
        let kinds = &self.reader.rules.entries.kinds;
        let listed = match fault.tool {
            Tool::Ubsan => kinds.iter().find(|kind| kind.messages.matches(&fault.message)),
            Tool::Tsan => self.reader.rules.kind(&fault.kind),
            _ => None,
        };
        let own_name =
            |name: &String| Vec::from_iter((fault.tool == Tool::Ubsan).then(|| name.clone()));
        Record {
            stacks,
            site: fault.site.clone(),
            message: fault.message.clone(),
            suppression_types: listed
                .map(|k| k.suppress_as.clone().unwrap_or_else(|| own_name(&k.name)))
                .unwrap_or_default(),
            global: global(fault).map(str::to_owned),
            indirect: false,
            truncated,
            garbled: fault.garbled,
        }
    }
}
