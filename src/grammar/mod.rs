//! Loads and checks the knowledge in `grammars/` and in users' rule files.

/// The built-in knowledge and whatever a project adds to it.
#[derive(Debug)]
pub struct Rules {}

/// A mistake in a rule file.
#[derive(Debug, thiserror::Error)]
#[error("")]
#[non_exhaustive]
pub struct RulesError {}

impl Rules {
    /// The built-in rules.
    pub fn builtin() -> Self {
        Self {}
    }

    /// Adds a rule file's content.
    pub fn add(&mut self, _name: &str, _text: &str) -> Result<(), RulesError> {
        todo!()
    }

    /// The JSON Schema of a rule file.
    pub(crate) fn schema() -> schemars::Schema {
        todo!()
    }

    /// The rule's general description, with no values filled in.
    pub(crate) fn help(&self, _rule: &str) -> Option<String> {
        None
    }

    /// What an error kind means, in one sentence.
    pub(crate) fn meaning(&self, _kind: &str) -> Option<&str> {
        None
    }

    /// The finding that the rule `id` (one with `when.event = "binary"`) gives for `target`.
    /// `values` fill the `{names}` in its texts.
    pub(crate) fn finding(
        &self,
        _id: &str,
        _target: &str,
        _values: &[(&str, String)],
        _evidence: Vec<String>,
    ) -> crate::Finding {
        todo!()
    }
}
