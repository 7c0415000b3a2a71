//! Whether a route of the baseline and one of today's are the same bug.
//!
//! Code decides where both have it. A name may differ only if the old one has left the source, for
//! otherwise it names something else that is still there. Without code, lines, sizes and messages
//! must make up for it.

use std::collections::BTreeSet;

use super::route::{Call, Route};
use crate::evidence::Evidence;
use crate::names::{file_name, is_name, tokens};

/// How two routes that are the same bug differ. The order is likest first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness {
    /// True when some calls could not be compared by their code.
    pub(super) unsure: bool,
    /// How many calls only one of them has, since the compiler or the unwinder dropped them.
    missing: usize,
    /// How many names differ.
    renamed: usize,
    /// How many lines the calls have moved, where both have their line.
    pub(super) shift: u64,
    /// Each an old name or path, and the new.
    pub(super) renames: BTreeSet<(String, String)>,
    /// For each call with a new name that no source vouches for, how far it has moved.
    guessed: Vec<Option<i64>>,
    /// True when several leaks of each side were compared together, by their sums.
    pub(super) pooled: bool,
}

impl Likeness {
    fn add(&mut self, mut other: Self) {
        (self.unsure, self.missing) = (self.unsure || other.unsure, self.missing + other.missing);
        self.renames.append(&mut other.renames);
        self.guessed.append(&mut other.guessed);
    }
}

type Pair<'r> = (&'r Call, &'r Call);

/// Compares routes, with today's sources where they are at hand.
pub(super) struct Comparer<'e>(pub(super) Option<&'e mut dyn Evidence>);

impl Comparer<'_> {
    /// `None` if they are different bugs, or if nothing shows that they are the same.
    pub(super) fn likeness(&mut self, old: &Route, new: &Route) -> Option<Likeness> {
        agree(old.write, new.write).then_some(())?;
        let mut found = Likeness { unsure: old.cut || new.cut, ..Likeness::default() };
        let mut pairs = Vec::new();
        for (old, new) in old.stacks().into_iter().zip(new.stacks()) {
            let (more, likeness) =
                self.align(old, new, false).or_else(|| self.align(new, old, true))?;
            pairs.extend(more);
            found.add(likeness);
        }
        let &(old_top, new_top) = pairs.first()?;
        found.shift = pairs.iter().filter_map(shift).map(i64::unsigned_abs).sum();
        let stays = |pair: &Pair<'_>| pair.1.library.is_some() || shift(pair) == Some(0);
        let is_as_it_was = found.missing == 0 && pairs.iter().all(stays);

        let variables = old.variable.as_ref().zip(new.variable.as_ref());
        if let Some((was, is)) = variables.filter(|(was, is)| was != is) {
            let mut own = pairs.iter().filter(|(_, call)| call.library.is_none());
            own.all(|(_, call)| self.uses(was, call, call.line) == Some(false)).then_some(())?;
            found.renames.insert((was.clone(), is.clone()));
        }
        let has_code = old_top.code.is_some() && new_top.code.is_some();
        let is_ambiguous =
            pairs.iter().any(|(_, call)| call.code.as_deref().is_some_and(calls_twice));
        let needs_size = found.unsure && !is_as_it_was || is_ambiguous || old.cut || new.cut;
        (!needs_size || same_size(old, new)).then_some(())?;
        (has_code || is_as_it_was || agree(words(old), words(new))).then_some(())?;
        // A guessed rename must stand where it stood, or have moved as far as a call that kept its name.
        let kept =
            pairs.iter().filter(|(old, new)| old.function == new.function && old.file == new.file);
        let shifts: Vec<_> = kept.filter_map(shift).chain([0]).collect();
        found.guessed.iter().all(|by| by.is_some_and(|by| shifts.contains(&by))).then_some(())?;
        Some(Likeness {
            unsure: found.unsure || is_ambiguous,
            renamed: found.renames.len(),
            ..found
        })
    }

    /// Pairs the calls of `some` with those of `all`, in order: a tail call or the unwinder may have
    /// dropped frames from `some`. It then reaches as many frames further out than `all`.
    fn align<'r>(
        &mut self,
        some: &'r [Call],
        all: &'r [Call],
        is_new: bool,
    ) -> Option<(Vec<Pair<'r>>, Likeness)> {
        let (mut pairs, mut found, mut candidates) = (Vec::new(), Likeness::default(), all.iter());
        for call in some {
            if candidates.len() == 0 && !pairs.is_empty() {
                break;
            }
            let (pair, likeness) = candidates.find_map(|other| {
                let pair = if is_new { (other, call) } else { (call, other) };
                let likeness = self.same_call(pair)?;
                // With calls missing, a guess could pair any two.
                (likeness.guessed.is_empty() || some.len() == all.len()).then_some((pair, likeness))
            })?;
            pairs.push(pair);
            found.add(likeness);
        }
        found.missing = all.len() - pairs.len();
        found.unsure |= found.missing > 0;
        (some.len() - pairs.len() <= found.missing).then_some((pairs, found))
    }

    fn same_call(&mut self, (old, new): Pair<'_>) -> Option<Likeness> {
        let mut found = Likeness::default();
        if old.library.is_some() || new.library.is_some() {
            let same = (&old.library, &old.function, &old.file)
                == (&new.library, &new.function, &new.file);
            return same.then_some(found);
        }
        let is_bare = |call: &Call| call.function.is_none() && call.file.is_none();
        if is_bare(old) || is_bare(new) {
            return (old.binary.is_some() && old.binary == new.binary).then_some(found);
        }
        found.unsure = old.code.is_none() || new.code.is_none();

        let functions = old.function.as_ref().zip(new.function.as_ref());
        if let Some((was, is)) = functions.filter(|(was, is)| was != is) {
            match self.uses(was.trim_start_matches('~'), new, None) {
                Some(false) => {}
                None if found.unsure => found.guessed.push(shift(&(old, new))),
                _ => return None,
            }
            found.renames.insert((was.clone(), is.clone()));
        }
        if let Some((was, is)) = old.within.as_ref().zip(new.within.as_ref()) {
            self.same_code(was, is, new, None)?;
        }
        if let Some((was, is)) = old.code.as_ref().zip(new.code.as_ref()) {
            let is_whole = self.same_code(was, is, new, new.line)?;
            (!is_whole || old.nth == new.nth).then_some(())?;
            found.unsure = !is_whole;
        }
        let files = old.file.as_ref().zip(new.file.as_ref());
        if let Some((was, is)) = files.filter(|(was, is)| file_name(was) != file_name(is)) {
            // If the old file still stands beside the new one with that function, this is a copy.
            let folder = is.strip_suffix(file_name(is)).unwrap_or_default();
            let beside = Call { file: Some(format!("{folder}{}", file_name(was))), ..new.clone() };
            let function = old.function.as_deref().unwrap_or_default();
            (self.uses(function, &beside, None) != Some(true)).then_some(())?;
            // A function is known by its name or its code in any file.
            let is_nameless = old.function.is_none() || new.function.is_none();
            found.guessed.extend((is_nameless && found.unsure).then(|| shift(&(old, new))));
            found.renames.insert((was.clone(), is.clone()));
        }
        Some(found)
    }

    /// `Some` if one piece of code holds the other but for names that have left the function at
    /// `line`, and true if it holds no more. Reformatting joins and splits lines.
    fn same_code(&mut self, was: &str, is: &str, call: &Call, line: Option<u32>) -> Option<bool> {
        if was == is {
            return Some(true);
        }
        let [was, is] = [was, is].map(|code| Vec::from_iter(tokens(code).map(|(token, _)| token)));
        let mut same = |was: &[&str], is: &[&str]| {
            was.iter().zip(is).all(|(was, is)| {
                was == is
                    || is_name(was) && is_name(is) && self.uses(was, call, line) == Some(false)
            })
        };
        let holds = match was.len() <= is.len() {
            true => is.windows(was.len().max(1)).any(|part| same(&was, part)),
            false => was.windows(is.len().max(1)).any(|part| same(part, &is)),
        };
        holds.then_some(was.len() == is.len())
    }

    /// Whether today's file of `call` uses `name`, in the function at `line` if that is given.
    fn uses(&mut self, name: &str, call: &Call, line: Option<u32>) -> Option<bool> {
        let path = call.file.as_deref().filter(|_| call.has_source)?;
        Some(self.0.as_mut()?.source(path, None)?.mentions(name, line))
    }
}

fn agree<T: PartialEq>(old: Option<T>, new: Option<T>) -> bool {
    old.zip(new).is_none_or(|(old, new)| old == new)
}

fn shift(&(old, new): &Pair<'_>) -> Option<i64> {
    Some(i64::from(new.line?) - i64::from(old.line?))
}

/// Whether code calls one function twice, as in `a = malloc(4), b = malloc(8)`.
fn calls_twice(code: &str) -> bool {
    let tokens = Vec::from_iter(tokens(code).map(|(token, _)| token));
    let is_call =
        |pair: &&[&str]| is_name(pair[0]) && pair[1] == "(" && !["if", "sizeof"].contains(&pair[0]);
    let mut called = BTreeSet::new();
    tokens.windows(2).filter(is_call).any(|pair| !called.insert(pair[0]))
}

fn same_size(old: &Route, new: &Route) -> bool {
    let each = |route: &Route| route.lost.and_then(|lost| lost.bytes.checked_div(lost.blocks));
    // A library's blocks are summed up, since nothing tells them apart.
    let in_library = new.calls().iter().all(|call| call.library.is_some());
    agree(old.size, new.size) && (in_library || agree(each(old), each(new)))
}

/// The words of UBSan's message in a fixed order, since GCC may swap the operands.
fn words(route: &Route) -> Option<BTreeSet<&str>> {
    Some(route.message.as_ref()?.split(' ').collect())
}
