//! Logs and saved results for the formats to show. Their project lies in `/ci/app`.

use serde_json::Value;

use crate::common::Scratch;

/// The arguments that triage `build.log` as a log of that project.
pub(super) const TRIAGE: &[&str] = &["triage", "build.log", "--project-root", "/ci/app"];
/// The arguments that show the result that [`hostile`] saves.
pub(super) const HOSTILE: &[&str] = &["merge", "hostile.json"];

/// Text that means something to a terminal, a CI runner, or a reader of HTML, XML or Markdown.
const PAYLOAD: &str = "\x1b[2J\u{9b}\u{202e}\0\r::error::pwned\n::add-mask::pwned ##[error]pwned \
    ##vso[task.complete] ##teamcity[buildProblem] %0A,col=9 </script></pre></details> \
    <img src=x onerror=pwned=1> \"><script>pwned=1</script> ]]> &amp; <!-- {0} \
    [pwned](https://evil.test) @pwned www.evil.test a\\|b | `\n```\n# pwned\n~~~\n```` ";

/// Each function's block is freed elsewhere, so that each is a bug of its own.
pub(super) fn use_after_free(function: &str, line: usize) -> String {
    let key: String = function.chars().filter(char::is_ascii_alphanumeric).take(12).collect();
    format!(
        "\
=================================================================
==70==ERROR: AddressSanitizer: heap-use-after-free on address 0x504000000014 at pc 0x55d1 bp 0x7ffd sp 0x7ffc
READ of size 4 at 0x504000000014 thread T0
    #0 0x55d1 in {function} /ci/app/src/queue.c:{line}:10
    #1 0x55d2 in main /ci/app/tests/queue_test.c:31:3
    #2 0x7f01 in __libc_start_main csu/../csu/libc-start.c:360:3

0x504000000014 is located 4 bytes inside of 40-byte region [0x504000000010,0x504000000038)
freed by thread T0 here:
    #0 0x7f02 in __interceptor_free ../../../../src/libsanitizer/asan/asan_malloc_linux.cpp:52
    #1 0x55d3 in queue_close /ci/app/src/close_{key}.c:7:3

previously allocated by thread T0 here:
    #0 0x7f03 in __interceptor_malloc ../../../../src/libsanitizer/asan/asan_malloc_linux.cpp:69
    #1 0x55d4 in queue_open /ci/app/src/queue.c:3:10

SUMMARY: AddressSanitizer: heap-use-after-free /ci/app/src/queue.c:{line}:10 in {function}
Shadow bytes around the buggy address:
=>0x504000000000: fa fa[fd]fd fd fd fd fa fa fa 00 00 00 00 05 fa
  0x504000000080: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
==70==ABORTING
"
    )
}

pub(super) const VENDOR_LEAK: &str = "\
==71==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 1640 byte(s) in 26 object(s) allocated from:
    #0 0x7f03 in __interceptor_malloc ../../../../src/libsanitizer/asan/asan_malloc_linux.cpp:69
    #1 0x7f04  (/opt/rocm-6.3.0/lib/libhsa-runtime64.so.1+0x4a1b2)
    #2 0x7f05  (/opt/rocm-6.3.0/lib/libhsa-runtime64.so.1+0x4b000)
    #3 0x7f06 in hsa_init (/opt/rocm-6.3.0/lib/libhsa-runtime64.so.1+0x4c000)
    #4 0x55d5 in main /ci/app/tests/gpu_test.c:9:3

SUMMARY: AddressSanitizer: 1640 byte(s) leaked in 26 allocation(s).
";

const OWN_LEAK: &str = "\
==72==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 400 byte(s) in 1 object(s) allocated from:
    #0 0x7f03 in __interceptor_malloc ../../../../src/libsanitizer/asan/asan_malloc_linux.cpp:69
    #1 0x55d6 in load_table /ci/app/src/table.c:12:9
    #2 0x55d7 in main /ci/app/tests/table_test.c:5:3

SUMMARY: AddressSanitizer: 400 byte(s) leaked in 1 allocation(s).
";

/// A finding with no source file.
pub(super) const NO_PTRACE: &str = "\
==73==LeakSanitizer has encountered a fatal error.
==73==HINT: LeakSanitizer does not work under ptrace (strace, gdb, etc)
";

/// `ctest -V` on seven tests, with three user bugs, a toolchain mismatch and a vendor's leak.
pub(super) fn ctest() -> String {
    let overflow = "/ci/app/src/sum.c:4:12: runtime error: signed integer overflow: \
        2147483647 + 1 cannot be represented in type 'int'\n";
    let tests = [
        ("queue_drain", &*use_after_free("drain", 14), "***Failed"),
        ("table_load", OWN_LEAK, "***Failed"),
        ("gpu_start", VENDOR_LEAK, "***Failed"),
        ("gpu_copy", VENDOR_LEAK, "***Failed"),
        ("traced", NO_PTRACE, "***Failed"),
        ("io_timeout", "waiting\n", "***Timeout"),
        ("sum_wraps", overflow, "   Passed"),
    ];
    let run = |((name, output, result), n): (&(&str, &str, &str), usize)| {
        let output: String = output.lines().map(|line| format!("{n}: {line}\n")).collect();
        format!(
            "test {n}\n    Start {n}: {name}\n\n{n}: Test command: /ci/app/build/{name}\n\
             {output}{n}/7 Test #{n}: {name} ..........{result}    0.02 sec\n"
        )
    };
    tests.iter().zip(1..).map(run).collect()
}

/// A folder whose `build.log` is `log`.
pub(super) fn with(log: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("build.log", log);
    scratch
}

/// A log of `bugs` different bugs, in `step_1`, `step_2` and so on.
pub(super) fn many(bugs: usize) -> String {
    (1..=bugs).map(|n| use_after_free(&format!("step_{n}"), 100 + n)).collect()
}

/// A log of `bugs` different bugs that take one line each.
pub(super) fn many_short(bugs: usize) -> String {
    (1..=bugs)
        .map(|n| format!("/ci/app/src/f{n}.c:3:1: runtime error: division by zero\n"))
        .collect()
}

/// A folder with the result of [`ctest`], in which all text that a log can set is hostile.
pub(super) fn hostile() -> Scratch {
    let scratch = with(&ctest());
    let mut result: Value = serde_json::from_str(&scratch.rendered(TRIAGE, "json")).unwrap();
    result["findings"][0]["location"]["source"] = "".into();
    result["findings"][0]["diagnosis"]["marks"][0]["source"] = "".into();
    result["findings"][0]["diagnosis"]["marks"][0]["role"] = PAYLOAD.into();
    result["problems"] = serde_json::json!([{"input": "", "message": "", "incomplete": false}]);
    poison(&mut result, false);
    scratch.write("hostile.json", result.to_string());
    scratch
}

fn poison(value: &mut Value, free_text: bool) {
    const FREE_TEXT: [&str; 22] = [
        "title", "message", "reason", "evidence", "fix", "function", "file", "path", "source",
        "module", "name", "version", "tests", "symbols", "target", "label", "input", "excerpt",
        "vendor", "summary", "rerun", "sentence",
    ];
    match value {
        Value::String(text) if free_text => text.insert_str(0, PAYLOAD),
        Value::Array(items) => items.iter_mut().for_each(|item| poison(item, free_text)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| poison(field, FREE_TEXT.contains(&&**key)));
        }
        _ => {}
    }
}

/// A folder where `build.log`, against `old.json`, has `added` new, `kept` known, `mended` gone.
pub(super) fn against_baseline() -> (Scratch, Vec<&'static str>) {
    let scratch = with(&(use_after_free("kept", 10) + &use_after_free("mended", 20)));
    scratch.write("old.json", scratch.rendered(TRIAGE, "json"));
    scratch.write("build.log", use_after_free("kept", 12) + &use_after_free("added", 30));
    (scratch, [TRIAGE, &["--baseline", "old.json"]].concat())
}
