//! `sanlog explain`.

use anyhow::bail;

use super::reference::{self, Article};
use super::{Settings, Status, files, output};
use crate::knowledge::{Rules, VALUES, did_you_mean};
use crate::render::escape_controls;

const FORMAT: &str = include_str!("reference/format.txt");

/// Explain a rule, an error kind, a cause, a verdict or a vendor
#[derive(clap::Args)]
pub(super) struct Args {
    /// A name from a finding or from `sanlog rules`; `rules` for the format of a rule file
    what: String,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let text = if args.what == "rules" {
        let values = VALUES
            .iter()
            .map(|(name, meaning)| format!("  {:<13}{meaning}\n", format!("{{{name}}}")));
        [FORMAT.to_owned()].into_iter().chain(values).collect()
    } else {
        let width = output::screen().width;
        let texts: Vec<_> =
            look_up(&args.what, &settings.rules)?.iter().map(|a| a.text(width)).collect();
        texts.join("\n")
    };
    files::to_stdout(|out| out.write_all(escape_controls(&text).as_bytes()))?;
    Ok(Status::Pass)
}

/// The articles named `what`. A cause comes with the rules that give it, since they hold the fixes.
fn look_up(what: &str, rules: &Rules) -> anyhow::Result<Vec<Article>> {
    let kind = rules.kind(what).map(|kind| &*kind.name);
    let giving = |id: &str| {
        rules.rule(id).and_then(|rule| rule.cause).is_some_and(|c| c.to_string() == what)
    };
    let (found, others): (Vec<_>, Vec<_>) =
        reference::articles(rules).into_iter().partition(|article| {
            article.name.eq_ignore_ascii_case(what)
                || article.section == "Kinds" && Some(&*article.name) == kind
                || article.section == "Rules" && giving(&article.name)
        });
    if found.is_empty() {
        let hint = did_you_mean(what, others.iter().map(|article| &*article.name));
        bail!(
            "nothing is called `{what}`; {}",
            hint.as_deref().unwrap_or("`sanlog rules` lists the names")
        );
    }
    Ok(found)
}
