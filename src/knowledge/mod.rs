//! Loads and checks the knowledge in `grammars/` and in users' rule files.

mod check;
mod compilers;
mod file;
mod glob;
mod lines;
mod mentions;
mod pattern;
mod rule;
pub(crate) mod table;
pub(crate) mod template;
mod test_results;
mod vendor;

pub use check::RulesError;
pub(crate) use check::{Source, VALUES, did_you_mean};
pub(crate) use compilers::COMPILERS;
pub(crate) use file::File;
pub(crate) use glob::{Globs, Tails, is_match, literal_start};
pub(crate) use lines::{
    CauseNote, Clue, Conventions, Dialect, Family, Kind, LinkLine, LinkLineKind, Marker, Meaning,
    Output, Phrase, Prefix,
};
pub(crate) use mentions::is_mention;
pub(crate) use pattern::{Pattern, Values};
pub(crate) use rule::{LineTrigger, Rule, Sign, Signs, Subject, When};
pub(crate) use test_results::TEST_RESULTS;
pub(crate) use vendor::{Role, Vendor};

/// The built-in knowledge of tools, vendors and verdicts, and whatever a project adds to it.
#[derive(Debug)]
pub struct Rules {
    pub(crate) entries: File,
}

impl Rules {
    /// The built-in rules.
    pub fn builtin() -> Self {
        let json = include_str!(concat!(env!("OUT_DIR"), "/grammars.json"));
        Self { entries: serde_json::from_str(json).expect("the tests load the same grammars") }
    }

    /// Adds the content of a rule file. Its entries are tried before those already here.
    ///
    /// # Errors
    ///
    /// The first mistake in `text`, under the file's `name`. Nothing is added then.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), RulesError> {
        let source = Source { name, text };
        self.add_table(source, source.table()?)
    }

    pub(crate) fn add_table<'a>(
        &mut self,
        source: Source<'a>,
        table: toml::Spanned<toml::de::DeTable<'a>>,
    ) -> Result<(), RulesError> {
        let more = source.entries(table, &self.entries)?;
        self.entries.add(more);
        Ok(())
    }

    pub(crate) fn rule(&self, id: &str) -> Option<&Rule> {
        self.entries.rules.iter().find(|rule| rule.id == id)
    }

    pub(crate) fn kind(&self, name: &str) -> Option<&Kind> {
        let kinds = || self.entries.kinds.iter();
        kinds().find(|kind| kind.name == name).or_else(|| kinds().find(|k| k.aliases.matches(name)))
    }

    /// Whether `rule` asks for clues, which are costly to find.
    pub(crate) fn uses_clues(&self, rule: &Rule) -> bool {
        let texts = [&rule.reason, &rule.fix].into_iter().chain(&rule.title);
        let is_clue = |name: &str| self.entries.clues.iter().any(|clue| clue.name == name);
        !rule.fix_for.is_empty()
            || rule
                .line
                .as_ref()
                .is_some_and(|line| !line.clues.is_empty() || !line.unless.is_empty())
            || texts.flat_map(|text| template::holes(text)).any(is_clue)
    }

    /// The runtime that defines `symbol`, which is spelt as in C.
    pub(crate) fn family(&self, symbol: &str) -> Option<&Family> {
        self.entries.families.iter().find(|family| family.symbols.matches(symbol))
    }
}

#[cfg(feature = "cli")]
impl Rules {
    /// The JSON Schema of a rule file.
    pub(crate) fn schema() -> schemars::Schema {
        schemars::schema_for!(File)
    }

    /// The rule's general description, with no values filled in.
    pub(crate) fn help(&self, rule: &str) -> Option<String> {
        let rule = self.rule(rule)?;
        Some(format!("{}\n\n{}", template::general(&rule.reason), template::general(&rule.fix)))
    }
}
