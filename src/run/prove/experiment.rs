//! Runs one test again, traced and with whole stacks.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::annotate::annotate;
use crate::evidence::options::assignment;
use crate::knowledge::RUNTIMES;
use crate::model::event::{Body, LeakedObject, Leaks};
use crate::model::{Address, Tool};
use crate::run::deadlock::Watch;
use crate::run::folder::{EVERYONE_WRITES, set_mode};
use crate::run::launch::Launch;
use crate::run::signals::Signals;
use crate::run::tracer::{Trace, Tracer};
use crate::run::{child, procfs, witness};
use crate::triage::Triage;

/// The runtime tells the tracer of its end only if leaks fail the program. The tracer looks for the
/// program's variables on the real stack.
const OPTIONS: &str = "report_objects=1:max_leaks=0:exitcode=23:abort_on_error=0:log_exe_name=0:\
    log_suffix='':strip_path_prefix='':detect_stack_use_after_return=0:malloc_context_size=64";
const PREFIX: &str = "report";

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Conditions {
    pub(super) whole_stacks: bool,
    /// Whether to discount stacks and registers, where a stale pointer can hide a leak.
    pub(super) ignores_stacks: bool,
}

pub(super) enum Failure {
    /// The accurate unwinder hung it.
    Deadlock,
    /// With a clause that says what happened.
    Other(String),
}

pub(super) struct Laboratory<'a> {
    pub(super) triage: &'a Triage<'a>,
    pub(super) folder: &'a Path,
    pub(super) signals: &'a Signals,
    pub(super) tracer: Option<Tracer>,
    /// The user's own `LD_AUDIT`.
    pub(super) audit: Option<OsString>,
    /// What the first run gave its processes beyond their variables.
    pub(super) options: &'static str,
    pub(super) static_tls: u64,
    pub(super) timeout: Duration,
    pub(super) runs: usize,
}

impl Laboratory<'_> {
    /// The leak reports of the processes, each record with its proof where they were traced.
    pub(super) fn run(
        &mut self,
        launch: &Launch,
        conditions: Conditions,
    ) -> Result<Vec<Leaks>, Failure> {
        self.runs += 1;
        let folder = self.folder.join(format!("rerun-{}", self.runs));
        let unstarted =
            |error: io::Error| Failure::Other(format!("it could not be started ({error})"));
        fs::create_dir(&folder)
            .and_then(|()| set_mode(&folder, EVERYONE_WRITES))
            .map_err(unstarted)?;
        let mut command = self.prepared(launch, conditions, &folder).command();
        child::isolate(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()));
        let mut process = command.spawn().map_err(unstarted)?;
        let ending = self.watch(&mut process, &folder);
        child::kill(&mut process);
        procfs::marked_with(folder.as_os_str().as_encoded_bytes())
            .into_iter()
            .for_each(procfs::kill);
        // It fails only for a process that has been waited for.
        let _ = process.wait();

        let (exit, traces) = ending?;
        if let Some(trace) = traces.iter().find(|trace| trace.end.status != 0) {
            return Err(Failure::Other(format!("it failed (exit status: {})", trace.end.status)));
        }
        let mut files =
            Vec::from_iter(folder.read_dir().map_err(unstarted)?.flatten().map(|it| it.path()));
        files.sort();
        let mut reports = Vec::from_iter(files.iter().flat_map(|file| leaks_in(file, self.triage)));
        if reports.is_empty() && !exit.success() {
            return Err(Failure::Other(format!("it failed ({exit})")));
        }
        for report in &mut reports {
            let trace =
                traces.iter().find(|trace| report.pid.map(u64::from) == Some(trace.end.pid));
            trace.into_iter().for_each(|trace| annotate(report, trace, self.triage));
        }
        // The run's folder goes in the end anyway.
        let _ = fs::remove_dir_all(folder);
        Ok(reports)
    }

    fn prepared(&self, launch: &Launch, conditions: Conditions, folder: &Path) -> Launch {
        let mut launch = launch.clone();
        let mut options = OsString::from(format!(
            "{OPTIONS}:fast_unwind_on_malloc={}:",
            u8::from(!conditions.whole_stacks)
        ));
        options.push(if conditions.ignores_stacks { "use_stacks=0:use_registers=0:" } else { "" });
        options.push(assignment("log_path", folder.join(PREFIX).as_os_str()).unwrap_or_default());
        // A runtime reads several variables, and the last wins.
        for sanitizer in
            [Tool::Asan, Tool::Lsan, Tool::Ubsan].into_iter().filter_map(|it| RUNTIMES.of_tool(it))
        {
            launch.append(&sanitizer.variable, self.options);
            launch.append(&sanitizer.variable, &options);
        }
        launch.variables.remove(std::ffi::OsStr::new("LD_AUDIT"));
        let tracer = self.tracer.iter().map(|it| it.library().as_os_str());
        self.audit
            .as_deref()
            .into_iter()
            .chain(tracer)
            .for_each(|it| launch.append("LD_AUDIT", it));
        launch.append(witness::TUNABLE.0, witness::NO_STACK_CACHE);
        launch.append(
            witness::TUNABLE.0,
            format!("{}{:#x}", witness::TUNABLE.1, self.static_tls + witness::SURPLUS),
        );
        launch
    }

    fn watch(
        &mut self,
        process: &mut std::process::Child,
        folder: &Path,
    ) -> Result<(ExitStatus, Vec<Trace>), Failure> {
        let (start, mut deadlocks, mut traces) = (Instant::now(), Watch::new(folder), Vec::new());
        let leaked = |pid| {
            let records = leaks_in(&folder.join(format!("{PREFIX}.{pid}")), self.triage)
                .into_iter()
                .flat_map(|it| it.records);
            records.flat_map(|it| it.objects).map(|it| (it.address.0, it.size)).collect()
        };
        loop {
            traces.extend(self.tracer.iter_mut().flat_map(|it| it.serve(self.triage, &leaked)));
            match process.try_wait() {
                Ok(Some(exit)) => return Ok((exit, traces)),
                _ if self.signals.interrupted() => {
                    return Err(Failure::Other("it was interrupted".into()));
                }
                _ if !deadlocks.kill_hung().is_empty() => return Err(Failure::Deadlock),
                _ if start.elapsed() > self.timeout => {
                    return Err(Failure::Other(format!(
                        "it did not end within its time limit of {} s",
                        self.timeout.as_secs_f64()
                    )));
                }
                _ => thread::sleep(Duration::from_micros(500)),
            }
        }
    }
}

/// The parser bounds how many blocks it keeps, and a proof needs them all, so they are read here.
fn leaks_in(file: &Path, triage: &Triage<'_>) -> Vec<Leaks> {
    let (text, mut reports) = (fs::read(file).unwrap_or_default(), Vec::new());
    triage.parse_text(PREFIX, &mut &text[..], &mut |event| {
        if let Body::Leaks(leaks) = event.body {
            reports.push(leaks);
        }
    });
    let text = String::from_utf8_lossy(&text);
    let lines = Vec::from_iter(text.lines());
    for record in reports.iter_mut().flat_map(|report| &mut report.records) {
        let rest = lines.iter().skip(record.line as usize).filter_map(|line| object(line));
        record.objects = rest.take(record.blocks as usize).collect();
    }
    reports
}

/// `0x602000000010 (24 bytes)`
fn object(line: &str) -> Option<LeakedObject> {
    let (address, size) = line.strip_prefix("0x")?.strip_suffix(" bytes)")?.split_once(" (")?;
    Some(LeakedObject {
        address: Address(u64::from_str_radix(address, 16).ok()?),
        size: size.parse().ok()?,
    })
}
