//! The whole reference as one page.

use std::fmt::Write;

use super::article::articles;
use crate::knowledge::{Rules, VALUES};

/// The rule reference, as `docs/rule-reference.md` holds it.
pub(super) fn page(rules: &Rules) -> String {
    let mut page =
        "# Rule reference\n\n`sanlog rules --markdown` writes this page from `grammars/`. \
        `sanlog explain NAME` prints any entry, a vendor with all its functions. \
        [rules.md](rules.md) tells how to add your own.\n"
            .to_owned();
    let escape = |text: &str| text.replace('<', "&lt;");
    for section in articles(rules).chunk_by(|a, b| a.section == b.section) {
        let _ = write!(page, "\n## {}\n", section[0].section);
        if section[0].section != "Rules" {
            page += "\n| name | meaning |\n| --- | --- |\n";
        }
        for article in section {
            if article.section != "Rules" {
                let shown = article
                    .parts
                    .iter()
                    .filter(|(label, _)| ["", "Fix", "Modules"].contains(label));
                let meaning =
                    shown.map(
                        |(label, text)| {
                            if *label == "Modules" { format!("({text})") } else { escape(text) }
                        },
                    );
                let _ = writeln!(
                    page,
                    "| `{}` | {} |",
                    article.name,
                    meaning.collect::<Vec<_>>().join(" ")
                );
                continue;
            }
            let _ = write!(page, "\n### {}\n\n", article.name);
            for (label, part) in &article.parts {
                let lines = part.lines().map(|line| match line.strip_prefix(' ') {
                    Some(command) => format!("`{}`", command.trim()),
                    None if *label == "When" => line.to_owned(),
                    None => escape(line),
                });
                let _ = writeln!(page, "- {label}: {}", lines.collect::<Vec<_>>().join(" "));
            }
        }
    }
    page += "\n## Values\n\n| name | meaning |\n| --- | --- |\n";
    page.extend(VALUES.iter().map(|(name, meaning)| format!("| `{{{name}}}` | {meaning} |\n")));
    page
}
