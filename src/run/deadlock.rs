//! Finds the processes that the accurate unwinder has hung.
//!
//! A JIT such as Mesa's llvmpipe registers its code with libgcc. Before GCC 13, the next unwinding
//! sorts that under a lock and calls `malloc`, where the sanitizer unwinds and waits for the lock.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::procfs;
use super::runner::shorten;
use crate::model::Problem;

const INTERVAL: Duration = Duration::from_millis(500);
/// How many looks in a row must find a thread waiting. The lock is otherwise held for microseconds.
const LOOKS: usize = 3;

/// Watches the processes of one run.
pub(super) struct Watch {
    folder: PathBuf,
    due: Instant,
    /// The processes that were waiting at the last look, and for how many looks.
    waiting: Vec<(u32, usize)>,
}

impl Watch {
    /// The processes have the path of `folder` in their environment.
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), due: Instant::now() + INTERVAL, waiting: Vec::new() }
    }

    /// Kills those that hang, and gives their programs. It can be called at any rate.
    pub(super) fn kill_hung(&mut self) -> Vec<PathBuf> {
        if Instant::now() < self.due {
            return Vec::new();
        }
        let looks = |pid| self.waiting.iter().find(|it| it.0 == pid).map_or(0, |it| it.1);
        let all = procfs::marked_with(self.folder.as_os_str().as_encoded_bytes());
        self.waiting = all
            .into_iter()
            .filter(|&pid| waits_in_libgcc(pid))
            .map(|pid| (pid, looks(pid) + 1))
            .collect();
        self.due = Instant::now() + INTERVAL;
        let hung = self.waiting.iter().filter(|&&(_, looks)| looks >= LOOKS);
        hung.filter_map(|&(pid, _)| procfs::link(pid, "exe").inspect(|_| procfs::kill(pid)))
            .collect()
    }
}

/// Says why `program` was killed.
pub(super) fn problem(program: &Path) -> Problem {
    let message = "it hung in libgcc's unwinder, and was killed. The accurate unwinder deadlocks under a \
        JIT such as Mesa's llvmpipe; use --prove in place of --accurate";
    Problem::error(shorten(program).display().to_string(), message)
}

/// Whether a thread sleeps in a system call whose first argument is one of libgcc's variables.
fn waits_in_libgcc(pid: u32) -> bool {
    let text = |entry: &str| {
        String::from_utf8_lossy(&procfs::read(pid, entry).unwrap_or_default()).into_owned()
    };
    let number = |hex: &str| u64::from_str_radix(hex.trim_start_matches("0x"), 16).ok();
    let maps = text("maps");
    let ranges = maps.lines().filter(|line| line.contains("/libgcc_s")).filter_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(number(start)?..number(end)?)
    });
    let ranges = Vec::from_iter(ranges);
    let threads = procfs::path(pid, "task").read_dir().into_iter().flatten().flatten();
    let calls =
        threads.map(|thread| text(&format!("task/{}/syscall", thread.file_name().display())));
    let mut addresses = calls.filter_map(|call| number(call.split(' ').nth(1)?));
    !ranges.is_empty()
        && addresses.any(|address| ranges.iter().any(|range| range.contains(&address)))
}
