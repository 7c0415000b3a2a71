//! The last result whose logs cannot be read again, kept for `sanlog show`.

use std::fs::DirBuilder;
use std::path::PathBuf;

use crate::files;
use crate::model::Report;

/// Keeping a larger result would take noticeably long.
const MOST_FINDINGS: usize = 2000;

pub(super) fn path() -> Option<PathBuf> {
    let set = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let cache = set.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(cache.join("sanlog").join("last.json"))
}

/// False if it could not be kept, which costs only a hint.
pub(super) fn keep(report: &Report) -> bool {
    let Some(path) = path().filter(|_| report.findings.len() <= MOST_FINDINGS) else {
        return false;
    };
    let mut folder = DirBuilder::new();
    // It quotes the log and the sources.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    path.parent().is_some_and(|it| folder.recursive(true).create(it).is_ok())
        && files::replace(&path, |out| Ok(serde_json::to_writer(out, report)?)).is_ok()
}
