//! `sanlog suppress --check`.

use std::path::Path;

use super::{Args, Document, name_problems, tell};
use crate::cli::{Settings, Status, files, reading};
use crate::model::Report;
use crate::render::escape_controls;
use crate::suppress::{Account, Evidence, Policy, Remark, Severity, audit};

pub(super) fn run(path: &Path, args: &Args, settings: &Settings) -> anyhow::Result<Status> {
    let document = Document::open(path, args.tool, args.c_source)?;
    let report = match args.paths.is_empty() && !reading::is_piped() {
        true => Report::default(),
        false => args.reading.read("suppress", &args.paths, settings)?,
    };
    // A CI step's standard input is often an empty pipe.
    let has_logs = !args.paths.is_empty() || report.inputs.iter().any(|input| input.lines > 0);
    if has_logs || !report.is_complete() {
        name_problems(&report);
    }

    let listing = &document.listing;
    let policy = Policy::new(args.tool, &report.findings, &args.include, listing)?;
    let evidence = Evidence::new(&report.findings, &policy);
    let judged = audit(listing, &evidence, has_logs.then_some(&report.suppressions_used));
    let mut remarks: Vec<&Remark> = listing.remarks.iter().chain(&judged).collect();
    remarks.sort();
    files::to_stdout(|out| {
        remarks
            .iter()
            .try_for_each(|remark| writeln!(out, "{}", escape_controls(&document.locate(remark))))
    })?;

    let count = |severity| remarks.iter().filter(|remark| remark.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    let (name, rules) = (document.name(), listing.entries.len());
    let summary =
        format!("Checked {name}. Rules: {rules}, errors: {errors}, warnings: {warnings}.");
    if has_logs {
        let mut account = Account::forecast(&evidence, &listing.rules());
        if !report.suppressions_used.is_empty() {
            account.add(ALREADY_SUPPRESSED.to_owned());
        }
        tell(&format!("{account}{summary} Findings: {}.\n", account.totals()));
    } else {
        tell(&format!("{summary} Give logs too, to see which findings the rules hide.\n"));
    }
    Ok(match errors {
        _ if !report.is_complete() => Status::Trouble,
        0 => Status::Pass,
        _ => Status::Fail,
    })
}

const ALREADY_SUPPRESSED: &str = "warning: these logs were made with suppressions, and cannot \
                                  show what those hid. Check a log of a run without them too.";
