//! The processes that outlive the command, known by the run's folder in their environment.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::census::preloaded;
use super::procfs;
use super::runner::shorten;
use crate::evidence::binary::{Checks, file};
use crate::knowledge::PROGRAMS;
use crate::model::Problem;
use crate::names::file_name;

/// How long any process is waited for.
const LINGER: Duration = Duration::from_secs(2);
/// How long one is waited for that may still report, or start a program that does.
const PATIENCE: Duration = Duration::from_secs(10);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

pub(super) struct Stragglers {
    mark: Vec<u8>,
    /// Those that were there at the last look, and when that was.
    left: Vec<Straggler>,
    looked: Option<Instant>,
    has_runtime: HashMap<PathBuf, bool>,
}

struct Straggler {
    pid: u32,
    program: PathBuf,
    is_instrumented: bool,
}

impl Stragglers {
    pub(super) fn new(mark: &std::path::Path) -> Self {
        let (left, looked, has_runtime) = Default::default();
        Self { mark: mark.as_os_str().as_encoded_bytes().to_vec(), left, looked, has_runtime }
    }

    /// Whether to read on from an output that is still open, for a command that `ended` then.
    pub(super) fn may_print(&mut self, ended: Instant) -> bool {
        ended.elapsed() < LINGER || self.are_awaited(ended)
    }

    pub(super) fn are_awaited(&mut self, ended: Instant) -> bool {
        if self.looked.is_none_or(|at| at.elapsed() >= BETWEEN_LOOKS) {
            self.look();
        }
        let is_script =
            |program: &PathBuf| PROGRAMS.runs_scripts(file_name(&program.to_string_lossy()));
        let wait = |it: &Straggler| {
            if it.is_instrumented || is_script(&it.program) { PATIENCE } else { LINGER }
        };
        self.left.iter().any(|straggler| ended.elapsed() < wait(straggler))
    }

    /// Names those that were still running when the wait ended.
    pub(super) fn problems(&self) -> impl Iterator<Item = Problem> {
        self.left.iter().map(|Straggler { pid, program, is_instrumented }| {
            let name = shorten(program).display().to_string();
            let seconds = PATIENCE.as_secs();
            match is_instrumented {
                true => Problem::error(name, format!("process {pid} still runs {seconds} s after the command, so it has not been checked to its end")),
                false => Problem::note(name, format!("the command left a process running ({pid}), whose later reports are not seen")),
            }
        })
    }

    fn look(&mut self) {
        // A daemon may fork and end between the listing and the look at it.
        let mut looks = (0..2).map(|_| procfs::marked_with(&self.mark));
        let marked = looks.find(|pids| !pids.is_empty()).unwrap_or_default();
        // Those of the last look stay, even if they have since cleared their environment.
        let pids: BTreeSet<_> = self.left.iter().map(|it| it.pid).chain(marked).collect();
        let straggler = |pid| {
            let program = procfs::link(pid, "exe")?;
            let has_runtime = *self.has_runtime.entry(program.clone()).or_insert_with(|| {
                let checks = file::map(&procfs::path(pid, "exe")).and_then(|it| Checks::read(&it));
                checks.is_ok_and(|checks| !checks.runtimes.is_empty())
            });
            let is_instrumented = has_runtime || !preloaded(&procfs::environment(pid)).is_empty();
            Some(Straggler { pid, program, is_instrumented })
        };
        self.left = pids.into_iter().filter_map(straggler).collect();
        self.looked = Some(Instant::now());
    }
}
