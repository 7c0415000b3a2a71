//! A library as its callers see it: what it exports, and what its headers declare of that.

use std::cmp::Reverse;
use std::sync::Arc;

use super::code::Code;
use super::stack::StackFacts;
use crate::evidence::Binary;
use crate::knowledge::{Conventions, Globs};
use crate::model::Symbol;
use crate::names::{base_name, words};
use crate::syntax::{Base, Declarations, Prototype, Type};

pub(super) struct Interface<'r> {
    conventions: &'r Conventions,
    binary: Arc<Binary>,
    declarations: Option<Arc<Declarations>>,
}

impl<'r> Interface<'r> {
    /// That of the library in which `function` lies, as the project's files on `caller` include it.
    pub(super) fn of(
        function: &Symbol,
        caller: &StackFacts<'_>,
        code: &Code<'r, '_>,
    ) -> Option<Self> {
        let binary = code.evidence.binary(function)?;
        let name = base_name(function.function.as_deref().unwrap_or_default());
        let sources = caller.frames.iter().filter_map(|frame| frame.statement.as_ref()).take(3);
        let all =
            Vec::from_iter(sources.filter_map(|it| code.evidence.declarations(&it.path, &binary)));
        let declarations =
            all.iter().find(|it| !it.prototypes(&name).is_empty()).or(all.first()).cloned();
        Some(Self { conventions: &code.rules.entries.conventions, binary, declarations })
    }

    pub(super) fn exports(&self) -> impl Iterator<Item = &str> {
        self.binary.surface().exports.keys().map(String::as_str)
    }

    /// Each that the qualified `name` may have. There is none for a function that no header declares.
    pub(super) fn prototypes(&self, name: &str) -> Vec<Prototype> {
        let name = name.rsplit("::").next().unwrap_or(name);
        self.declarations.as_ref().map(|it| it.prototypes(name)).unwrap_or_default()
    }

    /// The types that `name` gives, in the order of its declaration.
    pub(super) fn gifts(&self, name: &str) -> Vec<Type> {
        self.prototypes(name).iter().flat_map(Prototype::gives).collect()
    }

    /// The exported functions that take such a value and can free memory, the likeliest to be its
    /// release first. `maker` gave the value.
    pub(super) fn takers(&self, gift: &Type, maker: &str) -> Vec<&str> {
        let takes = |parameter: &Type| {
            (parameter.base, &parameter.name) == (gift.base, &gift.name)
                && (gift.stars..=gift.stars + 1).contains(&parameter.stars)
                && !(gift.is_integer() && gift.name.is_empty() && parameter.stars > 0)
        };
        // A plain `int` among many parameters is seldom a handle.
        let most = if gift.name.is_empty() { 2 } else { 3 };
        let fits = |it: &Prototype| {
            !it.result.may_point() && it.parameters.len() <= most && it.parameters.iter().any(takes)
        };
        let takers =
            self.exports().filter(|&name| name != maker && self.prototypes(name).iter().any(fits));
        let mut takers = self.binary.freeing(takers.collect(), self.conventions);
        let arity = |name: &str| self.prototypes(name).first().map(|it| it.parameters.len());
        takers.sort_by_key(|name| {
            (!self.is_release(name), arity(name), Reverse(shared_words(name, maker)), name.len())
        });
        takers
    }

    /// The exported function that releases what `maker` gives, by the types or else by the names.
    pub(super) fn release(&self, maker: &str) -> Option<&str> {
        let gifts = self.gifts(maker);
        let by_type = |gift: &Type| {
            let is_text = gift.base == Base::Character && gift.stars == 1;
            let takers =
                if is_text { self.text_takers(gift, maker) } else { self.takers(gift, maker) };
            let is_sure = |it: &&str| self.is_release(it) || takers.len() == 1;
            takers.first().copied().filter(is_sure)
        };
        let mut pointers = gifts.iter().filter(|it| it.may_point());
        pointers
            .clone()
            .find_map(by_type)
            .or_else(|| self.partner(maker).filter(|_| pointers.all(|it| it.base == Base::Unknown)))
    }

    /// Text goes back through a function that takes nothing else.
    fn text_takers(&self, text: &Type, maker: &str) -> Vec<&str> {
        let untyped = Type { base: Base::Void, ..text.clone() };
        let is_plain = |it: &Prototype| matches!(&it.parameters[..], [only] if !only.is_const && only.stars == 1);
        let takers = [text, &untyped].into_iter().flat_map(|it| self.takers(it, maker));
        takers.filter(|name| self.prototypes(name).iter().all(is_plain)).collect()
    }

    /// The export whose name is that of `maker` with a word for releasing in place of its verb.
    pub(super) fn partner(&self, maker: &str) -> Option<&str> {
        let Conventions { creates, initialises, releases, .. } = self.conventions;
        let without = |name: &str, verbs: &[&Globs]| {
            let mut words = words(name);
            words.retain(|word| !verbs.iter().any(|it| it.matches(word)));
            words
        };
        let noun = without(maker, &[creates, initialises]);
        let is_partner = |name: &&str| self.is_release(name) && without(name, &[releases]) == noun;
        self.exports().filter(|&name| name != maker).find(is_partner)
    }

    pub(super) fn is_release(&self, name: &str) -> bool {
        name.contains('~') || words(name).iter().any(|word| self.conventions.releases.matches(word))
    }

    /// Whether `release` repeats more of the name `maker` than the library's prefix.
    pub(super) fn is_spelt_from(&self, release: &str, maker: &str) -> bool {
        self.declarations.is_some() && shared_words(release, maker) > 1
    }

    /// Whether it has the function that an entry advises, which may also be a macro or the C library's.
    pub(super) fn offers(&self, name: &str) -> bool {
        self.exports().any(|it| it.starts_with(name)) || !self.prototypes(name).is_empty()
    }
}

fn shared_words(one: &str, other: &str) -> usize {
    let other = words(other);
    words(one).iter().filter(|word| other.contains(word)).count()
}
