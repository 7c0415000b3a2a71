//! Logs as they come: in folders, archives and pipes, whole or damaged.

mod archives;
mod folders;
mod joined;
mod pipes;
mod runners;

use std::process::Output;

use serde_json::Value;

use crate::common::{Scratch, json};

/// A report of undefined behaviour at `line`, by which a test tells its findings apart.
fn report(line: u32) -> String {
    format!(
        "/work/app/sum.c:{line}:5: runtime error: signed integer overflow: \
         2147483647 + 1 cannot be represented in type 'int'\n"
    )
}

/// A folder with `a.log` and `b.log`, whose reports are at lines 1 and 2.
fn two_logs() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.log", report(1));
    scratch.write("b.log", report(2));
    scratch
}

/// What a triage found.
struct Triaged {
    status: i32,
    result: Value,
}

/// Runs `script`, in which `triage` is `sanlog triage --format json`.
fn triage(scratch: &Scratch, script: &str) -> Triaged {
    let define = r#"triage() { "$SANLOG" triage --format json "$@"; }"#;
    Triaged::from(scratch.shell(&format!("{define}\n{script}")))
}

impl From<Output> for Triaged {
    fn from(output: Output) -> Self {
        Self { status: output.status.code().unwrap(), result: json(&output) }
    }
}

impl Triaged {
    fn findings(&self) -> &[Value] {
        self.result["findings"].as_array().unwrap()
    }

    /// The source line of each finding, as often as it was counted.
    fn lines(&self) -> Vec<u64> {
        let number = |value: &Value| value.as_u64().unwrap();
        let repeated =
            |it: &Value| vec![number(&it["location"]["line"]); number(&it["count"]) as usize];
        let mut lines: Vec<_> = self.findings().iter().flat_map(repeated).collect();
        lines.sort();
        lines
    }

    #[track_caller]
    fn assert_whole(&self, lines: &[u64]) {
        assert_eq!((self.status, &*self.lines()), (1, lines), "{}", self.result["problems"]);
    }

    /// Checks that `input` is named for `reason`, and that the rest was still reported.
    #[track_caller]
    fn assert_partial(&self, lines: &[u64], input: &str, reason: &str) {
        let problems = &self.result["problems"];
        let is_it = |problem: &Value| {
            problem["input"] == input && problem["message"].as_str().unwrap().contains(reason)
        };
        assert!(problems.as_array().unwrap().iter().any(is_it), "{input}: {reason}: {problems}");
        assert_eq!((self.status, &*self.lines()), (2, lines), "{problems}");
    }
}
