//! Finds the direct leak, or leader, that most likely holds an indirect one.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::stack::StackFacts;
use crate::knowledge::{Globs, Role, Rule, Sign};
use crate::model::event::Loss;
use crate::model::{Owner, Symbol, Verdict};
use crate::names::qualified_name;

/// One leak record, judged by itself.
pub(super) struct Judged<'r> {
    pub(super) loss: Loss,
    pub(super) stack: Rc<StackFacts<'r>>,
    pub(super) rule: &'r Rule,
}

/// The direct leaks of a report, by what an indirect one may have in common with them.
#[derive(Default)]
pub(super) struct Leaders {
    /// For each library, the worst direct leak that passes through it.
    by_library: HashMap<Arc<str>, usize>,
    /// For each function and file of the project, a direct leak of the project that has it.
    by_function: HashMap<String, usize>,
    by_file: HashMap<String, usize>,
    /// For each call that the project makes, a record below it that shows a forgotten handle.
    by_call: HashMap<Arc<Symbol>, usize>,
    /// The worst direct leak that passes through any library, and the worst of all.
    in_library: Option<usize>,
    worst: Option<usize>,
    any_vendors: bool,
}

impl Leaders {
    pub(super) fn new(judged: &[Judged<'_>]) -> Self {
        let mut direct: Vec<_> =
            (0..judged.len()).filter(|&i| judged[i].loss == Loss::Direct).collect();
        direct.sort_by_key(|&index| judged[index].rule.verdict);
        let mut leaders = Self { worst: direct.first().copied(), ..Self::default() };
        for index in direct {
            let Judged { stack, rule, .. } = &judged[index];
            leaders.any_vendors |= rule.verdict == Verdict::VendorLeak;
            for library in stack.libraries() {
                leaders.by_library.entry(Arc::clone(library)).or_insert(index);
                leaders.in_library.get_or_insert(index);
            }
            if rule.verdict == Verdict::UserBug {
                for function in project_functions(stack) {
                    leaders.by_function.entry(function).or_insert(index);
                }
                let file = stack.project_frame().and_then(|frame| frame.file.clone());
                leaders.by_file.entry(file.unwrap_or_default()).or_insert(index);
            }
        }
        for (index, Judged { stack, rule, .. }) in judged.iter().enumerate() {
            if rule.verdict == Verdict::UserBug && stack.facts.has(Sign::EntryHandle) {
                leaders.by_call.extend(stack.project_frame().map(|call| (Arc::clone(call), index)));
            }
        }
        leaders
    }

    /// The direct leak that most likely holds `record`. The report never says, so an indirect
    /// leak may follow a worse verdict on a weak sign, but a milder one only on a strong sign.
    pub(super) fn of(
        &self,
        record: &Judged<'_>,
        judged: &[Judged<'_>],
        counted: &Globs,
    ) -> Option<usize> {
        let stack = &record.stack;
        // An unwinder can drop the frame that names what was called.
        let is_unnamed =
            record.rule.verdict == Verdict::NeedsReview && !stack.facts.has(Sign::EntryNamed);
        let same_call = stack.project_frame().and_then(|call| self.by_call.get(call).copied());
        let same_call = same_call.filter(|_| is_unnamed);
        if record.loss != Loss::Indirect || same_call.is_some() {
            return same_call;
        }
        let verdict = |index: usize| judged[index].rule.verdict;
        let same_library = stack.libraries().filter_map(|name| self.by_library.get(name).copied());
        let same_library = same_library.min_by_key(|&index| verdict(index));
        let same_function =
            project_functions(stack).find_map(|f| self.by_function.get(&f).copied());
        match record.rule.verdict {
            Verdict::UserBug => {
                let mut functions =
                    stack.frames.iter().filter_map(|frame| frame.symbol.function.as_deref());
                let may_be_cycle =
                    functions.any(|function| counted.matches(qualified_name(function)));
                let file = stack.project_frame().and_then(|frame| frame.file.as_deref());
                let same_file =
                    self.by_file.get(file.unwrap_or_default()).copied().filter(|_| !may_be_cycle);
                same_function
                    .or(same_library.filter(|&i| verdict(i) == Verdict::UserBug))
                    .or(same_file)
            }
            // A direct leak of a vendor's may hold it. With none, it hangs from someone's handle.
            Verdict::VendorLeak if self.any_vendors => None,
            Verdict::VendorLeak if stack.facts.has(Sign::OneTime) => same_library,
            Verdict::VendorLeak => same_library.or(self.in_library).or(self.worst),
            _ => {
                let leader = same_function.or(same_library);
                let hands_out =
                    stack.outer.as_ref().is_some_and(|library| library.role() == Role::Library);
                let leader = leader.or(self
                    .worst
                    .filter(|&worst| !hands_out || verdict(worst) != Verdict::VendorLeak));
                // A block that the project asked for may be a handle in a cycle, which shows no
                // direct leak. So it never follows a vendor's leak.
                leader.filter(|&index| {
                    verdict(index) != Verdict::VendorLeak || stack.project.is_none()
                })
            }
        }
    }
}

/// The project's functions on a stack, innermost first, but for `main`, which all stacks share.
fn project_functions(stack: &StackFacts<'_>) -> impl Iterator<Item = String> {
    let own = stack.frames.iter().filter(|frame| frame.owner == Owner::Project);
    own.filter_map(|frame| frame.symbol.function.clone()).filter(|function| function != "main")
}
