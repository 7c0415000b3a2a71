//! The command that writes a suppression file for a result's vendor leaks.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::model::{Finding, Report, Tool, Verdict};
use crate::run::Job;

/// With more logs than this, the command names their folders.
const MOST_PATHS: usize = 6;

/// The `sanlog suppress` command that output advises for a vendor's leak. By default it reads a pipe.
#[derive(Clone, Debug)]
pub struct Silence {
    pub(crate) advice: &'static str,
    pub(crate) command: String,
}

impl Default for Silence {
    fn default() -> Self {
        Self::new("To silence it, pipe the same output into:", "-o lsan.supp")
    }
}

impl Silence {
    fn new(advice: &'static str, arguments: &str) -> Self {
        Self { advice, command: format!("sanlog suppress {arguments}") }
    }

    /// The command that proves its rules by running `job` again.
    pub fn by_running(job: &Job) -> Self {
        let advice = "To silence it, with rules proven by running again:";
        let arguments = quoted(job.command()).map(|job| format!("-o lsan.supp --verify -- {job}"));
        arguments.map_or_else(Self::default, |arguments| Self::new(advice, &arguments))
    }

    /// The command that reads the logs of `report` again, or else the `saved` results that it came
    /// from. It looks up which of them are files.
    ///
    /// It names every log, not only those with a vendor's leak: a rule is withheld only if
    /// `suppress` sees the project's own leak that it would hide.
    pub fn by_reading(report: &Report, saved: &[PathBuf]) -> Self {
        // The logs of several jobs often have one name, and lie on other machines.
        let logs = report.inputs.iter().map(|input| Path::new(&input.name));
        let logs = || (!report.has_several_jobs()).then(|| files(logs))?;
        let has_records = || report.findings.iter().all(|finding| finding.records.is_some());
        let saved = || has_records().then(|| files(saved.iter().map(PathBuf::as_path)))?;
        let needed = report.findings.iter().any(Self::applies_to);
        let paths = needed.then(|| logs().or_else(saved)).flatten();
        paths.map_or_else(Self::default, |it| {
            Self::new("To silence it:", &format!("{it} -o lsan.supp"))
        })
    }

    pub(crate) fn applies_to(finding: &Finding) -> bool {
        finding.verdict == Verdict::VendorLeak && finding.tool == Tool::Lsan
    }
}

/// Some inputs as shell words, if they can all be read again from here.
fn files<'p>(inputs: impl Iterator<Item = &'p Path>) -> Option<String> {
    let on_disk = inputs.map(|input| {
        // A member of an archive is named as if the archive were a folder.
        let file = input.ancestors().find(|path| path.is_file());
        file.filter(|file| !file.starts_with("/dev/stdin"))
    });
    let mut paths = on_disk.collect::<Option<BTreeSet<&Path>>>()?;
    while paths.len() > MOST_PATHS {
        let folders = paths.iter().map(|&path| folder_of(path).unwrap_or(path)).collect();
        if folders == paths {
            break;
        }
        paths = folders;
    }
    let like_a_flag = |path: &Path| path.as_os_str().as_encoded_bytes().starts_with(b"-");
    quoted(paths.iter().map(|path| Path::new(if like_a_flag(path) { "." } else { "" }).join(path)))
}

/// The folder that holds `path`, unless that is the root or the current one.
fn folder_of(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| folder.file_name().is_some())
}

/// Words as a shell needs them, if there are any and they are text.
fn quoted(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Option<String> {
    let words: Vec<_> = words.into_iter().collect();
    let words = words.iter().map(|word| word.as_ref().to_str()).collect::<Option<Vec<_>>>()?;
    shlex::try_join(words).ok().filter(|line| !line.is_empty())
}
