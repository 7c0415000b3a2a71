//! The command that writes a suppression file for a result's vendor leaks.

use std::collections::BTreeSet;
use std::path::Path;

use crate::{Finding, Report, Tool, Verdict};

/// With more logs than this, the command names their folder.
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
    pub(in crate::render) fn of(report: &Report) -> Option<Self> {
        report.findings.iter().any(Self::applies_to).then(|| match arguments(report) {
            Some(logs) => Self {
                advice: "To silence it:",
                command: format!("sanlog suppress {logs} -o lsan.supp"),
            },
            None => Self {
                advice: "To silence it, save the output as a log, or pipe it into:",
                command: "sanlog suppress -o lsan.supp".to_owned(),
            },
        })
    }
}

/// The inputs as shell words, if they can all be read again from here.
fn arguments(report: &Report) -> Option<String> {
    let on_disk = report.inputs.iter().map(|input| {
        // A member of an archive is named as if the archive were a folder.
        let file = Path::new(&input.name).ancestors().find(|path| path.is_file());
        file.filter(|file| input.job.is_none() && !file.starts_with("/dev/stdin"))
    });
    let mut paths = on_disk.collect::<Option<BTreeSet<&Path>>>()?;
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let folder = paths.first()?.ancestors().find(holds_all).filter(|path| path.parent().is_some());
    if let Some(folder) = folder.filter(|_| paths.len() > MOST_PATHS) {
        paths = [folder].into();
    }
    let words = paths.iter().map(|path| {
        let path = path.to_str()?;
        let dot = if path.starts_with('-') { "./" } else { "" };
        Some(format!("{dot}{}", shlex::try_quote(path).ok()?))
    });
    Some(words.collect::<Option<Vec<_>>>()?.join(" "))
}
