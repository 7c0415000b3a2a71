//! `sanlog.toml`, and the rules that it and the command line add.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Deserializer, de};
use toml::de::DeTable;

use super::values::{parse_format, parse_report, parse_sanitizers, parse_seconds, parse_verdicts};
use crate::adopt::{PROVEN, SETTINGS, folder_around};
use crate::evidence::{Environment, repository_around};
use crate::input::decode_text;
use crate::knowledge::{self, Rules, Source};
use crate::model::{Tool, Verdict};
use crate::render::Format;
use crate::shell::operand;
use crate::triage::Triage;

/// The built-in rules are a fraction of this.
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Settings")]
pub(super) struct Args {
    /// Add the vendors and rules in FILE; can be repeated
    #[arg(long, value_name = "FILE", global = true)]
    rules: Vec<PathBuf>,
    /// Take settings from FILE [default: the nearest sanlog.toml]
    #[arg(long, value_name = "FILE", global = true, conflicts_with = "no_config")]
    config: Option<PathBuf>,
    /// Read no sanlog.toml and no sanlog-proven.toml
    #[arg(long, global = true)]
    no_config: bool,
}

/// A project's settings. A flag on the command line wins over its setting. Paths are resolved
/// against the folder of the file.
pub(super) struct Settings {
    /// The built-in rules, with those of `sanlog.toml` and `--rules`.
    pub(super) rules: Rules,
    project_root: Option<PathBuf>,
    pub(super) binaries: Vec<PathBuf>,
    pub(super) tee: bool,
    pub(super) format: Option<Format>,
    pub(super) reports: Vec<(Format, PathBuf)>,
    /// An empty list is `--fail-on none`.
    pub(super) fail_on: Option<Vec<Verdict>>,
    pub(super) baseline: Option<PathBuf>,
    pub(super) full: bool,
    pub(super) timeout: Option<Duration>,
    pub(super) run: RunSettings,
    /// The flags that chose these settings, for a command that is to have the same.
    pub(super) flags: Vec<OsString>,
}

/// The settings that only `sanlog run` reads.
pub(super) struct RunSettings {
    pub(super) require: Vec<Tool>,
    pub(super) exempt: Vec<String>,
    pub(super) excuse: bool,
    pub(super) accurate: bool,
    pub(super) prove: bool,
    pub(super) prove_timeout: Option<Duration>,
    /// Where what was proven is kept.
    pub(super) proven: PathBuf,
    pub(super) suppressions: Option<PathBuf>,
}

/// The keys of `sanlog.toml` that stand for flags. Its other keys are those of a rule file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Flags {
    rules: Many<PathBuf>,
    project_root: Option<PathBuf>,
    binaries: Many<PathBuf>,
    tee: bool,
    #[serde(deserialize_with = "format")]
    format: Option<Format>,
    #[serde(deserialize_with = "reports")]
    report: Vec<(Format, PathBuf)>,
    #[serde(deserialize_with = "verdicts")]
    fail_on: Option<Vec<Verdict>>,
    baseline: Option<PathBuf>,
    full: bool,
    #[serde(deserialize_with = "seconds")]
    timeout: Option<Duration>,
    #[serde(deserialize_with = "sanitizers")]
    require: Vec<Tool>,
    exempt: Many<String>,
    excuse: bool,
    accurate: bool,
    prove: bool,
    #[serde(deserialize_with = "seconds")]
    prove_timeout: Option<Duration>,
    suppressions: Option<PathBuf>,
}

/// A flag that can be repeated is one value or a list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Many<T> {
    List(Vec<T>),
    One(T),
}

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl<T> Many<T> {
    fn into_vec(self) -> Vec<T> {
        match self {
            Self::List(values) => values,
            Self::One(value) => vec![value],
        }
    }
}

fn parsed<'de, D: Deserializer<'de>, T>(
    value: D,
    parse: fn(&str) -> anyhow::Result<T>,
) -> Result<Vec<T>, D::Error> {
    let texts = Many::<String>::deserialize(value)?.into_vec();
    texts.iter().map(|text| parse(text).map_err(de::Error::custom)).collect()
}

fn format<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Format>, D::Error> {
    parse_format(&String::deserialize(value)?).map(Some).map_err(de::Error::custom)
}

fn reports<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<(Format, PathBuf)>, D::Error> {
    parsed(value, parse_report)
}

fn verdicts<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Vec<Verdict>>, D::Error> {
    Ok(Some(parsed(value, parse_verdicts)?.concat()))
}

fn sanitizers<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<Tool>, D::Error> {
    Ok(parsed(value, parse_sanitizers)?.concat())
}

fn seconds<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Duration>, D::Error> {
    parse_seconds(&f64::deserialize(value)?.to_string()).map(Some).map_err(de::Error::custom)
}

impl Args {
    fn words(&self) -> Vec<OsString> {
        let no_config = self.no_config.then(|| "--no-config".into());
        flag_words("--rules", &self.rules)
            .chain(flag_words("--config", &self.config))
            .chain(no_config)
            .collect()
    }
}

/// `flag` before each of `paths`.
pub(super) fn flag_words<'a>(
    flag: &'a str,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> impl Iterator<Item = OsString> {
    paths.into_iter().flat_map(move |path| [flag.into(), operand(path).into()])
}

impl Settings {
    /// A triage under these rules, in the environment of this process.
    pub(super) fn triage(&self) -> Triage<'_> {
        let triage = Triage::new(&self.rules).environment(Environment::of_process());
        self.project_root.iter().fold(triage, Triage::project_root)
    }

    /// `more` are rule files besides those of `args`.
    pub(super) fn load(args: &Args, more: &[PathBuf]) -> anyhow::Result<Self> {
        let mut rules = Rules::builtin();
        let file = args.config.clone().or_else(|| (!args.no_config).then(|| nearest(SETTINGS))?);
        let flags = file.as_deref().map(|file| read_settings(file, &mut rules)).transpose()?;
        let flags = flags.unwrap_or_default();
        let folder = file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let resolve = |path: PathBuf| folder.join(path);

        let beside = file.as_ref().map(|_| resolve(PROVEN.into()));
        let here = || folder_around(&std::env::current_dir().unwrap_or_default()).join(PROVEN);
        let proven = beside.or_else(|| nearest(PROVEN)).unwrap_or_else(here);
        let remembered = Some(proven.clone()).filter(|it| !args.no_config && it.is_file());
        let own = remembered.into_iter().chain(flags.rules.into_vec().into_iter().map(resolve));
        for path in own.chain(args.rules.iter().chain(more).cloned()) {
            rules.add(&path.display().to_string(), &read_text(&path)?)?;
        }
        Ok(Self {
            rules,
            project_root: flags.project_root.map(resolve),
            binaries: flags.binaries.into_vec().into_iter().map(resolve).collect(),
            tee: flags.tee,
            format: flags.format,
            reports: flags.report.into_iter().map(|(format, to)| (format, resolve(to))).collect(),
            fail_on: flags.fail_on,
            baseline: flags.baseline.map(resolve),
            full: flags.full,
            timeout: flags.timeout,
            flags: args.words(),
            run: RunSettings {
                require: flags.require,
                exempt: flags.exempt.into_vec(),
                excuse: flags.excuse,
                accurate: flags.accurate,
                prove: flags.prove,
                prove_timeout: flags.prove_timeout,
                proven,
                suppressions: flags.suppressions.map(resolve),
            },
        })
    }
}

/// The file called `name` in the working folder or above it, up to the root of the repository.
fn nearest(name: &str) -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let top = repository_around(&here);
    let mut folders = here.ancestors().take_while(|it| top.is_none_or(|top| it.starts_with(top)));
    let levels = folders.position(|folder| folder.join(name).is_file())?;
    Some(std::iter::repeat_n("..", levels).chain([name]).collect())
}

/// Reads the flags in `path`, and adds its other entries to `rules`.
fn read_settings(path: &Path, rules: &mut Rules) -> anyhow::Result<Flags> {
    let (name, text) = (path.display().to_string(), read_text(path)?);
    let source = Source { name: &name, text: &text };
    let table = source.table()?;
    let part = |of_rules: bool| {
        let entries = table.get_ref().iter();
        let entries =
            entries.filter(|(key, _)| knowledge::File::has_key(key.get_ref()) == of_rules);
        let entries: DeTable<'_> = entries.map(|(k, v)| (k.clone(), v.clone())).collect();
        toml::Spanned::new(table.span(), entries)
    };
    let flags = source.read(part(false))?;
    rules.add_table(source, part(true))?;
    Ok(flags)
}

pub(super) fn read_text(path: &Path) -> anyhow::Result<String> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "larger than {} MiB", MAX_FILE_BYTES >> 20);
        Ok(decode_text(&bytes)?.into_owned())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
