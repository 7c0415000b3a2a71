//! What Linux's `/proc` shows of a running process. Elsewhere there is nothing to read.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::launch::Launch;
use crate::evidence::Environment;
use crate::evidence::binary::file::path_from;

/// How long the kernel is given to load a program.
const LONGEST_LOAD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) struct Stat {
    pub(super) parent: u32,
    /// When it was forked, which tells it from a later process with its id.
    pub(super) born: u64,
    /// Where its code lies. It is 0 while the kernel loads a program into it.
    code: u64,
}

pub(super) fn path(pid: u32, entry: &str) -> PathBuf {
    format!("/proc/{pid}/{entry}").into()
}

/// `None` once the process has ended.
pub(super) fn stat(pid: u32) -> Option<Stat> {
    let stat = read(pid, "stat")?;
    // The name before them is in parentheses, and may hold any text.
    let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let mut fields = fields.split_ascii_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    let mut after = |skipped| fields.nth(skipped)?.parse::<u64>().ok();
    Some(Stat { parent: after(0)?.try_into().ok()?, born: after(17)?, code: after(3)? })
}

/// Where a link such as `exe` or `fd/2` leads. A pipe reads `pipe:[4711]`.
pub(super) fn link(pid: u32, entry: &str) -> Option<PathBuf> {
    fs::read_link(path(pid, entry)).ok()
}

/// The program and its arguments.
pub(super) fn words(pid: u32) -> Vec<String> {
    let words = read(pid, "cmdline").unwrap_or_default();
    strings(&words).map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

/// Its working folder, and those of its variables that bear on sanitizers and tests.
pub(super) fn environment(pid: u32) -> Environment {
    const NAMES: [&str; 6] = [
        "LD_PRELOAD",
        "LD_LIBRARY_PATH",
        "GLIBC_TUNABLES",
        "PYTEST_CURRENT_TEST",
        "HOME",
        "TMPDIR",
    ];
    let mut environment = Environment::default().in_folder(link(pid, "cwd"));
    let variables = assignments(pid).unwrap_or_default();
    for variable in strings(&variables) {
        let Some(at) = memchr::memchr(b'=', variable) else { continue };
        let (name, value) = (&variable[..at], &variable[at + 1..]);
        if name.ends_with(b"SAN_OPTIONS") || NAMES.iter().any(|it| it.as_bytes() == name) {
            let [name, value] = [name, value].map(String::from_utf8_lossy);
            environment = environment.with_variable(&*name, &*value);
        }
    }
    environment
}

/// Its variables, each ended by a zero. glibc 2.36 puts zeros between its tunables too.
fn assignments(pid: u32) -> Option<Vec<u8>> {
    let mut variables = read(pid, "environ")?;
    for at in Vec::from_iter(memchr::memmem::find_iter(&variables, b"\0glibc.")) {
        variables[at] = b':';
    }
    Some(variables)
}

/// How it was started, if it has yet to change any of that.
pub(super) fn launch(pid: u32) -> Option<Launch> {
    let text = |bytes| path_from(bytes).into_os_string();
    let (words, variables) = (read(pid, "cmdline")?, assignments(pid)?);
    let assignment = |variable| {
        let at = memchr::memchr(b'=', variable)?;
        Some((text(&variable[..at]), text(&variable[at + 1..])))
    };
    Some(Launch {
        program: link(pid, "exe")?.into(),
        arguments: strings(&words).map(text).collect(),
        folder: link(pid, "cwd")?,
        variables: strings(&variables).filter_map(assignment).collect(),
    })
}

/// Kills a process that was found here.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(super) fn kill(pid: u32) {
    #[cfg(unix)]
    if let Some(pid) = rustix::process::Pid::from_raw(pid as i32) {
        // It fails only when the process has ended already.
        let _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
    }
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
    pids.filter(|&pid| variables(pid).is_some_and(|it| finder.find(&it).is_some())).collect()
}

/// A process shows no variables while it starts a program, so this waits for that to be done.
fn variables(pid: u32) -> Option<Vec<u8>> {
    let (start, mut code) = (Instant::now(), 0);
    loop {
        let variables = read(pid, "environ")?;
        if !variables.is_empty() {
            return Some(variables);
        }
        // The kernel's own threads have no program.
        let before = std::mem::replace(&mut code, link(pid, "exe").and(stat(pid))?.code);
        if code != 0 && code == before || start.elapsed() > LONGEST_LOAD {
            return None;
        }
        std::thread::yield_now();
    }
}

/// The files claim to be empty, so `fs::read` would take them in many small steps. The process waits.
pub(super) fn read(pid: u32, entry: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    File::open(path(pid, entry)).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The strings of a list in which each ends with a zero.
fn strings(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let unended = bytes.last().is_some_and(|&last| last != 0).then_some(bytes.len());
    let ends = memchr::memchr_iter(0, bytes).chain(unended);
    ends.map(move |end| &bytes[std::mem::replace(&mut start, end + 1)..end])
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_process_is_found_at_every_moment_of_starting_a_program() {
        let mark = format!("restless-{}", std::process::id());
        let script = r#"exec sh -c "$0" "$0""#;
        let mut command = Command::new("sh");
        let mut child = command.args(["-c", script, script]).env("MARK", &mark).spawn().unwrap();
        let missed = (0..2000).filter(|_| variables(child.id()).is_none()).count();
        let found = marked_with(mark.as_bytes());
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!((missed, found), (0, vec![child.id()]));
    }
}
