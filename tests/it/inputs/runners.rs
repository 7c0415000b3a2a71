//! What test runners leave behind, often the same run in several forms.

use serde_json::{Value, json};

use super::{Triaged, report, triage};
use crate::common::Scratch;

const LEAK: &str = "\
==7==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 40 byte(s) in 2 object(s) allocated from:
    #0 0x7f10 in malloc (/usr/lib/libasan.so.8+0xb89cf)
    #1 0x5510 in main /work/app/sum.c:3

SUMMARY: AddressSanitizer: 40 byte(s) leaked in 2 allocation(s).
";

/// A folder in which `sh pass` prints the report at line 1, and `sh fail` that and a leak.
fn two_tests() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("pass", format!("cat >&2 <<'END'\n{}END\n", report(1)));
    scratch.write("fail", format!("cat >&2 <<'END'\n{}{LEAK}END\nexit 1\n", report(1)));
    scratch
}

/// Checks the findings of [`two_tests`], which the runner calls `failed` and `passed`.
#[track_caller]
fn assert_counted_once(found: &Triaged, failed: &str, passed: &str) {
    found.assert_whole(&[1, 1, 3]);
    let leak = found.findings().iter().find(|finding| finding["tool"] == "lsan").unwrap();
    assert_eq!((&leak["leaked"]["bytes"], &leak["tests"]), (&json!(40), &json!([failed])));
    let tests = found.result["tests"].as_array().unwrap().iter();
    let tests: Value = tests.map(|test| json!([test["name"], test["outcome"]])).collect();
    assert_eq!(tests, json!([[failed, "failed"], [passed, "passed"]]));
}

#[apply(test!)]
#[needs("ctest")]
fn ctest_keeps_a_run_in_several_forms() {
    let scratch = two_tests();
    scratch.write("b/CTestTestfile.cmake", "add_test(a sh ../fail)\nadd_test(b sh ../pass)\n");
    scratch.write("b/DartConfiguration.tcl", "BuildDirectory: .\nSourceDirectory: .\n");
    scratch.shell("cd b; ctest -T Test --output-junit junit.xml");
    for path in ["b", "b/junit.xml", "b/Testing/*/Test.xml"] {
        assert_counted_once(&triage(&scratch, &format!("triage {path}")), "a", "b");
    }
}

#[apply(test!)]
#[needs("meson", "ninja")]
fn meson_keeps_a_run_in_three_forms() {
    let scratch = two_tests();
    let test = |name, file| format!("test('{name}', find_program('sh'), args: files('{file}'))\n");
    scratch
        .write("meson.build", format!("project('p')\n{}{}", test("a", "fail"), test("b", "pass")));
    scratch.shell("meson setup b; meson test -C b");
    let log = scratch.read("b/meson-logs/testlog.json");
    let name =
        |line| serde_json::from_str::<Value>(line).unwrap()["name"].as_str().unwrap().to_owned();
    let mut names: Vec<_> = log.lines().map(name).collect();
    names.sort();
    for path in ["", "testlog.json", "testlog.junit.xml"] {
        let found = triage(&scratch, &format!("triage b/meson-logs/{path}"));
        assert_counted_once(&found, &names[0], &names[1]);
    }
}

#[apply(test!)]
fn automake_repeats_its_failed_tests() {
    let scratch = Scratch::new();
    scratch.write("t/a.log", report(1) + LEAK);
    scratch.write("t/a.trs", ":test-result: FAIL\n");
    scratch.write("t/b.log", report(1));
    scratch.write("t/b.trs", ":test-result: PASS\n");
    scratch.write("t/test-suite.log", format!("FAIL: a\n=======\n\n{}{LEAK}", report(1)));
    assert_counted_once(&triage(&scratch, "triage t"), "a", "b");
}

#[apply(test!)]
fn bazel_names_a_test_by_its_path() {
    let scratch = Scratch::new();
    for (name, log, errors) in [("a", report(1) + LEAK, 1), ("b", report(1), 0)] {
        let error = r#"<error message="exited with error code 1"></error>"#.repeat(errors);
        let xml = format!(
            r#"<testsuites><testsuite name="net/{name}" failures="0" errors="{errors}">
            <testcase name="net/{name}" status="run">{error}</testcase><system-out>
            Generated test.log (if the file is not UTF-8, then this may be unreadable):
            <![CDATA[{log}]]></system-out></testsuite></testsuites>"#
        );
        scratch.write(&format!("cache/net/{name}/test.log"), log);
        scratch.write(&format!("cache/net/{name}/test.xml"), xml);
    }
    let found = triage(&scratch, "ln -s cache bazel-testlogs; triage bazel-testlogs");
    assert_counted_once(&found, "//net:a", "//net:b");
    assert_eq!(found.findings()[0]["seen"][0]["input"], "bazel-testlogs/net/a/test.log");
}

#[apply(test!)]
#[needs("zip")]
fn a_github_download_has_each_job_whole_and_in_steps() {
    let scratch = Scratch::new();
    scratch.write("0_gcc.txt", report(1) + &report(1) + &report(2));
    scratch.write("gcc/1_Build.txt", report(1));
    scratch.write("gcc/2_Test.txt", report(1) + &report(3));
    scratch.write("1_clang.txt", report(1));
    triage(&scratch, "zip -qr - . | triage").assert_whole(&[1, 1, 1, 2, 3]);
}

#[apply(test!)]
fn equal_logs_of_different_runs_add_up() {
    let scratch = Scratch::new();
    for log in ["gcc/Testing/Temporary/LastTest.log", "clang/Testing/Temporary/LastTest.log"] {
        scratch.write(log, report(1));
    }
    triage(&scratch, "triage .").assert_whole(&[1, 1]);
}
