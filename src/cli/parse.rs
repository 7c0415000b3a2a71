//! `sanlog parse`.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;

use super::output;
use super::reading::{self, Sources};
use super::settings::Settings;
use crate::files;
use crate::input::{Found, Piece, log_fn};
use crate::model::Problem;
use crate::model::event::Event;
use crate::results::Status;
use crate::run::Stream;
use crate::triage::Triage;

/// Print what a log says as events, one JSON object a line
#[derive(clap::Args)]
pub(super) struct Args {
    /// Log files, folders or archives; `-` or a pipe for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: reading::Args,
}

#[derive(Serialize)]
struct Line<'a> {
    input: &'a str,
    #[serde(flatten)]
    event: Event,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    let triage = args.reading.triage(settings)?;
    let found = reading::find("parse", &args.paths)?;
    let sources = args.reading.sources(settings, Stream::Stderr)?;
    let mut problems = found.problems.clone();
    files::to_stdout(|out| print(&triage, &found, &sources, out, &mut problems))
        .context("cannot write to standard output")?;
    problems.extend(sources.finish());
    Ok(output::conclude(&problems))
}

/// Prints the events of all files, and stops as soon as they cannot be written.
fn print(
    triage: &Triage<'_>,
    found: &Found,
    sources: &Sources,
    out: &mut dyn Write,
    problems: &mut Vec<Problem>,
) -> io::Result<()> {
    let printer = RefCell::new(Printer { out, result: Ok(()) });
    let mut logs = Vec::new();
    for file in &found.files {
        let Some(source) = sources.open(file) else { break };
        let mut cut = Vec::new();
        let unread = file.unpack(source, &mut |input, text| {
            let text = text.into_log()?;
            // Flushing before each read shows every event before the wait for the next.
            let mut text = log_fn(|into| match printer.borrow_mut().try_to(|out| out.flush()) {
                true => text.next_piece(into),
                false => Ok(Piece::End),
            });
            cut.extend(triage.parse_text(input, &mut text, &mut |event| {
                printer.borrow_mut().try_to(|out| {
                    serde_json::to_writer(&mut *out, &Line { input, event })?;
                    out.write_all(b"\n")
                });
            }));
            logs.push(input.to_owned());
            Ok(())
        });
        std::mem::replace(&mut printer.borrow_mut().result, Ok(()))?;
        problems.extend(cut.into_iter().chain(unread));
    }
    problems.extend(found.without_logs(logs.iter().map(String::as_str)));
    Ok(())
}

/// A writer that keeps its first error, for callbacks that cannot return one.
struct Printer<'a> {
    out: &'a mut dyn Write,
    result: io::Result<()>,
}

impl Printer<'_> {
    /// False once anything has failed.
    fn try_to(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> bool {
        if self.result.is_ok() {
            self.result = write(self.out);
        }
        self.result.is_ok()
    }
}
