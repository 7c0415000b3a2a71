//! Finds the lines of `grammars/clues.toml` in a log, and remembers what they showed.

use std::collections::VecDeque;

use memchr::memmem;

use crate::knowledge::{Clue, Values};
use crate::names::file_name;
use crate::scan::line::line_at;

/// The most clues about single files that are remembered.
const MAX_OUTPUT_CLUES: usize = 64;

/// What the text that was read so far shows of the build.
#[derive(Default)]
pub(super) struct Clues {
    general: Values,
    /// The newest last.
    of_outputs: VecDeque<OutputClue>,
}

/// A clue that holds only for the link that makes `output`, such as the name of its CMake target.
struct OutputClue {
    output: String,
    name: String,
    value: String,
}

impl Clues {
    /// Takes in the last line of `texts` that shows `clue`, or that ends it.
    pub(super) fn read(&mut self, clue: &Clue, texts: &[&[u8]]) {
        let last = texts.iter().rev().find_map(|text| last_match(clue, text));
        let Some(mut values) = last else { return };
        let (name, value) = (clue.name.clone(), values.remove("value").unwrap_or_default());
        if values.contains_key("ended") {
            self.general.remove(&name);
        } else if let Some(output) = values.remove("output") {
            if self.of_outputs.len() == MAX_OUTPUT_CLUES {
                self.of_outputs.pop_front();
            }
            self.of_outputs.push_back(OutputClue { output, name, value });
        } else {
            self.general.insert(name, value);
        }
    }

    /// The clues that are not about one file.
    pub(super) fn general(&self) -> &Values {
        &self.general
    }

    /// The names and values of the clues about the file `output`, oldest first.
    pub(super) fn about(&self, output: &str) -> impl Iterator<Item = (String, String)> {
        let name = file_name(output);
        let clues = self.of_outputs.iter().filter(move |clue| file_name(&clue.output) == name);
        clues.map(|clue| (clue.name.clone(), clue.value.clone()))
    }
}

/// The value of `clue` on the last line of `text` that shows it, unless a later line ends it.
pub(in crate::scan) fn find_clue(clue: &Clue, text: &[u8]) -> Option<String> {
    let mut values = last_match(clue, text).filter(|values| !values.contains_key("ended"))?;
    Some(values.remove("value").unwrap_or_default())
}

/// What the pattern of `clue` captures on the last line of `text` that it matches.
fn last_match(clue: &Clue, mut text: &[u8]) -> Option<Values> {
    let mut last = None;
    for literal in clue.literals.iter().map(String::as_bytes) {
        // Searching forwards is much faster, and most literals are absent.
        if memmem::find(text, literal).is_none() {
            continue;
        }
        let Some(pattern) = &clue.pattern else { return Some(Values::new()) };
        let mut end = text.len();
        while let Some(at) = memmem::rfind(&text[..end], literal) {
            let line = line_at(text, at);
            if let Some(values) = pattern.values(&text[line.clone()]) {
                // Another literal matters only on a later line.
                (last, text) = (Some(values), &text[line.end..]);
                break;
            }
            end = line.start;
        }
    }
    last
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clue(literals: &[&str], pattern: &str) -> Clue {
        let clue = serde_json::json!({ "name": "it", "literals": literals, "pattern": pattern });
        serde_json::from_value(clue).unwrap()
    }

    #[test]
    fn the_last_line_decides_whichever_literal_it_has() {
        let clue = clue(&["open", "shut"], r"open (?<value>\w+)|(?<ended>shut)");
        let mut clues = Clues::default();
        for (text, value) in [
            ("shut\nopen a\nopen b\nopened", Some("b")),
            ("nothing", Some("b")),
            ("open c\nshut", None),
        ] {
            clues.read(&clue, &[text.as_bytes()]);
            assert_eq!(clues.general().get("it").map(String::as_str), value, "{text}");
        }
    }

    #[test]
    fn a_clue_about_one_output_holds_for_no_other() {
        let clue = clue(&[" makes "], r"(?<value>\w+) makes (?<output>\S+)");
        let mut clues = Clues::default();
        clues.read(&clue, &[b"oar makes lib/liboar.so"]);
        clues.read(&clue, &[b"old makes boat", b"skiff makes boat"]);
        assert!(clues.general().is_empty());
        assert_eq!(Vec::from_iter(clues.about("boat")), [("it".into(), "skiff".into())]);
        assert_eq!(Vec::from_iter(clues.about("liboar.so")), [("it".into(), "oar".into())]);
    }
}
