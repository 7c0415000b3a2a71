//! Ways in which a report could get lost under `sanlog run`, or `run` could change what passes.

use serde_json::{Value, json};

use super::{DANGLE, Ended, OVERFLOW, OVERRUN, run, steps};
use crate::common::Scratch;

#[track_caller]
fn assert_found(scratch: &Scratch, script: &str, lines: &[u64]) -> Ended {
    let ended = run(scratch, script);
    assert_eq!(ended.assert_status(1, script).lines(), lines, "{script}{}", ended.story());
    ended
}

fn tests(ended: &Ended) -> Value {
    ended.findings().iter().map(|finding| finding["tests"].clone()).collect()
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), symbolizer(compiler))]
fn a_log_path_is_followed_wherever_it_is_set(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write("options", "log_path=included");
    scratch.write("options.steps", "log_path=sub/per-program");
    scratch.write("sub/hidden.sh", "cd sub; export ASAN_OPTIONS=log_path=below; ../steps d; true");
    for script in [
        "export ASAN_OPTIONS=log_suffix=_ci; run -- sh -c './steps d; true'",
        "export ASAN_OPTIONS=log_path=own:log_suffix=_1.x:log_exe_name=1; run -- sh -c './steps d; true'",
        "export ASAN_OPTIONS=include=options; run -- sh -c './steps d; true'",
        "export ASAN_OPTIONS=include=options.%b; run -- sh -c './steps d; true'",
        "export TMPDIR=$PWD/sub ASAN_OPTIONS=log_path=%t/%p/r; run -- sh -c './steps d; true'",
        "run -- env ASAN_OPTIONS=log_path=sub/ sh -c './steps d; true'",
        "run -- sh sub/hidden.sh",
        "export TSAN_OPTIONS=log_path=unread; run -- sh -c './steps d 2>/dev/null; true'",
    ] {
        assert_found(&scratch, script, &[DANGLE]);
    }
    scratch.build("test -s included.* && test -s sub/below.*");
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), symbolizer(compiler), "cmake", "ctest")]
fn ctest_memcheck_keeps_its_reports_and_their_tests(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nset(MEMORYCHECK_TYPE AddressSanitizer)
         include(CTest)\nadd_test(a ../steps d)\nadd_test(b ../steps o)",
    );
    scratch.build("cmake -B b");
    let ended = assert_found(&scratch, "cd b; run -- ctest -T memcheck", &[DANGLE, OVERRUN]);
    assert_eq!(tests(&ended), json!([["a"], ["b"]]));
    assert!(scratch.read("b/Testing/Temporary/MemoryChecker.1.log").contains("use-after-free"));
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(
    asan(compiler),
    ubsan(compiler),
    symbolizer(compiler),
    succeeding("unshare -rpf --mount-proc true")
)]
fn two_processes_with_one_pid_keep_both_reports(compiler: &str) {
    let scratch = steps(compiler);
    let alone = "unshare -rpf --mount-proc ./steps";
    for joint in [";", "&"] {
        let script = format!("run -- sh -c '{alone} d {joint} {alone} o; wait' ");
        assert_found(&scratch, &script, &[DANGLE, OVERRUN]);
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(
    asan(compiler),
    ubsan(compiler),
    symbolizer(compiler),
    succeeding("setpriv --reuid 65534 true")
)]
fn a_child_of_another_user_is_heard(compiler: &str) {
    let scratch = steps(compiler);
    let script = "chmod 755 .; umask 077; mkdir private; export TMPDIR=$PWD/private
        run -- sh -c 'setpriv --reuid 65534 --regid 65534 --clear-groups ./steps d 2>/dev/null; true'";
    assert_found(&scratch, script, &[DANGLE]);
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"))]
fn a_child_that_outlives_the_command_is_waited_for_and_then_named() {
    let scratch = steps("gcc");
    assert_found(&scratch, "run -- sh -c './steps sssd >/dev/null 2>&1 &'", &[DANGLE]);
    assert_found(&scratch, "run -- sh -c '(sleep 0.3; ./steps d) >/dev/null 2>&1 &'", &[DANGLE]);
    let script = "run -- sh -c './steps sssssssssssssssssssd & echo $! > pid'; s=$?; kill $(cat pid); exit $s";
    let problem = run(&scratch, script).assert_status(2, script).result["problems"][0].clone();
    assert!(
        problem["input"] == "steps" && problem["message"].to_string().contains("10 s"),
        "{problem}"
    );
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), symbolizer(compiler), "ctest", "pytest-3")]
fn a_report_that_a_test_swallows_is_seen(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write(
        "test_a.py",
        "import subprocess\ndef test_sum():\n subprocess.run(['./steps', 'u'], check=True)\n",
    );
    assert_eq!(
        tests(&assert_found(&scratch, "run -- pytest-3 -q", &[OVERFLOW])),
        json!([["test_sum"]])
    );
    assert_found(&scratch, "run -- sh -c './steps u 2>&1 | cat'", &[OVERFLOW]);
    scratch.build(r#"! "$SANLOG" run --report baseline=known -- ./steps u"#);
    run(&scratch, "run --baseline known -- sh -c './steps u 2>/dev/null'")
        .assert_status(0, "the same bug");

    scratch.write(
        "CTestTestfile.cmake",
        "add_test(a sh -c \"./steps ud 2>/dev/null; true\")\nadd_test(b steps o)",
    );
    let ended = assert_found(&scratch, "run -- ctest", &[OVERFLOW, DANGLE, OVERRUN]);
    assert_eq!(tests(&ended), json!([["a"], ["a"], ["b"]]));
    // The second run overwrites the log of the first.
    scratch.write("CTestTestfile.cmake", "add_test(a steps u)\nadd_test(b steps 0)");
    assert_found(&scratch, "run -- sh -c 'ctest -R a; ctest -R b'", &[OVERFLOW]);
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "ctest")]
fn a_test_that_looks_for_a_report_still_sees_it(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write(
        "CTestTestfile.cmake",
        "add_test(a steps u)\nset_tests_properties(a PROPERTIES FAIL_REGULAR_EXPRESSION \"runtime error\")",
    );
    scratch.write("ci.sh", "ctest -Q");
    assert_eq!(run(&scratch, "run -- sh ci.sh").result["command"]["status"], 8);
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), symbolizer(compiler), "autoreconf", "automake", "make")]
fn automake_keeps_its_logs_and_its_tap_tests_their_names(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write(
        "configure.ac",
        "AC_INIT(p,1)\nAM_INIT_AUTOMAKE(foreign)\nAC_REQUIRE_AUX_FILE([tap-driver.sh])\nAC_OUTPUT(Makefile)\n",
    );
    scratch.write(
        "Makefile.am",
        "TEST_EXTENSIONS = .tap .test\nTESTS = a.tap b.tap c.tap sub/d.test
TAP_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/tap-driver.sh\n",
    );
    scratch.write("a.tap", "#!/bin/sh\necho 1..2; echo ok 1; ./steps u; echo ok 2");
    scratch.write("b.tap", "#!/bin/sh\necho 1..2; echo ok 1; exec ./steps d");
    scratch.write("c.tap", "#!/bin/sh\necho 1..2; echo not ok 1; echo ok 2");
    scratch.write("sub/d.test", "#!/bin/sh\n./steps o");
    scratch.build("chmod +x *.tap sub/*; autoreconf -i; ./configure");
    let account = json!([
        {"name": "a.tap", "outcome": "passed", "verdict": "user-bug"},
        {"name": "b.tap", "outcome": "failed", "verdict": "user-bug"},
        {"name": "c.tap", "outcome": "failed", "verdict": null},
        {"name": "sub/d.test", "outcome": "failed", "verdict": "user-bug"},
    ]);
    for script in ["run -- make -j2 check", r#""$SANLOG" triage --format json *.log sub"#] {
        assert_eq!(
            assert_found(&scratch, script, &[OVERFLOW, DANGLE, OVERRUN]).result["tests"],
            account
        );
    }
    assert!(scratch.read("test-suite.log").contains("heap-use-after-free"));
}

/// From 1.3 on, Meson makes UBSan halt unless its variable is set.
#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "ninja", meson_since(1, 3))]
fn the_same_tests_pass_under_meson_as_without_sanlog(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write(
        "meson.build",
        "project('p')\ntest('halts', find_program('steps'), args: 'u')
         test('own', find_program('steps'), args: 'u', env: ['UBSAN_OPTIONS=halt_on_error=0'])\n",
    );
    scratch.build("${NEW_MESON:-meson} setup m");
    for (before, command) in [
        ("", "${NEW_MESON:-meson} test -C m"),
        ("", "ninja -C m test"),
        ("export UBSAN_OPTIONS=color=never;", "${NEW_MESON:-meson} test -C m"),
    ] {
        let results =
            || scratch.read("m/meson-logs/testlog.json").matches(r#""result": "OK""#).count();
        scratch.shell(&format!("{before} {command}"));
        let passed = results();
        let ended = run(&scratch, &format!("{before} run --excuse --fail-on none -- {command}"));
        assert_eq!(
            (results(), passed),
            (passed, if before.is_empty() { 1 } else { 2 }),
            "{before} {command}"
        );
        assert_eq!(ended.assert_status(0, command).lines(), [OVERFLOW; 2]);
    }
}

/// As on a system whose loader has no `LD_AUDIT`.
#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), succeeding("unshare -rm mount -t tmpfs none /mnt"))]
fn a_run_that_cannot_watch_its_processes_still_gathers_reports() {
    let scratch = steps("gcc");
    let unwatched = |rest: &str| {
        let mount =
            "mount -t tmpfs -o noexec none t; export TMPDIR=$PWD/t ASAN_OPTIONS=log_suffix=_ci";
        format!(
            "chmod 755 .; mkdir -p t; unshare -rm sh -c '{mount}; \"$SANLOG\" run --format json {rest}'"
        )
    };
    assert_found(&scratch, &unwatched(r#"-- sh -c "./steps d 2>/dev/null; true""#), &[DANGLE]);
    run(&scratch, &unwatched("--require address -- ./steps 0"))
        .assert_status(0, "the command names it");
    run(&scratch, &unwatched(r#"--require address -- sh -c "./steps 0""#))
        .assert_status(2, "nothing does");
    run(&scratch, &unwatched("--excuse --fail-on none -- ./steps d")).assert_status(1, "no excuse");
}

#[apply(test!)]
#[needs("gcc", "valgrind")]
fn a_program_that_is_clean_under_valgrind_stays_so() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int main(void) { return 0; }");
    let script = "gcc a.c; run -- valgrind -q --error-exitcode=9 ./a.out";
    assert!(run(&scratch, script).assert_status(0, script).findings().is_empty());
}
