//! What Linux's `/proc` shows of a running process. Elsewhere there is nothing to read.

use std::fs;
use std::path::{Path, PathBuf};

use crate::evidence::Environment;

pub(super) struct Stat {
    pub(super) parent: u32,
    /// When it was forked, which tells it from a later process with its id.
    pub(super) born: u64,
}

pub(super) fn path(pid: u32, entry: &str) -> PathBuf {
    format!("/proc/{pid}/{entry}").into()
}

/// `None` once the process has ended.
pub(super) fn stat(pid: u32) -> Option<Stat> {
    let stat = fs::read(path(pid, "stat")).ok()?;
    // The name before them is in parentheses, and may hold any text.
    let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let mut fields = fields.split_ascii_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    Some(Stat { parent: fields.next()?.parse().ok()?, born: fields.nth(17)?.parse().ok()? })
}

/// Where a link such as `exe` or `fd/2` leads. A pipe reads `pipe:[4711]`.
pub(super) fn link(pid: u32, entry: &str) -> Option<PathBuf> {
    fs::read_link(path(pid, entry)).ok()
}

/// The program and its arguments.
pub(super) fn words(pid: u32) -> Vec<String> {
    strings(&path(pid, "cmdline"))
}

/// Its working folder, and the variables with which it started.
pub(super) fn environment(pid: u32) -> Environment {
    let variables = strings(&path(pid, "environ"));
    let pairs = variables.iter().filter_map(|variable| variable.split_once('='));
    let folder = Environment::default().in_folder(link(pid, "cwd"));
    pairs.fold(folder, |all, (name, value)| all.with_variable(name, value))
}

pub(super) fn open_files(pid: u32) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(path(pid, "fd")).into_iter().flatten().flatten();
    entries.filter_map(|entry| fs::read_link(entry.path()).ok())
}

/// The processes that have `text` in their environment.
pub(super) fn marked_with(text: &[u8]) -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let finder = memchr::memmem::Finder::new(text);
    pids.filter(|&pid| fs::read(path(pid, "environ")).is_ok_and(|it| finder.find(&it).is_some()))
        .collect()
}

fn strings(file: &Path) -> Vec<String> {
    let text = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&text).split_terminator('\0').map(str::to_owned).collect()
}
