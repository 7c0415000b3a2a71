//! `sanlog generate`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::Cli;
use crate::files;
use crate::knowledge::Rules;
use crate::model::Report;
use crate::results::Status;

/// Print shell completions, the man page or a JSON Schema
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sanlog generate completions bash > ~/.local/share/bash-completion/completions/sanlog
  sanlog generate man > ~/.local/share/man/man1/sanlog.1")]
pub(super) struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Completions for a shell
    Completions {
        /// The shell that will load them
        shell: clap_complete::Shell,
    },
    /// The man page, with every command
    Man,
    /// The JSON Schema of `--format json`
    ResultSchema,
    /// The JSON Schema of a rule file
    RulesSchema,
}

pub(super) fn run(args: Args) -> anyhow::Result<Status> {
    files::to_stdout(|out| match args.what {
        What::Completions { shell } => {
            // Through memory, since the generator panics at a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sanlog", &mut script);
            out.write_all(&script)
        }
        What::Man => man_page(out),
        What::ResultSchema => {
            writeln!(out, "{:#}", schemars::schema_for!(Report).as_value())
        }
        What::RulesSchema => writeln!(out, "{:#}", Rules::schema().as_value()),
    })?;
    Ok(Status::Pass)
}

/// One page with a section for each command, where clap_mangen would write a page for each.
fn man_page(out: &mut dyn Write) -> io::Result<()> {
    let mut sanlog = Cli::command().disable_help_subcommand(true);
    sanlog.build();
    let page = Man::new(sanlog.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for command in sanlog.get_subcommands_mut() {
        let mut section = Roff::new();
        section.control("SH", [&*format!("SANLOG {}", command.get_name().to_uppercase())]);
        verbatim(&mut section, &command.clone().term_width(72).render_long_help().to_string());
        section.to_writer(out)?;
    }
    let mut notes = Roff::new();
    notes.control("SH", ["NOTES"]);
    verbatim(&mut notes, &sanlog.get_after_help().map(ToString::to_string).unwrap_or_default());
    notes.to_writer(out)
}

fn verbatim(page: &mut Roff, text: &str) {
    page.control("nf", []);
    for line in text.lines() {
        page.text([roman(line)]);
    }
    page.control("fi", []);
}
