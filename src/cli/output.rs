//! The flags and the work shared by every command that prints findings.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, bail};
use clap::ValueEnum;
use strum::VariantArray;

use super::reading::Stream;
use super::{Settings, Status, files};
use crate::knowledge::Rules;
use crate::model::{Report, Verdict};
use crate::render::{Format, Gate, Screen, View, escape_controls};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Output")]
pub(super) struct Args {
    /// The format of standard output [default: text]
    #[arg(long)]
    format: Option<Format>,
    /// Also write FILE in FORMAT; can be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = parse_report)]
    reports: Vec<(Format, PathBuf)>,
    /// The verdicts that give exit status 1 [default: all but vendor-leak]
    #[arg(long, value_name = "VERDICT,...|none", value_parser = parse_verdicts)]
    fail_on: Vec<Vec<Verdict>>,
    /// A result saved with `--format json`; only findings that it lacks can fail
    #[arg(long, value_name = "RESULT.json")]
    baseline: Option<PathBuf>,
}

/// Where findings go and what fails the gate, checked before any long work starts.
pub(super) struct Output {
    format: Format,
    reports: Vec<(Format, PathBuf)>,
    gate: Gate,
    baseline: Option<Report>,
}

impl Args {
    pub(super) fn prepare(&self, settings: &Settings) -> anyhow::Result<Output> {
        let format = self.format.or(settings.format).unwrap_or(Format::Text);
        let fail_on = (!self.fail_on.is_empty()).then(|| self.fail_on.concat());
        let gate = fail_on.or_else(|| settings.fail_on.clone()).map_or_else(Gate::default, Gate);
        let baseline = self.baseline.as_ref().or(settings.baseline.as_ref());
        let baseline = baseline.map(|path| read_baseline(path)).transpose()?;
        Ok(Output { format, reports: self.reports(settings)?, gate, baseline })
    }

    fn reports(&self, settings: &Settings) -> anyhow::Result<Vec<(Format, PathBuf)>> {
        let reports = if self.reports.is_empty() { &settings.reports } else { &self.reports };
        for (index, (format, path)) in reports.iter().enumerate() {
            files::check_writable(path)?;
            let clashes = |(other, taken): &(Format, PathBuf)| other != format && taken == path;
            if reports[..index].iter().any(clashes) && !path.starts_with("/dev") {
                bail!("two reports would be written to {}", path.display());
            }
        }
        Ok(reports.clone())
    }
}

impl Output {
    /// Where a log can be shown without spoiling the findings' format.
    pub(super) fn log_stream(&self) -> Stream {
        if self.format == Format::Text { Stream::Stdout } else { Stream::Stderr }
    }

    /// Applies the baseline, writes every format, names the problems on standard error, and
    /// gives the exit status.
    pub(super) fn finish(&self, report: Report, rules: &Rules) -> anyhow::Result<Status> {
        self.finish_run(report, rules, &[])
    }

    /// As [`Self::finish`], for the report of `command`, which advice can then name.
    pub(super) fn finish_run(
        &self,
        mut report: Report,
        rules: &Rules,
        command: &[OsString],
    ) -> anyhow::Result<Status> {
        if let Some(baseline) = &self.baseline {
            report.compare(baseline);
        }
        let view = View { report: &report, rules, gate: &self.gate, command };

        // Files come first, since standard output may wait on a pager. One that cannot be
        // written does not cost the others.
        let mut errors = Vec::new();
        for (format, path) in &self.reports {
            errors.extend(files::replace(path, |out| format.write(view, Screen::FILE, out)).err());
        }
        let shown = files::to_stdout(|out| self.format.write(view, screen(), out));
        errors.extend(shown.context("cannot write to standard output").err());

        for problem in &report.problems {
            warn(format_args!("{}: {}", problem.input, problem.message));
        }
        for error in &errors {
            warn(format_args!("{error:#}"));
        }
        Ok(if !errors.is_empty() || !report.is_complete() {
            Status::Trouble
        } else if report.findings.iter().any(|finding| self.gate.fails(finding)) {
            Status::Fail
        } else {
            Status::Pass
        })
    }
}

/// Prints `sanlog: MESSAGE` on standard error, with control characters made harmless.
pub(super) fn warn(message: impl Display) {
    let line = format!("sanlog: {message}\n");
    // With standard error gone, there is nowhere left to complain.
    let _ = io::stderr().write_all(escape_controls(&line).as_bytes());
}

/// How wide standard output is, and whether it takes colour.
pub(super) fn screen() -> Screen {
    let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let terminal = || terminal_size::terminal_size_of(io::stdout()).map(|(w, _)| w.0.into());
    Screen {
        width: columns.filter(|&width| width > 0).or_else(terminal).unwrap_or(Screen::FILE.width),
        colour: AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi,
    }
}

fn read_baseline(path: &Path) -> anyhow::Result<Report> {
    let read = || anyhow::Ok(Report::from_json(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read the baseline {}", path.display()))
}

pub(super) fn parse_format(name: &str) -> anyhow::Result<Format> {
    Format::from_str(name, false).ok().with_context(|| {
        format!("`{name}` is not a format; choose from {}", choices(Format::value_variants()))
    })
}

pub(super) fn parse_report(text: &str) -> anyhow::Result<(Format, PathBuf)> {
    match text.split_once('=') {
        None | Some((_, "")) => bail!("write it as FORMAT=FILE, such as sarif=sanlog.sarif"),
        Some((name, "-")) => bail!("for standard output, use --format {name}"),
        Some((name, file)) => Ok((parse_format(name)?, file.into())),
    }
}

pub(super) fn parse_verdicts(text: &str) -> anyhow::Result<Vec<Verdict>> {
    let parse = |name: &str| {
        name.trim().parse().ok().with_context(|| {
            let verdicts = choices(Verdict::VARIANTS);
            format!("`{name}` is not a verdict; choose from {verdicts}, or give `none` alone")
        })
    };
    if text == "none" { Ok(Vec::new()) } else { text.split(',').map(parse).collect() }
}

fn choices(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
