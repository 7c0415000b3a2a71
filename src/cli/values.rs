//! The values of flags, which `sanlog.toml` spells in the same way.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::ValueEnum;
use strum::VariantArray;

use crate::knowledge::RUNTIMES;
use crate::model::{Tool, Verdict};
use crate::render::Format;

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

pub(super) fn parse_sanitizers(text: &str) -> anyhow::Result<Vec<Tool>> {
    let all = || RUNTIMES.sanitizers.iter();
    let parse = |name: &str| {
        all().find(|sanitizer| sanitizer.flag == name.trim()).map(|it| it.tool).with_context(|| {
            let flags = choices(&Vec::from_iter(all().map(|sanitizer| &sanitizer.flag)));
            format!("`{name}` is not a sanitizer; choose from {flags}, or give `none` alone")
        })
    };
    if text == "none" { Ok(Vec::new()) } else { text.split(',').map(parse).collect() }
}

fn choices(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) fn parse_seconds(text: &str) -> anyhow::Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|it| !it.is_zero())
        .with_context(|| format!("`{text}` is not a number of seconds above 0"))
}
