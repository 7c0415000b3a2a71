//! What the output of a test says of why it failed.

use crate::knowledge::{RUNNER_LOGS, RUNTIMES};
use crate::model::Tool;

#[derive(Default)]
pub(super) struct Transcript {
    /// The first line that says that a check of the test's own has failed.
    failure: Option<String>,
    /// Whether there was one before the latest report. Frameworks print one for an abort too.
    failed_before_report: Option<bool>,
    /// The processes that printed a report other than one of leaks.
    pub(super) faulted: Vec<u32>,
}

impl Transcript {
    pub(super) fn read(&mut self, line: &str) {
        let header = line.split_once("==ERROR: ").or(line.split_once("==WARNING: "));
        let header = header.filter(|(_, text)| {
            let mut faults = RUNTIMES.sanitizers.iter().filter(|it| it.tool != Tool::Lsan);
            faults.any(|sanitizer| text.starts_with(&sanitizer.full_name))
        });
        if header.is_some() || line.contains(": runtime error: ") {
            self.failed_before_report = Some(self.failure.is_some());
            self.faulted
                .extend(header.and_then(|(lead, _)| lead.rsplit('=').next()?.parse::<u32>().ok()));
        } else if self.failure.is_none() && RUNNER_LOGS.own_failures.matches(line.trim()) {
            self.failure = Some(line.trim().to_owned());
        }
    }

    /// A line by which the test had failed before any sanitizer stopped it.
    pub(super) fn own_failure(&self) -> Option<&str> {
        self.failure.as_deref().filter(|_| self.failed_before_report != Some(false))
    }
}

/// What the command's own output says of how it went.
#[derive(Default)]
pub(super) struct Console {
    pub(super) transcript: Transcript,
    /// The first line by which a test timed out, or make failed on something other than a test.
    pub(super) timeout: Option<String>,
    pub(super) broken_target: Option<String>,
    /// The ids of pytest's cases that failed, and how many it counted.
    pub(super) pytest_failed: Vec<String>,
    pub(super) pytest_count: usize,
}

impl Console {
    pub(super) fn read(&mut self, line: &str) {
        self.transcript.read(line);
        let line = line.trim();
        if line.contains("***Timeout") {
            self.timeout.get_or_insert_with(|| line.to_owned());
        }
        // `make[2]: *** [Makefile:485: test-suite.log] Error 1`
        if let Some((_, error)) = line.split_once(": *** ").filter(|(it, _)| it.contains("make")) {
            let target =
                error.split_once("] ").and_then(|(place, _)| place.rsplit([' ', '[']).next());
            if target.is_none_or(|target| !RUNNER_LOGS.test_targets.matches(target)) {
                self.broken_target.get_or_insert_with(|| line.to_owned());
            }
        }
        // `FAILED tests/test_io.py::test_reads - assert 1 == 0`
        if let Some(id) = line.strip_prefix("FAILED ").filter(|id| id.contains("::")) {
            self.pytest_failed.push(id.split(" - ").next().unwrap_or(id).to_owned());
        }
        // `==== 2 failed, 5 passed, 1 error in 0.31s ====`
        if let Some((counts, _)) = line.trim_matches(['=', ' ']).rsplit_once(" in ") {
            let counts = counts.split(", ").filter_map(|count| count.split_once(' '));
            let bad = counts.filter(|(_, what)| ["failed", "error", "errors"].contains(what));
            self.pytest_count +=
                bad.filter_map(|(count, _)| count.parse::<usize>().ok()).sum::<usize>();
        }
    }
}
