//! `sanlog explain`.

use super::output;
use super::settings::Settings;
use crate::files;
use crate::render::Reference;
use crate::results::Status;

/// Explain a rule, an error kind, a cause, a verdict or a vendor
#[derive(clap::Args)]
pub(super) struct Args {
    /// A name from a finding or from `sanlog rules`; `rules` for the format of a rule file
    what: String,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let text = Reference::new(&settings.rules).explain(&args.what, output::screen())?;
    files::to_stdout(|out| out.write_all(text.as_bytes()))?;
    Ok(Status::Pass)
}
