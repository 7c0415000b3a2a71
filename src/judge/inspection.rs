//! Words what `sanlog doctor` finds in binaries and their environment.

use std::fmt::Display;

use super::premises::Premises;
use super::wording;
use crate::knowledge::{Rule, Rules, Sanitizer, Subject};
use crate::model::{Basis, Fact, Finding, Sighting, Tool};

/// What a rule with `when.event = "binary"` needs to become a finding.
pub(crate) struct Inspection {
    pub(crate) rule: &'static str,
    /// The program or the variable that is at fault.
    pub(crate) target: String,
    values: Vec<(&'static str, String)>,
    symbols: Vec<String>,
    facts: Vec<Fact>,
}

impl Inspection {
    pub(crate) fn new(rule: &'static str, target: impl Display) -> Self {
        let (target, (symbols, facts)) = (target.to_string(), Default::default());
        Self { rule, values: vec![("target", target.clone())], target, symbols, facts }
    }

    /// Gives `{name}` in the rule's texts a value.
    pub(crate) fn with(mut self, name: &'static str, value: impl Display) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    pub(crate) fn about(self, sanitizer: &Sanitizer) -> Self {
        self.with("sanitizer", &sanitizer.name).with("flag", &sanitizer.flag)
    }

    pub(crate) fn undefined(self, symbols: Vec<String>) -> Self {
        let all = symbols.join(" ");
        Self { symbols, ..self.with("symbols", all) }
    }

    pub(crate) fn because(mut self, basis: Basis, fact: impl Display) -> Self {
        self.facts.push(Fact::new("inspected", basis, fact.to_string()));
        self
    }

    pub(crate) fn finding(self, rules: &Rules) -> Finding {
        let rule = rules.rule(self.rule).unwrap_or(Rule::undecided());
        let kind = rule.default_kind();
        let premises = Premises::new(Subject::Binary, rule.tool.unwrap_or(Tool::Loader), &kind);
        let finding = wording::finding(&Premises { values: &self.values, ..premises }, rule, rules);
        let evidence: Vec<_> = self.facts.iter().map(|fact| fact.sentence.clone()).collect();
        Finding {
            message: evidence.first().cloned().unwrap_or_default(),
            evidence,
            facts: [self.facts, finding.facts].concat(),
            count: 1,
            symbols: self.symbols.into_iter().collect(),
            seen: vec![Sighting {
                job: None,
                input: self.target.clone(),
                line: 0,
                count: 1,
                partial: false,
            }],
            target: Some(self.target),
            ..finding
        }
    }
}
