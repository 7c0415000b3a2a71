//! The values of flags, which `sanlog.toml` spells in the same way.

use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::ValueEnum;
use strum::VariantArray;

use crate::model::Verdict;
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

fn choices(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
