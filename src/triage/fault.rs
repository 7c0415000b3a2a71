//! Judges a memory error, crash, race or undefined behaviour.

use std::sync::Arc;

use super::conclude::Judge;
use super::decide::{Facts, frame_line};
use super::stack::Reading;
use crate::grammar::{Role, Sign, Signs, Subject};
use crate::model::event::Fault;
use crate::model::{
    Finding, Memory, Owner, Place, Record, StackRole, Symbol, Tool, Trace, file_name,
};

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
        signs.set(Sign::OtherInProject, holds(self.with(StackRole::Previous), Sign::InProject));
    }
}

impl<'r> Judge<'r> {
    pub(super) fn fault(&mut self, fault: &Fault) -> Finding {
        let rules = self.reader.rules;
        let readings: Vec<_> = (fault.stacks.iter())
            .map(|stack| {
                let intercepted = matches!(
                    stack.role,
                    StackRole::Allocation | StackRole::Free | StackRole::Thread
                );
                let sanitizer = !matches!(fault.tool, Tool::ComputeSanitizer | Tool::Msan);
                self.reader
                    .read(stack.frames.iter().map(|frame| &frame.symbol), intercepted && sanitizer)
            })
            .collect();
        let stacks = Stacks { fault, readings: &readings };
        let launch = stacks.launch();
        let stack = launch.or(stacks.with(StackRole::Fault));
        let site = self.site(fault, stack);
        let nothing = self.reader.read([], false);
        let main = site.as_ref().or(stack).unwrap_or(&nothing);

        let mut signs = main.signs;
        signs.set(Sign::NoStack, stack.is_none());
        signs.set(Sign::OnePastEnd, is_one_past_end(fault));
        signs.set(Sign::NullAddress, is_null(fault));
        signs.set(Sign::InShadow, fault.memory.places.contains(&Place::Shadow));
        let first =
            main.telling.first().and_then(|&index| main.frames[index].symbol.file.as_deref());
        signs.set(
            Sign::InHeader,
            first.is_some_and(|file| rules.entries.conventions.headers.matches(file_name(file))),
        );
        signs.set(Sign::ProjectMemory, self.owns_global(fault));
        stacks.memory_signs(main, &mut signs);

        let library = if launch.is_some() { main.outer.as_ref() } else { main.inner.as_ref() };
        let facts = Facts {
            message: &fault.message,
            signs,
            frames: &main.frames,
            values: &main.values,
            ..Facts::new(Subject::Fault, fault.tool, &fault.kind)
        }
        .about(library);
        let rule = facts.rule(rules);
        let mut finding = facts.finding(rule, rules);

        let others =
            [StackRole::Previous, StackRole::Free, StackRole::Variable, StackRole::Allocation];
        let located = [Some(main)].into_iter().chain(others.map(|role| stacks.with(role)));
        // The other stacks say where to look only when the project is the one to blame.
        let reach = if rule.verdict == crate::Verdict::UserBug { usize::MAX } else { 1 };
        finding.location =
            self.location(located.take(reach).flatten().find_map(Reading::project_frame));
        if let Some(access) = fault
            .memory
            .access
            .filter(|_| rule.title.is_none() && !fault.kind.starts_with("invalid-"))
        {
            finding.title += if access.write { ", write" } else { ", read" };
        }
        finding.evidence.extend(fault.excerpt.lines().next().map(str::to_owned));
        finding.evidence.extend(main.telling.iter().map(|&index| frame_line(&main.frames, index)));
        let traces = fault.stacks.iter().zip(&readings).map(|(stack, reading)| Trace {
            role: stack.role,
            label: stack.label.clone(),
            frames: Arc::clone(&reading.frames),
        });
        finding.stacks = traces.collect();
        let site_trace = site.as_ref().filter(|_| stack.is_none());
        finding.records.push(self.record(
            fault,
            &finding.stacks,
            stack.is_none_or(|stack| stack.truncated),
        ));
        finding.stacks.splice(
            ..0,
            site_trace.map(|site| Trace {
                role: StackRole::Fault,
                label: None,
                frames: Arc::clone(&site.frames),
            }),
        );
        finding.memory = Some(fault.memory.clone()).filter(|memory| *memory != Memory::default());
        (finding.excerpt, finding.cut, finding.garbled) =
            (fault.excerpt.clone(), fault.cut, fault.garbled);
        finding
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

    fn record(&self, fault: &Fault, stacks: &[Trace], truncated: bool) -> Record {
        let kinds = &self.reader.rules.entries.kinds;
        let listed = match fault.tool {
            Tool::Ubsan => kinds.iter().find(|kind| kind.messages.matches(&fault.message)),
            Tool::Tsan => self.reader.rules.kind(&fault.kind),
            _ => None,
        };
        let own_name =
            |name: &String| Vec::from_iter((fault.tool == Tool::Ubsan).then(|| name.clone()));
        Record {
            stacks: stacks.to_vec(),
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
