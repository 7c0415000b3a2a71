//! Tells each process where its reports go, through option files that its runtime includes.
//!
//! A file that is not there is no error. So a process that cannot see the folder, as in a container,
//! on another node or after the run, keeps to its standard error rather than lose its report.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use super::folder::{Folder, publish};
use super::procfs;
use crate::evidence::options::{Variables, assignment};
use crate::knowledge::{RUNNER_LOGS, RUNTIMES};
use crate::model::Tool;

/// The start of the names of the files that no single process was told of.
pub(super) const ANY_PROCESS: &str = "report";
/// The options of most tests. A link to them costs less than a file for each.
const KEPT: &str = "kept";
/// LeakSanitizer then leaves a program its own exit status, and a fatal report still fails it.
const TO_EXCUSE: &str = "exitcode=0 abort_on_error=1";
/// How long a runtime may take to read its options.
const START_UP: Duration = Duration::from_millis(250);
/// The files of processes that have ended are removed when there are this many.
const SWEEP_AT: usize = 4096;

/// Where the reports of a process go, unless the user has set a `log_path` for them.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// They stay on standard error, which is read anyway.
    Stderr,
    /// They go to files of their own, under the number of this start.
    File(usize),
}

pub(super) struct Routing<'f> {
    folder: &'f Folder,
    /// Whether processes are heard of, so that each gets options of its own.
    is_witnessed: bool,
    is_excusing: bool,
    /// The variables that the user had not set, as the command got them.
    pub(super) untouched: Vec<(&'static str, OsString)>,
    /// For each id that has files, the real id of its process, and when they were written.
    written: HashMap<u32, (u32, Instant)>,
    pub(super) failure: Option<io::Error>,
}

impl<'f> Routing<'f> {
    pub(super) fn new(
        folder: &'f Folder,
        is_witnessed: bool,
        is_excusing: bool,
    ) -> io::Result<Self> {
        let (untouched, written, failure) = Default::default();
        let mut options = log_path(&folder.reports().join(ANY_PROCESS));
        options.push(if is_witnessed { "" } else { " log_exe_name=1" });
        publish(&folder.path().join("any-off"), options.as_encoded_bytes())?;
        let excuse = if is_excusing { TO_EXCUSE } else { "" };
        publish(&folder.path().join(KEPT), format!("log_path=stderr {excuse}").as_bytes())?;
        Ok(Self { folder, is_witnessed, is_excusing, untouched, written, failure })
    }

    /// The files that `variable` includes before the user's own options, and after them.
    pub(super) fn includes(&self, variable: &str) -> [Vec<PathBuf>; 2] {
        let path = |name: &str| self.folder.path().join(name);
        if !self.is_witnessed {
            return [vec![path("any")], Vec::new()];
        }
        // GCC's UBSan reads its options at its first report, perhaps in a fork that was not heard of.
        let is_late = RUNTIMES.of_tool(Tool::Ubsan).is_some_and(|it| it.variable == variable);
        let is_first = RUNTIMES.sanitizers.iter().any(|it| it.exclusive && it.variable == variable);
        let own = (is_late || is_first).then(|| path(&format!("%p.{variable}")));
        [is_late.then(|| path("any")).into_iter().chain(own).collect(), vec![path("%p")]]
    }

    /// Whether processes without options of their own report to files, from now on.
    pub(super) fn switch(folder: &Folder, on: bool) {
        let (live, spare) = (folder.path().join("any"), folder.path().join("any-off"));
        // It fails when there is nothing to change. Either way no report is lost.
        let _ = if on { fs::rename(spare, live) } else { fs::rename(live, spare) };
    }

    pub(super) fn owns(&self, path: &str) -> bool {
        Path::new(path).starts_with(self.folder.path())
    }

    /// The runtimes that read, in a process with these `variables`, the options that it is given.
    pub(super) fn reached(&self, variables: &Variables) -> BTreeSet<Tool> {
        let ours = self.folder.path().to_string_lossy();
        let is_ours = |name: &str| variables.0.get(name).is_some_and(|it| it.text.contains(&*ours));
        RUNTIMES.sanitizers.iter().filter(|it| is_ours(&it.variable)).map(|it| it.tool).collect()
    }

    /// Removes the files of an earlier process with the id `own_pid`. One in another namespace may
    /// still be running, and is first given time to read them.
    pub(super) fn withdraw(&mut self, pid: u32, own_pid: u32) {
        if let Some((other, at)) = self.written.remove(&own_pid) {
            if other != pid && procfs::stat(other).is_some() {
                thread::sleep(START_UP.saturating_sub(at.elapsed()));
            }
            self.remove(own_pid);
        }
        if self.written.len() % SWEEP_AT == SWEEP_AT - 1 {
            let ended = self.written.extract_if(|_, (pid, _)| procfs::stat(*pid).is_none());
            Vec::from_iter(ended).into_iter().for_each(|(own_pid, _)| self.remove(own_pid));
        }
    }

    /// Writes the options of one process. `meson` is the release whose test it is.
    pub(super) fn instruct(
        &mut self,
        pid: u32,
        own_pid: u32,
        route: Route,
        variables: &Variables,
        meson: Option<[u32; 3]>,
        for_asan: Option<&str>,
    ) {
        let routed = match route {
            Route::Stderr => "log_path=stderr".into(),
            Route::File(start) => log_path(&self.folder.reports().join(start.to_string())),
        };
        let (name, users) = (own_pid.to_string(), variables.log_paths().last());
        let is_seen = matches!(route, Route::Stderr) || !matches!(users, Some("stderr" | "stdout"));
        let excuse = OsStr::new(if self.is_excusing && is_seen { TO_EXCUSE } else { "" });
        let link = || fs::hard_link(self.folder.path().join(KEPT), self.folder.path().join(&name));
        match (users, route) {
            (Some(_), _) => self.write(name, &[excuse]),
            (None, Route::Stderr) if link().is_ok() => {}
            (None, Route::Stderr) => self.write(name, &[&routed, excuse]),
            // Beside ASan, GCC's UBSan writes only its SUMMARY to the file.
            (None, Route::File(_)) => {
                self.write(name, &[&routed, "print_summary=1".as_ref(), excuse])
            }
        }

        for sanitizer in &RUNTIMES.sanitizers {
            let variable = &*sanitizer.variable;
            let default = self.meson_default(variable, variables, meson).map(OsString::from);
            // The user's path may be in a variable that this process does not read. A runtime reads
            // its own variable first, so theirs wins where it is read. UBSan's comes last.
            let path = users.and_then(|path| match sanitizer.tool {
                Tool::Ubsan => Some(log_path(path.as_ref())),
                _ => sanitizer.exclusive.then(|| routed.clone()),
            });
            let own = for_asan.filter(|_| sanitizer.tool == Tool::Asan).map(OsStr::new);
            let options = default.iter().chain(&path).map(OsString::as_os_str);
            let options = Vec::from_iter(options.chain(own));
            if !options.is_empty() {
                self.write(format!("{own_pid}.{variable}"), &options);
            }
        }
        self.written.insert(own_pid, (pid, Instant::now()));
    }

    /// What Meson would have put in `variable`, had sanlog not set it.
    fn meson_default(
        &self,
        variable: &str,
        variables: &Variables,
        meson: Option<[u32; 3]>,
    ) -> Option<&'static str> {
        let default = RUNNER_LOGS.meson_defaults.iter().find(|it| it.variable == variable)?;
        let (_, ours) = self.untouched.iter().find(|(name, _)| *name == variable)?;
        (default.since <= meson? && *ours == *variables.0.get(variable)?.text)
            .then_some(&default.options)
    }

    fn write(&mut self, name: String, options: &[&OsStr]) {
        let options = options.join(" ".as_ref());
        let written = publish(&self.folder.path().join(name), options.as_encoded_bytes());
        self.failure = self.failure.take().or(written.err());
    }

    fn remove(&self, own_pid: u32) {
        let names = RUNTIMES.sanitizers.iter().map(|it| format!("{own_pid}.{}", it.variable));
        for name in names.chain([own_pid.to_string()]) {
            // Most were never written.
            let _ = fs::remove_file(self.folder.path().join(name));
        }
    }
}

/// Nothing for a path that cannot be quoted, which leaves reports where they are.
fn log_path(prefix: &Path) -> OsString {
    assignment("log_path", prefix.as_os_str()).unwrap_or_default()
}
