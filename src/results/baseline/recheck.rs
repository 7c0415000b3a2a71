//! Whether a result could have shown a finding of the baseline that it lacks.

use foldhash::HashSet;

use super::file::Entry;
use crate::knowledge::RUNTIMES;
use crate::model::{Command, Report, Tool, Verdict, without_case};

pub(super) struct Recheck<'r> {
    report: &'r Report,
    /// The tests that passed, or that came as far as the check for leaks at their exit.
    finished: HashSet<&'r str>,
    /// The tools that printed a report.
    tools: HashSet<Tool>,
    has_mismatch: bool,
}

impl<'r> Recheck<'r> {
    pub(super) fn of(report: &'r Report) -> Self {
        let findings = || report.findings.iter();
        let leaked = findings().filter(|it| it.tool == Tool::Lsan).flat_map(|it| &it.tests);
        Self {
            report,
            finished: leaked.chain(&report.passed_tests).map(String::as_str).collect(),
            tools: findings().map(|finding| finding.tool).collect(),
            has_mismatch: findings().any(|it| it.verdict == Verdict::ToolchainMismatch),
        }
    }

    /// Why the absence of `entry` shows nothing, if that is so.
    pub(super) fn doubt(&self, entry: &Entry) -> Option<String> {
        if !self.report.is_complete() {
            return Some("Not all of the input was read.".to_owned());
        }
        let mut tests = entry.tests.iter().map(|name| without_case(name));
        if let Some(test) = tests.find(|test| !self.finished.contains(test)) {
            return Some(format!("Nothing shows that its test {test} ran to its end."));
        }
        let sanitizer = RUNTIMES.of_tool(entry.tool).filter(|_| !entry.routes.is_empty())?;
        let name = &sanitizer.name;
        if self.has_mismatch {
            return Some(format!("A toolchain mismatch may have kept {name} from checking."));
        }
        let Some(checked) = &self.report.checked else {
            // ASan's runtime holds LSan.
            let is_heap = |tool| matches!(tool, Tool::Asan | Tool::Lsan);
            let shows_it =
                |&tool: &Tool| tool == entry.tool || is_heap(tool) && is_heap(entry.tool);
            let doubt = format!("The log does not show that {name} was on; `sanlog run` would.");
            return (!self.tools.iter().any(shows_it)).then_some(doubt);
        };
        if let Some(program) = checked.missed_by(&sanitizer.flag).next() {
            return Some(format!("{name} did not check {program}."));
        } else if !checked.sanitizers.contains(&sanitizer.flag) {
            return Some(format!("{name} checked no program."));
        }
        let is_one_run = checked.programs.iter().map(|program| program.runs).sum::<u64>() == 1;
        let ended_early = |command: &Command| {
            let at_exit = is_one_run && self.tools.contains(&Tool::Lsan);
            !at_exit
                && (command.fails() && self.tools.is_empty()
                    || is_one_run && command.status != Some(0))
        };
        let ended_early =
            entry.tests.is_empty() && self.report.command.as_ref().is_some_and(ended_early);
        ended_early.then(|| "The command failed, perhaps before it came that far.".to_owned())
    }
}
