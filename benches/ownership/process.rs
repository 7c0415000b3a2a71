//! Runs tools, and programs that can hang.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const LIMIT: Duration = Duration::from_secs(150);

/// The standard output of a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let ended = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(ended.status.success(), "{name}: {}", String::from_utf8_lossy(&ended.stderr).trim());
    Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
}

pub(crate) struct Ended {
    pub(crate) status: ExitStatus,
    pub(crate) output: String,
    pub(crate) errors: String,
}

/// Runs a command with its output in `LOG.out` and `LOG.err`. At the time limit, kills it and all
/// its descendants.
pub(crate) fn run_limited(command: &mut Command, log: &Path) -> Result<Ended> {
    let (out, err) = (log.with_extension("out"), log.with_extension("err"));
    command.stdin(Stdio::null()).stdout(File::create(&out)?).stderr(File::create(&err)?);
    let name = command.get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    let start = Instant::now();
    while start.elapsed() < LIMIT {
        if let Some(status) = child.try_wait()? {
            let read = |path| fs::read(path).map(|it| String::from_utf8_lossy(&it).into_owned());
            return Ok(Ended { status, output: read(&out)?, errors: read(&err)? });
        }
        thread::sleep(Duration::from_millis(5));
    }
    #[cfg(target_os = "linux")]
    kill_tree(child.id());
    child.kill()?;
    child.wait()?;
    bail!("killed after {} s", LIMIT.as_secs())
}

/// Follows parentage, since a descendant can have a process group of its own. Each process is
/// stopped first, so that it starts no other.
#[cfg(target_os = "linux")]
fn kill_tree(id: u32) {
    use rustix::process::{Pid, Signal, kill_process};

    let Some(pid) = i32::try_from(id).ok().and_then(Pid::from_raw) else { return };
    let _ = kill_process(pid, Signal::STOP);
    let parent = |other: u32| -> Option<u32> {
        let stat = fs::read_to_string(format!("/proc/{other}/stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
    };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = processes.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(|&other| parent(other) == Some(id)).for_each(kill_tree);
    let _ = kill_process(pid, Signal::KILL);
}
