//! A project with old bugs adopts the gate, is edited, and must be red exactly when it should.

mod edits;
mod excuse;
mod init;
mod lost;
mod require;

use std::process::Output;

use serde_json::Value;

use crate::common::{Scratch, json, text};

/// Each letter of its argument is a step, and a digit is its exit status.
const STEPS: &str = r#"#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int overflow(int n) { return n + INT_MAX; }
int dangle(void) { char *volatile p = malloc(4); free(p); return *p; }
int overrun(void) { char *volatile p = malloc(4); return p[4]; }
void leak(void) { for (int n = 9; n--;) { char *volatile p = malloc(4); p = 0; } }
int main(int argc, char **argv) {
    for (char *step = argv[1]; *step; ++step) {
        if (*step == 'u') overflow(argc);
        if (*step == 'd') dangle();
        if (*step == 'o') overrun();
        if (*step == 'l') leak();
        if (*step == 'a') abort();
        if (*step == 's') sleep(1);
        if (*step == 'f') fputs("FAIL: the sum is wrong\n", stderr);
        if (*step >= '0' && *step <= '9') return *step - '0';
    }
}
"#;
const OVERFLOW: u64 = 5;
const DANGLE: u64 = 6;
const OVERRUN: u64 = 7;

/// A folder with the program `steps`.
fn steps(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("steps.c", STEPS);
    scratch.build(&format!("{compiler} -g -w -fsanitize=address,undefined $PWD/steps.c -o steps"));
    scratch
}

/// How a command of sanlog's ended.
struct Ended {
    status: i32,
    result: Value,
    output: Output,
}

/// Runs `script`, in which `run` is `sanlog run --format json`.
fn run(scratch: &Scratch, script: &str) -> Ended {
    let define = r#"run() { "$SANLOG" run --format json "$@"; }"#;
    let output = scratch.shell(&format!("{define}\n{script}"));
    Ended { status: output.status.code().unwrap(), result: json(&output), output }
}

impl Ended {
    fn findings(&self) -> &[Value] {
        self.result["findings"].as_array().unwrap()
    }

    /// The source line of each finding, as often as it was counted.
    fn lines(&self) -> Vec<u64> {
        let each = |it: &Value| {
            vec![
                it["location"]["line"].as_u64().unwrap_or(0);
                it["count"].as_u64().unwrap() as usize
            ]
        };
        let mut lines: Vec<_> = self.findings().iter().flat_map(each).collect();
        lines.sort();
        lines
    }

    /// What went on, for a failed assertion.
    fn story(&self) -> String {
        let finding = |it: &Value| {
            format!("{} {} {} {}\n", it["kind"], it["location"], it["tests"], it["baseline_reason"])
        };
        let findings: String = self.findings().iter().map(finding).collect();
        let Self { result, output, .. } = self;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let last = Vec::from_iter(stderr.lines().rev().take(8));
        format!(
            "\n{findings}{}\n{}\n{}\n{last:#?}",
            result["command"], result["checked"], result["tests"]
        )
    }

    #[track_caller]
    fn assert_status(&self, status: i32, what: &str) -> &Self {
        assert_eq!(self.status, status, "{what}{}", self.story());
        self
    }
}

/// Runs `sanlog init -- COMMAND`, which must succeed, and gives what it printed.
#[track_caller]
fn init(scratch: &Scratch, command: &str) -> String {
    let output = scratch.shell(&format!(r#""$SANLOG" init -- {command}"#));
    assert_eq!(output.status.code(), Some(0), "{}", text(&output));
    text(&output)
}
