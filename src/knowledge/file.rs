//! The content of a rule file, built in or a user's.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    CauseNote, Clue, Conventions, Family, Kind, LinkLine, Marker, Phrase, Prefix, Rule, Vendor,
};

/// A sanlog rule file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "sanlog rules")]
pub(crate) struct File {
    /// Verdicts and their conditions.
    #[serde(rename = "rule")]
    pub(crate) rules: Vec<Rule>,
    /// Libraries.
    #[serde(rename = "vendor")]
    pub(crate) vendors: Vec<Vendor>,
    /// Line prefixes.
    #[serde(rename = "prefix")]
    pub(crate) prefixes: Vec<Prefix>,
    /// Test runners' lines.
    #[serde(rename = "marker")]
    pub(crate) markers: Vec<Marker>,
    /// Linkers' and build systems' lines.
    #[serde(rename = "link-line")]
    pub(crate) link_lines: Vec<LinkLine>,
    /// Signs of how a project is built.
    #[serde(rename = "clue")]
    pub(crate) clues: Vec<Clue>,
    /// The symbols of each sanitizer runtime.
    #[serde(rename = "family")]
    pub(crate) families: Vec<Family>,
    /// The wording inside reports.
    #[serde(rename = "phrase")]
    pub(crate) phrases: Vec<Phrase>,
    /// Kinds of error.
    #[serde(rename = "kind")]
    pub(crate) kinds: Vec<Kind>,
    /// What each cause means.
    #[serde(rename = "cause")]
    pub(crate) causes: Vec<CauseNote>,
    /// General signs in names and paths.
    pub(crate) conventions: Conventions,
}

impl File {
    /// Whether a rule file has this top-level key.
    #[cfg(feature = "cli")]
    pub(crate) fn has_key(key: &str) -> bool {
        let lists = "rule vendor prefix marker link-line clue family phrase kind cause conventions";
        lists.split(' ').any(|list| list == key)
    }

    /// Takes in the entries of `more`, which are then tried before those already here.
    pub(super) fn add(&mut self, mut more: Self) {
        for rule in std::mem::take(&mut more.rules) {
            match self.rules.iter_mut().find(|known| known.id == rule.id) {
                Some(known) => *known = rule,
                None => more.rules.push(rule),
            }
        }
        for vendor in std::mem::take(&mut more.vendors) {
            match self.vendors.iter_mut().find(|known| known.id == vendor.id) {
                Some(known) => known.extend(vendor),
                None => more.vendors.push(vendor),
            }
        }
        macro_rules! prepend {
            ($($field:ident)*) => {{
                let Self { $($field,)* conventions } = more;
                $(self.$field.splice(..0, $field);)*
                self.conventions.extend(conventions);
            }};
        }
        prepend!(rules vendors prefixes markers link_lines clues families phrases kinds causes);
    }
}
