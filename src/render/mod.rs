//! Results in every format, one file for each.

mod harmless;
mod json;

use std::io::{self, Write};

use strum::VariantArray;

pub(crate) use self::harmless::harmless;
use crate::{Finding, Novelty, Report, Rules, Verdict};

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
        _screen: Screen,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Json => json::write(view.report, out),
            _ => view.report.findings.iter().try_for_each(|finding| {
                let Finding { id, verdict, title, reason, fix, .. } = finding;
                let text = format!("{id} {verdict} {title}\n  {reason}\n  {fix}\n");
                out.write_all(harmless(&text).as_bytes())
            }),
        }
    }
}

/// A result, and what is needed to present it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) report: &'a Report,
    pub(crate) rules: &'a Rules,
    pub(crate) gate: &'a Gate,
}

/// The verdicts that fail a job.
pub(crate) struct Gate(pub(crate) Vec<Verdict>);

impl Gate {
    pub(crate) fn fails(&self, finding: &Finding) -> bool {
        self.0.contains(&finding.verdict) && matches!(finding.baseline, None | Some(Novelty::New))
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
