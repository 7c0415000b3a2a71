//! An allocation that asks for the wrong size.

use super::block::Sizing;
use super::bound::bounds_of;
use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use crate::knowledge::IDIOMS;
use crate::model::StackRole;
use crate::syntax::{Field, Kind, Node};

/// The mistake in the size of the block that `used` overruns.
pub(super) fn diagnose<'c>(case: &Case<'c>, sizing: &Sizing<'c>, used: Call<'c>) -> Option<Draft> {
    let draft = |mistake| {
        Draft::new(mistake, sizing.call.mark_at(sizing.node)).quote("allocation", sizing.node)
    };
    let of_pointer = || Some(draft("sizeof-pointer").quote("sizeof", sizeof_pointer(sizing)?));
    let terminator = || {
        Some(draft("no-room-for-terminator").quote("length", string_length(case, sizing, used)?))
    };
    let count = || Some(draft("count-for-bytes").quote("count", bare_count(case, sizing, used)?));
    let single = || Some(draft("one-for-many").quote("count", initial_value(sizing, used)?));
    let draft = of_pointer().or_else(terminator).or_else(count).or_else(single)?;
    Some(draft.quote("target", sizing.target()).mark("allocated", sizing.call.mark_at(sizing.node)))
}

/// The `sizeof` that measures a pointer, where it is meant for what the pointer points to.
fn sizeof_pointer<'c>(sizing: &Sizing<'c>) -> Option<Node<'c>> {
    let terms = sizing.factors.iter().flat_map(|factor| factor.split("+"));
    let sizeof = terms.filter(|_| !sizing.is_typed).find(|it| it.is(Kind::Sizeof))?;
    let (target, is_one) = (sizing.target(), sizing.counts().all(|it| it.contains(sizeof)));
    let held = target.and_then(Node::variable);
    // Many numbers, or many pointers, fit in as many pointers' bytes.
    let may_be_larger = held.is_none_or(|it| it.stars() == 1 && (is_one || !it.is_primitive()));
    let is_wrong = match (sizeof.child(Field::Value).map(Node::bare), sizeof.child(Field::Type)) {
        (Some(value), _) if target.is_some_and(|it| it.is_like(value)) => may_be_larger,
        (Some(value), _) => {
            is_one && may_be_larger && value.variable().is_some_and(|it| it.stars() > 0)
        }
        (_, Some(type_)) => {
            let pointee =
                type_.text().strip_suffix('*').map(|it| it.trim().trim_start_matches("const "));
            may_be_larger && held.is_some_and(|it| Some(it.type_name()) == pointee)
        }
        _ => false,
    };
    is_wrong.then_some(sizeof)
}

/// The length of a string that is the whole size, where just the terminator falls outside.
fn string_length<'c>(case: &Case<'c>, sizing: &Sizing<'c>, used: Call<'c>) -> Option<Node<'c>> {
    let [count] = Vec::from_iter(sizing.counts())[..] else { return None };
    let is_length = |term: Node<'c>| {
        let (_, passed) = sizing.call.trace(term).last().unwrap_or((sizing.call, term));
        passed.resolved().callee().is_some_and(|name| IDIOMS.names.lengths.matches(name))
    };
    let (block, size) = (case.block()?, case.access_size()?);
    let is_just_past = block.offset? == i64::try_from(block.size?).ok()?;
    let ends_there = terminator_store(used)
        .is_some_and(|it| it.index().is_some_and(|index| sizing.is_counted_by(used, index)));
    let callee = used
        .code()
        .into_iter()
        .filter_map(|it| it.callee().map(str::to_owned))
        .chain(used.callee());
    let is_terminator = callee.into_iter().any(|name| match IDIOMS.copiers.get(&name) {
        Some(copier) if case.is_write() => {
            size == block.size.unwrap_or(0).saturating_add(1)
                || copier.terminator && size <= block.size.unwrap_or(0)
        }
        _ => {
            !case.is_write()
                && IDIOMS.names.string_readers.matches(&name)
                && used.called().is_some()
        }
    });
    let is_measured = count.split("+").into_iter().all(is_length);
    (is_just_past
        && (ends_there || is_measured && (is_terminator || terminator_store(used).is_some())))
    .then(|| sizing.as_written(count))
}

/// The `s[n]` of `s[n] = '\0'` on this frame's line.
pub(super) fn terminator_store(used: Call<'_>) -> Option<Node<'_>> {
    let mut stores =
        used.code().into_iter().filter_map(Node::assigns).filter(|_| used.called().is_none());
    let is_text = |target: Node<'_>| {
        target
            .dereferenced()
            .and_then(Node::variable)
            .is_some_and(|it| it.type_name().ends_with("char"))
    };
    let (target, _) = stores.find(|&(target, value)| {
        // A loop that clears the block stores zeros too.
        let is_swept = target
            .index()
            .is_some_and(|index| bounds_of(target).any(|it| it.is_loop && it.index.is_like(index)));
        value.number() == Some(0) && (value.text() == "'\\0'" || is_text(target)) && !is_swept
    })?;
    target.dereferenced().and(Some(target))
}

/// The number of elements that is given as the number of bytes.
fn bare_count<'c>(case: &Case<'c>, sizing: &Sizing<'c>, used: Call<'c>) -> Option<Node<'c>> {
    let [count] = Vec::from_iter(sizing.counts())[..] else { return None };
    let is_scaled = sizing
        .factors
        .iter()
        .any(|it| it.all(Kind::Sizeof).next().is_some() || it.operands(&["<<"]).is_some());
    let held = sizing.target().and_then(Node::variable);
    let is_wide = match held {
        Some(held) => held.stars() > 1 || !IDIOMS.names.bytes.matches(held.type_name()),
        None => case.access_size() > Some(1),
    };
    let by_loop = || {
        used.accesses()
            .into_iter()
            .flat_map(bounds_of)
            .any(|it| sizing.is_counted_by(used, it.limit))
    };
    let by_copy = || {
        let lengths =
            used.node().into_iter().flat_map(Node::arguments).map(|it| it.resolved().split("*"));
        let mut scaled =
            lengths.filter(|factors| factors.iter().any(|it| it.is(Kind::Sizeof))).flatten();
        scaled.any(|factor| sizing.is_counted_by(used, factor))
    };
    (!sizing.is_typed && !is_scaled && is_wide && (by_loop() || by_copy()))
        .then(|| sizing.as_written(count))
}

/// The `n` of `new int(n)`, where the block is then indexed up to it.
fn initial_value<'c>(sizing: &Sizing<'c>, used: Call<'c>) -> Option<Node<'c>> {
    let value = sizing.node.of(Kind::New).filter(|_| sizing.written.is_empty())?.argument(0)?;
    let is_primitive = sizing.node.child(Field::Type)?.is(Kind::PrimitiveType);
    let is_indexed =
        used.called().is_some() || used.accesses().iter().any(|it| it.is(Kind::Subscript));
    (is_primitive && is_indexed && value.number() != Some(0)).then_some(value)
}

/// A request that no allocator can grant.
pub(super) fn huge(case: &Case<'_>) -> Option<Draft> {
    let call = case.call(StackRole::Fault)?;
    let sizing = Sizing::of_allocation(call);
    let chooser = sizing.as_ref().map_or_else(|| call.past_wrappers(), |it| it.call);
    let mut numbers = case.report.message.split(' ').filter_map(|word| word.strip_prefix("0x"));
    let size = numbers
        .next()
        .and_then(|hex| u64::from_str_radix(hex, 16).ok())
        .filter(|_| case.report.kind.ends_with("too-big"));
    let size = size.map(|size| match size as i64 {
        negative @ ..0 => format!("{negative} bytes, taken as unsigned"),
        _ => format!("{size} bytes"),
    });
    let draft = Draft::new("impossible-size", chooser.mark()).maybe("size", size);
    let draft = draft.maybe("in", sizing.map(|it| format!(", in {}", it.node.quote())));
    Some(draft.mark("asked", chooser.mark()).link_by_blame("size"))
}
