//! `sanlog rules`.

use std::path::PathBuf;

use super::output;
use super::settings::Settings;
use crate::files;
use crate::render::Reference;
use crate::results::Status;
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
        Reference::new(rules).markdown()
    } else if args.check {
        let (count, vendors) = (rules.entries.rules.len(), rules.entries.vendors.len());
        format!("{count} rules and {vendors} vendors load; {} examples fail.\n", failures.len())
    } else {
        Reference::new(rules).listing()
    };
    files::to_stdout(|out| out.write_all(text.as_bytes()))?;
    failures.iter().for_each(output::warn);
    Ok(Status::failing_if(!failures.is_empty()))
}
