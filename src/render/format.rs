//! The output formats.

use std::io::{self, Write};

use super::view::View;
use super::{github, gitlab, html, json, junit, markdown, sarif, text};
use crate::results::Baseline;

/// A way to write a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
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
    /// The findings as a file to commit, for `--baseline`
    Baseline,
}

impl Format {
    /// Writes `view` in this format. The log's text stays text in every one.
    ///
    /// # Errors
    ///
    /// Only when `out` fails.
    pub fn write(self, view: &View<'_>, mut out: impl Write) -> io::Result<()> {
        let out = &mut out;
        match self {
            Self::Text => out.write_all(text::render(view).as_bytes()),
            Self::Json => json::write(view.report, out),
            Self::Sarif => json::write(&sarif::log(view), out),
            Self::Junit => junit::write(view, out),
            Self::Markdown => out.write_all(markdown::render(view).as_bytes()),
            Self::Github => github::write(view, out),
            Self::Gitlab => json::write(&gitlab::issues(view), out),
            Self::Html => html::write(view, out),
            Self::Baseline => write_baseline(&Baseline::of(view.report), out),
        }
    }
}

/// Writes a baseline so that it reads well in a diff, with one call on each line.
///
/// # Errors
///
/// Only when `out` fails.
pub fn write_baseline(baseline: &Baseline, mut out: impl Write) -> io::Result<()> {
    json::write(baseline, &mut out)
}
