//! A use after free, or a double free.

use super::call::{Call, is_releaser};
use super::case::Case;
use super::draft::Draft;
use super::parting::Parting;
use super::{copied, dangling, kept};
use crate::model::StackRole;
use crate::syntax::{Kind, Node};

pub(super) fn diagnose(case: &Case<'_>) -> Option<Draft> {
    let used = case.call(StackRole::Fault)?;
    let Some(free) = case.call(StackRole::Free) else { return kept::without_free(case, used) };
    let freed = Freed { case, free, used, parting: Parting::of(free, used) };
    let draft = copied::diagnose(case, free, used)
        .or_else(|| dangling::view(free))
        .or_else(|| kept::diagnose(case, free, used, freed.parting?))
        .or_else(|| freed.in_one_function())
        .unwrap_or_else(|| freed.left_behind());
    let allocation = case.call(StackRole::Allocation).map(|call| call.past_wrappers().mark());
    let draft = draft.with("verb", if freed.is_double() { "frees" } else { case.verb() });
    let draft = draft.with("object", case.object());
    // The second free may go through a wrapper, as the first does.
    let pointer = used.released().filter(|_| freed.is_double());
    let user = pointer.and_then(|it| used.trace(it).last()).map_or(used, |(call, _)| call);
    // A pattern marks the lines at which the stacks part. The innermost frames may be others.
    Some(
        draft
            .mark_once("freed", free.mark())
            .mark_once("used", user.mark())
            .mark_once("allocated", allocation)
            .link_by_blame("freed"),
    )
}

struct Freed<'a, 'c> {
    case: &'a Case<'c>,
    free: Call<'c>,
    used: Call<'c>,
    parting: Option<Parting<'c>>,
}

impl<'c> Freed<'_, 'c> {
    fn is_double(&self) -> bool {
        self.used.outside().any(|name| is_releaser(&name) || name.starts_with("realloc"))
            && self.case.report.memory.access.is_none()
    }

    /// The frame that decided to free the block, past the functions that free what they are given,
    /// and what it calls the block.
    fn decider(&self) -> (Call<'c>, Option<Node<'c>>) {
        let (mut call, mut pointer) = (self.free, self.free.released());
        while self.parting.is_none_or(|parting| call.depth < parting.first.depth) {
            let passed = pointer.and_then(|pointer| call.passed_as(pointer.resolved()));
            (call, pointer) = match (passed, call.caller()) {
                (Some((caller, argument)), _) => (caller, Some(argument)),
                (None, Some(caller)) if is_releaser(&call.name()) => (caller, caller.released()),
                _ => break,
            };
        }
        (call, pointer)
    }

    /// The function in which the stacks part has itself decided to free the block.
    fn in_one_function(&self) -> Option<Draft> {
        let (Parting { first, second }, (decider, pointer)) = (self.parting?, self.decider());
        // A use above the free, with no loop around them, is that of a later call.
        let is_in_loop = first.code().first().is_none_or(|node| node.loops().next().is_some());
        (decider.depth == first.depth && (first.line() <= second.line() || is_in_loop))
            .then_some(())?;
        let is_passed =
            |pointer| second.node().is_some_and(|it| it.arguments().any(|it| it.is_like(pointer)));
        let step = pointer.and_then(|pointer| step_from(pointer, second));
        let mistake = match second.callee() {
            _ if self.is_double() && first.frame().symbol == second.frame().symbol => {
                "freed-each-time"
            }
            _ if self.is_double() => "freed-twice",
            _ if step.is_some() => "node-read-after-free",
            Some(_) if pointer.is_some_and(is_passed) => "freed-then-passed-on",
            Some(_) => "freed-then-used-below",
            None => "freed-then-used",
        };
        let through = |call: Call<'_>, innermost: Call<'_>| {
            call.callee()
                .filter(|_| call.depth > innermost.depth)
                .map(|name| format!(" through {name}"))
        };
        let draft = Draft::new(mistake, first.mark()).quote("pointer", pointer).quote("step", step);
        let draft =
            draft.maybe("through", through(first, self.free)).maybe("callee", second.callee());
        let draft = draft.maybe("again-through", through(second, self.used));
        Some(draft.mark("freed", first.mark()).mark("used", second.mark()))
    }

    /// The function in which the stacks part uses the block itself, after a call that has freed it. A
    /// test only shows that the call does so.
    fn by_callee(&self) -> Option<Draft> {
        let Parting { first, second } = self
            .parting
            .filter(|it| it.second.depth == self.used.depth && it.first.depth > self.free.depth)?;
        let draft = Draft::new("freed-by-callee", first.mark()).with("callee", first.callee()?);
        let draft = draft.mark("called", first.mark()).mark("freed", self.decider().0.mark());
        (!first.is_test()).then(|| draft.mark("used", second.mark()))
    }

    /// The block was freed by a function that has since returned, and a pointer to it was left.
    fn left_behind(&self) -> Draft {
        let (decider, pointer) = self.decider();
        let parted = self.parting.and_then(|Parting { first, second }| {
            let (function, lines) = (first.function()?, first.line().zip(second.line())?);
            (lines.0 != lines.1).then(|| {
                format!(" The calls part in {function}, at lines {} and {}.", lines.0, lines.1)
            })
        });
        let is_member = pointer
            .is_some_and(|it| it.is(Kind::Member) || it.is(Kind::Name) && it.variable().is_none());
        let is_reset =
            |it: Node<'_>| it.assignments().any(|(assignment, _)| it.precedes(assignment));
        let mistake = if is_member && !pointer.is_some_and(is_reset) {
            "freed-and-not-cleared"
        } else {
            "freed-while-in-use"
        };
        let is_used_by_name = |it: Node<'_>| {
            self.used.pointers().iter().any(|used| used.last_name() == it.last_name())
        };
        let is_stale_member =
            mistake == "freed-and-not-cleared" && pointer.is_some_and(is_used_by_name);
        if let Some(draft) = self.by_callee().filter(|_| !is_stale_member) {
            return draft;
        }
        let draft =
            Draft::new(mistake, decider.mark()).quote("pointer", pointer).maybe("parted", parted);
        draft.mark("freed", decider.mark())
    }
}

/// The `node->next` by which a loop steps on from the `node` that it has freed.
fn step_from<'c>(node: Node<'c>, used: Call<'c>) -> Option<Node<'c>> {
    let mut steps = used.code().into_iter().filter_map(Node::assigns);
    let (_, step) =
        steps.find(|(_, value)| value.operand("->").is_some_and(|it| it.is_like(node)))?;
    let advances = |(assignment, value): (Node<'c>, Node<'c>)| {
        value.resolved() == step && node.loops().any(|it| it.contains(assignment))
    };
    (used.called().is_none() && node.assignments().any(advances)).then_some(step)
}
