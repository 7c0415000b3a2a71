//! Regular expressions that cost nothing until a line needs them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_automata::util::captures::Captures;
use regex_automata::util::syntax;
use regex_automata::{PatternID, meta};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Text;

/// A regular expression over bytes, in the syntax of Rust's `regex` crate without Unicode classes.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(from = "Text")]
#[schemars(with = "String")]
pub(crate) struct Pattern {
    source: Text,
    regex: OnceLock<Result<Regex, regex::Error>>,
    /// The same without the automata that first find a match's ends, which cost more than they save
    /// on a short text.
    for_places: OnceLock<Option<meta::Regex>>,
}

/// What a pattern captured, by the names of its groups. A group `name_2` also counts as `name`,
/// so that alternatives can capture the same value.
pub(crate) type Values = BTreeMap<String, String>;

impl From<Text> for Pattern {
    fn from(source: Text) -> Self {
        Self { source, regex: OnceLock::new(), for_places: OnceLock::new() }
    }
}

impl Pattern {
    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    /// The compiled form. Loading a file checks that there is one.
    pub(super) fn regex(&self) -> Result<&Regex, &regex::Error> {
        self.regex.get_or_init(|| RegexBuilder::new(&self.source).unicode(false).build()).as_ref()
    }

    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        self.regex().is_ok_and(|regex| regex.is_match(text))
    }

    /// The first part of `text` that matches.
    pub(crate) fn find(&self, text: &str) -> Option<String> {
        let found = self.regex().ok()?.find(text.as_bytes())?;
        Some(String::from_utf8_lossy(found.as_bytes()).into_owned())
    }

    pub(crate) fn values(&self, text: &[u8]) -> Option<Values> {
        let regex = self.regex().ok()?;
        let captures = regex.captures(text)?;
        let values = regex.capture_names().flatten().filter_map(|group| {
            let value = String::from_utf8_lossy(captures.name(group)?.as_bytes());
            Some((value_name(group).to_owned(), value.into_owned()))
        });
        Some(values.collect())
    }

    /// Prepares to find where the values with these `names` lie in short texts.
    pub(crate) fn locator<const N: usize>(&self, names: [&str; N]) -> Option<Locator<'_, N>> {
        let build = || {
            meta::Builder::new()
                .configure(
                    meta::Config::new().hybrid(false).auto_prefilter(false).utf8_empty(false),
                )
                .syntax(syntax::Config::new().unicode(false).utf8(false))
                .build(&self.source)
                .ok()
        };
        let regex = self.for_places.get_or_init(build).as_ref()?;
        let groups = names.map(|name| {
            let all = regex.group_info().pattern_names(PatternID::ZERO).enumerate();
            all.filter(|(_, group)| group.map(value_name) == Some(name)).map(|it| it.0).collect()
        });
        Some(Locator { captures: regex.create_captures(), regex, groups })
    }

    /// The names that [`Self::values`] can give.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.regex().into_iter().flat_map(|regex| regex.capture_names().flatten().map(value_name))
    }
}

/// A [`Pattern`] that gives the places of some of its values.
pub(crate) struct Locator<'p, const N: usize> {
    regex: &'p meta::Regex,
    captures: Captures,
    /// The numbers of the groups that may capture each value.
    groups: [Vec<usize>; N],
}

impl<const N: usize> Locator<'_, N> {
    /// Where the values lie in `text`, if it matches.
    pub(crate) fn places(&mut self, text: &[u8]) -> Option<[Option<Range<usize>>; N]> {
        self.regex.captures(text, &mut self.captures);
        let place = |groups: &Vec<usize>| {
            groups.iter().rev().find_map(|&group| Some(self.captures.get_group(group)?.range()))
        };
        self.captures.is_match().then(|| self.groups.each_ref().map(place))
    }
}

fn value_name(group: &str) -> &str {
    group.split('_').next().unwrap_or(group)
}
