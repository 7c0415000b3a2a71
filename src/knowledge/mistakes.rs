//! The words of each diagnosis, from `grammars/tables/mistakes.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::pattern::{Pattern, Values};
use super::table::table;

pub(crate) static MISTAKES: LazyLock<Mistakes> = table!("mistakes");

/// The table explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mistakes {
    mistake: BTreeMap<String, Wording>,
    undefined: Vec<Undefined>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wording {
    pub(crate) summary: String,
    pub(crate) fix: Option<String>,
}

/// A mistake that UBSan's message tells.
#[derive(Deserialize)]
struct Undefined {
    id: String,
    kinds: Vec<String>,
    message: Pattern,
    operator: Option<String>,
    #[serde(flatten)]
    wording: Wording,
}

impl Mistakes {
    /// # Panics
    ///
    /// If the table lacks `id`.
    pub(crate) fn named(&self, id: &str) -> &Wording {
        &self.mistake[id]
    }

    /// The id and the words for a message of UBSan's, and the values in it.
    pub(crate) fn of_message(&self, kind: &str, message: &str) -> Option<(&str, &Wording, Values)> {
        let mut fitting = self.undefined.iter().filter(|it| it.kinds.iter().any(|it| it == kind));
        fitting.find_map(|it| {
            let mut values = it.message.values(message.as_bytes())?;
            values.extend(it.operator.clone().map(|operator| ("operator".to_owned(), operator)));
            Some((&*it.id, &it.wording, values))
        })
    }
}
