//! A data race, and mutexes that are taken in two orders.

use super::call::Call;
use super::case::Case;
use super::draft::{Draft, place};
use crate::knowledge::IDIOMS;
use crate::model::event::{Object, ThreadAccess};
use crate::model::{Mark, StackRole};
use crate::prose::list;
use crate::syntax::{Kind, Node};

/// One of the two accesses.
struct Side<'c> {
    call: Call<'c>,
    access: &'c ThreadAccess,
}

pub(super) fn race(case: &Case<'_>) -> Option<Draft> {
    let side =
        |role, access| Some(Side { call: case.call(role)?, access: Option::as_ref(access)? });
    let mut sides = [
        side(StackRole::Fault, &case.report.access)?,
        side(StackRole::Previous, &case.report.previous_access)?,
    ];
    // Which side comes first is chance. The one that lacks a lock is to change, or else the writer.
    sides.sort_by_key(|it| {
        (!it.access.mutexes.is_empty(), it.access.atomic, !it.access.write, place(&it.call.mark()))
    });
    let [ours, theirs] = &sides;
    let is_shared =
        ours.access.mutexes.iter().any(|a| theirs.access.mutexes.iter().any(|b| a.id == b.id));
    let mistake = match (ours.access.mutexes.is_empty(), theirs.access.mutexes.is_empty()) {
        (true, true) => "race-without-locks",
        (true, false) => "race-one-side-locked",
        _ if is_shared => "race-under-read-lock",
        _ => "race-under-different-locks",
    };

    let global = case.report.objects.iter().find_map(|object| match object {
        Object::Global { name, .. } => Some(&**name),
        _ => None,
    });
    let name = global.filter(|name| !name.starts_with('<')).or(case.variable());
    let maker = case.call(StackRole::Allocation).map(|it| it.past_wrappers().mark());
    let shared = common_place(ours.call, theirs.call).filter(|it| Some(it.text()) != name);
    let object = match (name, &maker) {
        (Some(name), _) => format!("`{name}`"),
        (None, Some(Mark { function: Some(function), .. })) => {
            format!("{} from {function}", case.object())
        }
        _ => "the same memory".to_owned(),
    };
    let object = shared.map_or(object.clone(), |it| {
        if name.is_some() || maker.is_some() {
            format!("{}, in {object},", it.quote())
        } else {
            it.quote()
        }
    });

    let draft = Draft::new(mistake, ours.call.mark()).with("object", object);
    let draft = draft.with("does", ours.verb()).with("other-does", theirs.verb());
    let draft = draft.with("locks", ours.locks(case)).with("other-locks", theirs.locks(case));
    let draft = draft
        .mark("access", ours.call.mark())
        .mark("other", theirs.call.mark())
        .mark("allocated", maker.clone());
    let object = name.map(str::to_owned).or(maker.as_ref().map(place));
    let draft =
        object.into_iter().fold(draft, |draft, object| draft.link(format!("race {object}")));
    Some(draft.link_by_blame("race").caused_by(&Mark::default()))
}

impl<'c> Side<'c> {
    fn verb(&self) -> &'static str {
        match (self.access.write, self.access.atomic) {
            (true, true) => "atomically writes",
            (true, false) => "writes",
            (false, true) => "atomically reads",
            (false, false) => "reads",
        }
    }

    /// `no lock`, ```table->lock` `` or `mutex M1`.
    fn locks(&self, case: &Case<'c>) -> String {
        let by_source =
            self.call.outwards().find_map(lock_before).filter(|_| self.access.mutexes.len() == 1);
        let names = self.access.mutexes.iter().map(|held| {
            let name = by_source.map(Node::quote).unwrap_or_else(|| mutex_name(case, held.id));
            if held.write { name } else { format!("{name} for reading") }
        });
        Some(list(names, 3)).filter(|it| !it.is_empty()).unwrap_or_else(|| "no lock".to_owned())
    }
}

/// The one variable or member that both lines name, and that one of them writes.
fn common_place<'c>(ours: Call<'c>, theirs: Call<'c>) -> Option<Node<'c>> {
    let (ours, theirs) = (ours.code(), theirs.code());
    let is_place =
        |it: &&Node<'c>| it.is(Kind::Member) || it.is(Kind::Name) && it.variable().is_none();
    let has = |code: &[Node<'c>], place: Node<'c>| {
        code.iter().filter(is_place).any(|it| it.last_name() == place.last_name())
    };
    let mut written = ours.iter().chain(&theirs).filter(is_place).filter(|it| it.is_written());
    written.find(|&&place| has(&ours, place) && has(&theirs, place)).copied()
}

/// The mutex that a call or a guard takes.
fn locked(node: Node<'_>) -> Option<Node<'_>> {
    let by_call = || {
        node.callee()
            .filter(|it| IDIOMS.names.locking.matches(it))
            .and(node.argument(0).or(node.receiver()))
    };
    let by_guard = || {
        let (guard, mutex) = node.assigns()?;
        IDIOMS.names.guards.matches(guard.variable()?.type_name()).then_some(mutex)
    };
    by_call().or_else(by_guard).map(|mutex| mutex.operand("&").unwrap_or(mutex))
}

/// The mutex that the frame's function has taken, if it takes just one before its line.
fn lock_before(call: Call<'_>) -> Option<Node<'_>> {
    let last = *call.code().last()?;
    let mut taken =
        last.function().descendants().filter(|it| it.dominates(last)).filter_map(locked);
    let first = taken.next()?;
    taken.all(|other| other.is_like(first)).then_some(first)
}

/// What the line that first takes a mutex calls it.
fn mutex_name(case: &Case<'_>, id: u64) -> String {
    let stacks = case.finding.stacks.iter().rev().zip(case.report.stacks.iter().rev());
    let calls = stacks
        .filter(|(_, it)| it.mutex == Some(id))
        .filter_map(|(it, _)| Call::innermost(it, case.sources));
    let mut names = calls.filter_map(|call| {
        let mut taken = call.code().into_iter().filter_map(locked);
        let (_, mutex) = call.trace(taken.next().filter(|_| taken.next().is_none())?).last()?;
        // A parameter's name is that of any mutex.
        mutex.parameter().is_none().then(|| mutex.operand("&").unwrap_or(mutex))
    });
    names.next().map_or_else(|| format!("mutex M{id}"), Node::quote)
}

pub(super) fn deadlock(case: &Case<'_>) -> Option<Draft> {
    let stacks = case.finding.stacks.iter().rev().zip(case.report.stacks.iter().rev()).rev();
    let steps = stacks.filter_map(|(trace, it)| {
        Some((Call::innermost(trace, case.sources)?, it.mutex?, it.holding?))
    });
    let mut steps: Vec<_> = steps.take(4).collect();
    steps.sort_by_key(|(call, ..)| std::cmp::Reverse((call.file(), call.line())));
    let &(first, ..) = steps.first().filter(|_| steps.len() > 1)?;
    let orders = steps.iter().map(|&(call, taken, held)| {
        let line = call.line().map(|line| format!(" at line {line}")).unwrap_or_default();
        let function = call.function().unwrap_or_else(|| "a thread".to_owned());
        format!(
            "{function} takes {} while it holds {}{line}",
            mutex_name(case, taken),
            mutex_name(case, held)
        )
    });
    let draft =
        Draft::new("lock-order", first.mark()).with("orders", Vec::from_iter(orders).join("; "));
    let draft = steps.iter().fold(draft, |draft, (call, ..)| draft.mark("locks", call.mark()));
    Some(draft.link_by_blame("deadlock").caused_by(&Mark::default()))
}
