//! Results in every format, one file for each. What they say in common is in `story`.

mod escape;
mod github;
mod gitlab;
mod html;
mod json;
mod junit;
mod markdown;
mod sarif;
mod story;
mod text;
mod words;

use std::ffi::OsString;
use std::io::{self, Write};

use strum::VariantArray;

pub(crate) use self::escape::escape_controls;
use crate::knowledge::Rules;
use crate::model::{Finding, Report, Verdict};

/// A way to write a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Format {
    /// A summary, then each finding in plain words
    Text,
    /// The whole result; `--baseline` and `sanlog merge` read it
    Json,
    /// SARIF 2.1.0, for GitHub code scanning and editors
    Sarif,
    /// JUnit XML, one test case for each finding
    Junit,
    /// For a job summary or an issue
    Markdown,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// One page that needs no other file
    Html,
}

impl Format {
    /// Writes `view` in this format. Only text depends on the screen.
    pub(crate) fn write(
        self,
        view: View<'_>,
        screen: Screen,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Text => out.write_all(text::render(view, screen).as_bytes()),
            Self::Json => json::write(view.report, out),
            Self::Sarif => json::write(&sarif::log(view), out),
            Self::Junit => junit::write(view, out),
            Self::Markdown => out.write_all(markdown::render(view).as_bytes()),
            Self::Github => github::write(view, out),
            Self::Gitlab => json::write(&gitlab::issues(view), out),
            Self::Html => html::write(view, out),
        }
    }
}

/// A result, and what is needed to present it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) report: &'a Report,
    pub(crate) rules: &'a Rules,
    pub(crate) gate: &'a Gate,
    /// The command whose output was read, if sanlog ran one.
    pub(crate) command: &'a [OsString],
}

impl<'a> View<'a> {
    /// The findings, worst first, but with those that the baseline knows after the others.
    fn by_urgency(self) -> Vec<&'a Finding> {
        let mut findings: Vec<_> = self.report.findings.iter().collect();
        findings.sort_by_key(|finding| !story::is_fresh(finding));
        findings
    }
}

/// The verdicts that fail a job.
pub(crate) struct Gate(pub(crate) Vec<Verdict>);

impl Gate {
    pub(crate) fn fails(&self, finding: &Finding) -> bool {
        self.0.contains(&finding.verdict) && story::is_fresh(finding)
    }
}

impl Default for Gate {
    fn default() -> Self {
        Self(Verdict::VARIANTS.iter().copied().filter(|&v| v != Verdict::VendorLeak).collect())
    }
}

/// Where text is shown.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    /// Columns.
    pub(crate) width: usize,
    pub(crate) colour: bool,
}

impl Screen {
    /// A file, a pipe or a CI log.
    pub(crate) const FILE: Self = Self { width: 120, colour: false };
}
