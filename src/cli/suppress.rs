//! `sanlog suppress`.

mod check;
mod document;
mod verify;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use self::document::Document;
use super::{Settings, Status, output, reading};
use crate::model::Report;
use crate::render::escape_controls;
use crate::suppress::{Account, Dialect, Evidence, Plan, Policy, Severity, Usage, audit};

/// Write, check or prove a suppression file that hides vendors' leaks and none of yours
///
/// The file goes to standard output or to -o FILE. What becomes of each finding goes to standard
/// error. A rule that would match a finding that must stay is withheld.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sanlog suppress build.log -o lsan.supp
  sanlog suppress -o lsan.supp --verify -- ctest --test-dir build
  sanlog suppress --check lsan.supp build.log

Exit status: 0 done; 1 --check found an error, or --verify could not hide all that should go \
without hiding more; 2 sanlog could not do its job, and wrote nothing.")]
pub(super) struct Args {
    /// Log files, folders or archives; `-` or a pipe for standard input
    #[arg(value_name = "PATH", conflicts_with = "verify")]
    paths: Vec<PathBuf>,
    /// Write to FILE. If it exists, keep all it holds and add only what is missing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The sanitizer that the file is for
    #[arg(long, value_enum, default_value = "lsan")]
    tool: Dialect,
    /// Also suppress this finding, on purpose, by its id or fingerprint (repeatable)
    #[arg(long, value_name = "ID")]
    include: Vec<String>,
    /// Write C source that defines __lsan_default_suppressions; implied by a FILE such as lsan.c
    #[arg(long)]
    c_source: bool,
    /// Audit FILE line by line, by itself and against any logs, and write nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "verify"])]
    check: Option<PathBuf>,
    /// Run COMMAND without and with the rules, and write only rules that lose no other finding
    #[arg(long, requires = "command")]
    verify: bool,
    /// The command for --verify, such as your tests
    #[arg(last = true, value_name = "COMMAND", requires = "verify")]
    command: Vec<OsString>,
    #[command(flatten)]
    reading: reading::Args,
}

pub(super) fn run(args: Args, settings: &Settings) -> anyhow::Result<Status> {
    if let Some(path) = &args.check {
        return check::run(path, &args, settings);
    }
    let path = args.output.as_deref().filter(|path| *path != Path::new("-"));
    let document = Document::to_extend(path, args.tool, args.c_source)?;
    if args.verify {
        return verify::run(&document, &args, settings);
    }
    let tee = if path.is_some() { reading::Stream::Stdout } else { reading::Stream::Stderr };
    let report = args.reading.read_beside("suppress", &args.paths, settings, tee)?;
    require_whole(&report)?;
    let policy = Policy::new(args.tool, &report.findings, &args.include, &document.listing)?;
    let evidence = Evidence::new(&report.findings, &policy);
    let plan = Plan::new(&evidence, &document.listing.rules());
    let rules = [document.listing.rules(), plan.rules()].concat();

    let mut account = Account::forecast(&evidence, &rules);
    account.explain(&plan);
    for fault in faults(&document, &evidence) {
        account.add(fault);
    }
    document.save(&plan.additions, &Usage::new(&evidence, &rules, false), &account)?;
    Ok(Status::Pass)
}

/// What `--check` would call errors in the rules that `document` already has.
fn faults(document: &Document, evidence: &Evidence<'_>) -> Vec<String> {
    let remarks = audit(&document.listing, evidence, None).into_iter();
    remarks.filter(|r| r.severity == Severity::Error).map(|r| document.locate(&r)).collect()
}

fn name_problems(report: &Report) {
    for problem in &report.problems {
        output::warn(format_args!("{}: {}", problem.input, problem.message));
    }
}

/// The part of a log that was not read may hold the very finding that a rule would hide.
fn require_whole(report: &Report) -> anyhow::Result<()> {
    name_problems(report);
    ensure!(
        report.is_complete(),
        "an input was read only in part, so no rule can be tried on all findings; nothing was written"
    );
    Ok(())
}

/// Writes whole lines to standard error. A reader that has gone away changes nothing.
fn tell(lines: &str) {
    let _ = std::io::stderr().write_all(escape_controls(lines).as_bytes());
}
