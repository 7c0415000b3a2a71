//! Which test printed each report, and the account of the tests, under the real runners.

mod frameworks;
mod suites;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Scratch, json, repository};

const FLAGS: &str = "-g -fsanitize=address,undefined";

/// A folder with the sources in `runners/`.
fn sources() -> Scratch {
    let scratch = Scratch::new();
    for name in ["planted.h", "planted.c", "googletest.cpp", "cases.cpp"] {
        scratch.write(name, std::fs::read(repository("tests/it/runners").join(name)).unwrap());
    }
    scratch
}

/// A folder in which `./planted WHAT` is a test with a planted bug.
fn planted() -> Scratch {
    let scratch = sources();
    scratch.build(&format!("gcc {FLAGS} planted.c -o planted"));
    scratch
}

/// Checks what sanlog makes of the output of `script`.
///
/// `expected` has a line `TOOL: TESTS` for each finding, and `OUTCOME NAME (VERDICT)` for each
/// test in the account, in any order.
#[track_caller]
fn assert_account(scratch: &Scratch, script: &str, expected: &[&str]) {
    scratch.shell(&format!("({script}) >output 2>&1"));
    let result = json(&scratch.sanlog(&["triage", "output", "--format", "json"]).output().unwrap());
    let list = |value: &Value| value.as_array().unwrap().clone();
    let word = |value: &Value| value.as_str().unwrap_or("no report").to_owned();
    let findings = list(&result["findings"]).into_iter().map(|finding| {
        let tests: Vec<_> = list(&finding["tests"]).iter().map(word).collect();
        format!("{}: {}", word(&finding["tool"]), tests.join(", "))
    });
    let tests = list(&result["tests"]).into_iter().map(|test| {
        format!("{} {} ({})", word(&test["outcome"]), word(&test["name"]), word(&test["verdict"]))
    });
    let found: BTreeSet<_> = findings.chain(tests).collect();
    let expected: BTreeSet<_> = expected.iter().map(|&line| line.to_owned()).collect();
    assert_eq!(found, expected, "{script}\n{}", scratch.read("output"));
}

#[apply(test!)]
fn output_that_ctest_prints_twice_counts_once() {
    let scratch = crate::common::Scratch::new();
    let report = "a.c:3:1: runtime error: division by zero\n";
    let run = format!(
        "    Start 1: mean\n1: {report}1/1 Test #1: mean ....***Failed    0.01 sec\n{report}"
    );
    scratch.write("twice.log", run.repeat(2));
    assert_eq!(scratch.findings(&["triage", "twice.log"])[0]["count"], 2);
}
