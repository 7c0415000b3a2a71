//! `sanlog symbolize`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::settings::Settings;
use super::{output, reading};
use crate::evidence::Environment;
use crate::files;
use crate::results::Status;
use crate::triage::Triage;

/// Print a log with its bare frames resolved to function, file and line
#[derive(clap::Args)]
pub(super) struct Args {
    /// The log; `-` or a pipe for standard input
    path: Option<PathBuf>,
    /// A folder that holds the log's binaries or their debug files; can be repeated
    #[arg(long, value_name = "DIR")]
    binaries: Vec<PathBuf>,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let folders = if args.binaries.is_empty() { settings.binaries.clone() } else { args.binaries };
    for folder in &folders {
        ensure!(folder.exists(), "--binaries {}: no such folder", folder.display());
    }
    let (name, log) = open(args.path.as_deref())?;
    let triage = Triage::new(&settings.rules).environment(Environment::of_process());
    let triage = folders.into_iter().fold(triage, Triage::binaries);
    let mut problems = Vec::new();
    files::to_stdout(|out| triage.symbolize(&name, log, out).map(|found| problems = found))
        .context("cannot write to standard output")?;
    Ok(output::conclude(&problems))
}

/// The log and its name.
fn open(path: Option<&Path>) -> anyhow::Result<(String, Box<dyn Read>)> {
    if path.is_none() {
        // It prints the help if nothing is piped in either.
        reading::find("symbolize", &[])?;
    }
    let Some(path) = path.filter(|&path| path != Path::new("-")) else {
        return Ok(("standard input".to_owned(), Box::new(io::stdin().lock())));
    };
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok((path.display().to_string(), Box::new(file)))
}
