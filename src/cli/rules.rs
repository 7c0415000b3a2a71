//! `sanlog rules`.

use std::fmt::Write;
use std::path::PathBuf;

use super::{Settings, Status, files, output, reference};
use crate::knowledge::Rules;
use crate::render::escape_controls;
use crate::triage::Triage;

/// List the rules, causes, kinds and vendors, and check your own rule files
#[derive(clap::Args)]
pub(super) struct Args {
    /// Rule files to add, as `--rules` does
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// List nothing; only check the files and run their examples
    #[arg(long, conflicts_with = "markdown")]
    check: bool,
    /// Print the whole reference, as Markdown
    #[arg(long)]
    markdown: bool,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let rules = &settings.rules;
    let failures = Triage::new(rules).failing_examples();
    let text = if args.markdown {
        reference::markdown(rules)
    } else if args.check {
        let (count, vendors) = (rules.entries.rules.len(), rules.entries.vendors.len());
        format!("{count} rules and {vendors} vendors load; {} examples fail.\n", failures.len())
    } else {
        listing(rules)
    };
    files::to_stdout(|out| out.write_all(escape_controls(&text).as_bytes()))?;
    failures.iter().for_each(output::warn);
    Ok(if failures.is_empty() { Status::Pass } else { Status::Fail })
}

fn listing(rules: &Rules) -> String {
    let mut text = String::new();
    for section in reference::articles(rules).chunk_by(|a, b| a.section == b.section) {
        let width = section.iter().map(|article| article.name.len()).max().unwrap_or(0).min(32);
        let _ = writeln!(text, "{} ({})", section[0].section, section.len());
        for article in section {
            let _ = writeln!(text, "  {:width$}  {}", article.name, article.summary);
        }
        text.push('\n');
    }
    text + "`sanlog explain NAME` tells more of each.\n"
}
