//! `sanlog symbolize`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::{Settings, Status, files, output, reading};
use crate::evidence::binary::Symbolizer;
use crate::evidence::binary::rewrite::{CopyError, Rewriter};
use crate::input;
use crate::model::Problem;

/// How gzip, zstd, xz, zip and UTF-16 begin. Any other log is copied as it is, XML and JSON too.
const PACKED: [&[u8]; 6] =
    [b"\x1f\x8b", b"\x28\xb5", b"\xfd7", b"PK\x03", b"\xff\xfe", b"\xfe\xff"];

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
    let (name, mut log) = open(args.path.as_deref())?;
    let symbolizer = Symbolizer::on_request(folders);
    let mut problems = Vec::new();
    files::to_stdout(|out| copy(&name, &mut log, &symbolizer, out, &mut problems))
        .context("cannot write to standard output")?;

    problems.extend(symbolizer.problems());
    for problem in &problems {
        output::warn(format_args!("{}: {}", problem.input, problem.message));
    }
    Ok(if problems.iter().any(|problem| problem.incomplete) {
        Status::Trouble
    } else {
        Status::Pass
    })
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

/// Fails only when `out` does. What cannot be read is added to `problems`.
fn copy(
    name: &str,
    log: &mut dyn Read,
    symbolizer: &Symbolizer,
    out: &mut dyn Write,
    problems: &mut Vec<Problem>,
) -> io::Result<()> {
    let mut rewriter = Rewriter::new(symbolizer);
    let mut written = Ok(());
    let mut visit = |name: &str, text: &mut dyn Read| {
        if written.is_ok() {
            match rewriter.copy(text, out) {
                Ok(()) => {}
                Err(CopyError::Read(error)) => problems.push(Problem::error(name, error)),
                Err(CopyError::Write(error)) => written = Err(error),
            }
        }
    };
    let mut log = BufReader::new(log);
    if log.fill_buf().is_ok_and(|start| PACKED.iter().any(|mark| start.starts_with(mark))) {
        let unread = input::unpack(name, &mut log, &mut |name, content| {
            visit(name, &mut input::text_of(content.into_log()?));
            Ok(())
        });
        problems.extend(unread);
    } else {
        visit(name, &mut log);
    }
    written
}
