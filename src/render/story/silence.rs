//! The command that writes a suppression file for a result's vendor leaks.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use crate::model::{Finding, Report, Tool, Verdict};
use crate::render::View;

/// With more logs than this, the command names their folders.
const MOST_PATHS: usize = 6;

/// Advice, and the command that it introduces.
pub(in crate::render) struct Silence {
    pub(super) advice: &'static str,
    pub(super) command: String,
}

impl Silence {
    pub(super) fn applies_to(finding: &Finding) -> bool {
        finding.verdict == Verdict::VendorLeak && finding.tool == Tool::Lsan
    }

    /// The command names every log, not only those with a vendor's leak: a rule is withheld only
    /// if `suppress` sees the project's own leak that it would hide.
    pub(in crate::render) fn of(view: View<'_>) -> Option<Self> {
        view.report.findings.iter().any(Self::applies_to).then_some(())?;
        let (advice, arguments) = if let Some(command) = quoted(view.command) {
            (
                "To silence it, with rules proven by running again:",
                format!("-o lsan.supp --verify -- {command}"),
            )
        } else if let Some(logs) = logs(view.report) {
            ("To silence it:", format!("{logs} -o lsan.supp"))
        } else {
            ("To silence it, pipe the same output into:", "-o lsan.supp".to_owned())
        };
        Some(Self { advice, command: format!("sanlog suppress {arguments}") })
    }
}

/// The inputs as shell words, if they can all be read again from here.
fn logs(report: &Report) -> Option<String> {
    let on_disk = report.inputs.iter().map(|input| {
        // A member of an archive is named as if the archive were a folder.
        let file = Path::new(&input.name).ancestors().find(|path| path.is_file());
        file.filter(|file| input.job.is_none() && !file.starts_with("/dev/stdin"))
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
