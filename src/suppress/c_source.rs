//! A suppression file as C source, which compiles the rules into a program.
//!
//! Each line of the file, comments too, is one string literal, so no text of a log is ever code.

use std::fmt::Write;

use super::dialect::Dialect;

/// The line that ends the literals.
const END: &str = "        \"\";\n";

/// Why rules cannot be read from or written to C source.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("UndefinedBehaviorSanitizer reads rules only from a file, not from C source")]
    NoHook,
    #[error("it is not the C source that sanlog writes for {0}")]
    Foreign(String),
}

/// The function through which the runtime asks a program for its rules.
pub(crate) fn hook(dialect: Dialect) -> Result<String, Error> {
    if dialect == Dialect::Ubsan {
        return Err(Error::NoHook);
    }
    Ok(format!("__{}_default_suppressions", dialect.tool()))
}

/// Source with no rules.
pub(crate) fn empty(hook: &str) -> String {
    format!(
        r#"/* Written by sanlog. Compile this file into the executable itself, not into a static
   library. The runtime adds its rules to those of any suppression file. */

#ifdef __cplusplus
extern "C"
#endif
__attribute__((used, visibility("default"), no_sanitize("address", "thread")))
const char *{hook}(void);

const char *{hook}(void) {{
    return
{END}}}
"#
    )
}

/// The rules in `source`, each on the line where it stands there.
pub(crate) fn decode(source: &str, hook: &str) -> Result<Vec<u8>, Error> {
    let foreign = || Error::Foreign(hook.to_owned());
    let (head, _) = source.split_once(END).filter(|_| source.contains(hook)).ok_or_else(foreign)?;
    let mut text = Vec::new();
    for line in head.lines().map(str::trim) {
        if let Some(literal) = line.strip_prefix('"') {
            text.extend(literal.strip_suffix("\\n\"").and_then(unescape).ok_or_else(foreign)?);
        }
        text.push(b'\n');
    }
    Ok(text)
}

/// `source`, which [`decode`] accepts, with `lines` after its own.
pub(crate) fn extend(source: &str, lines: &str) -> String {
    let literals: String =
        lines.lines().map(|l| format!("        \"{}\\n\"\n", escape(l))).collect();
    source.replacen(END, &(literals + END), 1)
}

fn escape(line: &str) -> String {
    let mut literal = String::new();
    for byte in line.bytes() {
        match byte {
            // Two question marks may start a trigraph.
            b'"' | b'\\' | b'?' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            _ => drop(write!(literal, "\\{byte:03o}")),
        }
    }
    literal
}

fn unescape(literal: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut rest = literal;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) = match escaped.bytes().next()? {
            byte @ (b'"' | b'\\' | b'?') => (byte, 1),
            _ => (u8::from_str_radix(escaped.get(..3)?, 8).ok()?, 3),
        };
        bytes.push(byte);
        rest = &escaped[length..];
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_come_back_on_their_own_lines() {
        let lines = "# */ \"é\" ??/\nleak:a\\b\n";
        let source = extend(&extend(&empty("hook"), lines), "leak:c\n");
        let text = String::from_utf8(decode(&source, "hook").unwrap()).unwrap();
        assert_eq!(text.trim_start(), format!("{lines}leak:c\n"));
        let line_of = |text: &str| text.lines().position(|line| line.contains("leak:c"));
        assert_eq!(line_of(&text), line_of(&source));
    }

    #[test]
    fn other_source_is_refused() {
        assert!(decode("int main(void) {}\n", "hook").is_err());
        assert!(decode(&empty("other"), "hook").is_err());
    }
}
