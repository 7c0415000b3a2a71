//! Runners that start each test as a program.

use super::{assert_account, planted};
use crate::common::Scratch;

/// The account of the tests that fail. Some modes show nothing of the others.
const FAILURES: [&str; 5] = [
    "asan: pool is freed",
    "lsan: leaks",
    "failed pool is freed (user-bug)",
    "failed leaks (user-bug)",
    "failed fails (no report)",
];
const PASSES: [&str; 2] = ["ubsan: overflows", "passed overflows (user-bug)"];

const VENDOR_LEAK: &str = "\
==7==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 40 byte(s) in 1 object(s) allocated from:
    #0 0x7f10 in malloc (/usr/lib/libasan.so.8+0xb89cf)
    #1 0x7f20  (/opt/rocm/lib/libhsa-runtime64.so.1+0x1234)
    #2 0x7f30 in hsa_init (/opt/rocm/lib/libhsa-runtime64.so.1+0x5678)
    #3 0x7f40 in hipInit (/opt/rocm/lib/libamdhip64.so.6+0x9abc)
    #4 0x5510 in main /work/app/draw.cpp:3

SUMMARY: AddressSanitizer: 40 byte(s) leaked in 1 allocation(s).
";

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "ctest", "script")]
fn ctest_in_every_mode() {
    let scratch = planted();
    let tests = ["overflows", "passes", "leaks", "fails"];
    let tests = tests.map(|name| format!("add_test({name} ./planted {name})\n")).concat();
    scratch.write("CTestTestfile.cmake", tests + "add_test(\"pool is freed\" ./planted freed)\n");
    let all = [&FAILURES[..], &PASSES].concat();
    for (script, expected) in [
        ("ctest -V", &all[..]),
        ("cat Testing/Temporary/LastTest.log", &all),
        ("ctest -VV -j5", &all),
        ("ctest -V --output-on-failure -j5 --max-width 2", &all),
        ("ctest -V -j5 | sed 's/^/2026-01-05T09:00:01.1234567Z tests-1  | /'", &all),
        ("ctest -V -j5 | sed 's/^/2: /'", &all),
        ("ctest -V -j5 | sed 's/^/[asan linux] /'", &all),
        ("ctest --output-on-failure -j5 --repeat until-pass:2", &FAILURES),
        ("TERM=xterm script -qc 'ctest --progress --output-on-failure -j5' /dev/null", &FAILURES),
        ("ctest -R 'fails|passes'", &["failed fails (no report)"]),
    ] {
        assert_account(&scratch, script, expected);
    }
}

#[apply(test!)]
#[needs("ctest")]
fn ctest_tests_fail_in_other_ways() {
    let scratch = Scratch::new();
    scratch.write("vendor", format!("cat <<END\n{VENDOR_LEAK}END\nexit 1"));
    scratch.write(
        "CTestTestfile.cmake",
        r#"add_test(hangs sleep 9)
        add_test(aborts sh -c "kill -ABRT $$")
        add_test(skips sh -c "exit 77")
        add_test(missing ./missing)
        add_test(draws sh vendor)
        set_tests_properties(hangs PROPERTIES TIMEOUT 0.2)
        set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
        "#,
    );
    let expected = [
        "failed hangs (no report)",
        "failed aborts (no report)",
        "failed missing (no report)",
        "failed draws (vendor-leak)",
        "lsan: draws",
    ];
    assert_account(&scratch, "ctest --output-on-failure", &expected);
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "meson", "ninja")]
fn meson_on_the_console_and_in_its_log() {
    let scratch = planted();
    scratch.write(
        "meson.build",
        "project('demo')
        planted = find_program('./planted')
        test('pool is freed', planted, args: 'freed')
        foreach name : ['overflows', 'passes', 'leaks', 'fails']
          test(name, planted, args: name)
        endforeach
        test('is meant to fail', planted, args: 'fails', should_fail: true)
        test('skips', find_program('sh'), args: ['-c', '../planted overflows; exit 77'])
        ",
    );
    scratch.build("meson setup build");
    let passes = ["ubsan: overflows, skips", PASSES[1], "unknown skips (user-bug)"];
    let all = [&FAILURES[..], &passes].concat();
    for (script, expected) in [
        ("meson test -C build --print-errorlogs", &FAILURES[..]),
        ("meson test -C build -v --num-processes 4", &all),
        ("meson test -C build -v --num-processes 1", &all),
        ("cat build/meson-logs/testlog.txt", &all),
    ] {
        assert_account(&scratch, script, expected);
    }
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "autoreconf", "automake", "make")]
fn automake_in_series_and_in_parallel() {
    let scratch = planted();
    scratch.write(
        "configure.ac",
        "AC_INIT([demo], [1])\nAM_INIT_AUTOMAKE([foreign])\n\
         AC_CONFIG_FILES([Makefile serial.mk])\nAC_OUTPUT\n",
    );
    let tests = "TESTS = overflows.test freed.test leaks.test fails.test passes.test\n\
                 XFAIL_TESTS = leaks.test\n";
    scratch.write("Makefile.am", tests);
    scratch.write("serial.mk.am", format!("AUTOMAKE_OPTIONS = serial-tests\n{tests}"));
    scratch.build(
        r#"for what in overflows freed leaks fails passes; do
            printf '#!/bin/sh\nexec ./planted %s\n' $what >$what.test
        done
        chmod +x *.test; autoreconf -i; ./configure"#,
    );
    let shown = [
        "asan: freed.test",
        "lsan: leaks.test",
        "failed freed.test (user-bug)",
        "passed leaks.test (user-bug)",
        "failed fails.test (no report)",
    ];
    assert_account(&scratch, "make -j5 check VERBOSE=1", &shown);
    assert_account(&scratch, "cat test-suite.log", &shown);
    let passes = ["ubsan: overflows.test", "passed overflows.test (user-bug)"];
    assert_account(&scratch, "make -f serial.mk check-TESTS", &[&shown[..], &passes].concat());
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"))]
fn bazel_and_piglit_as_they_word_it() {
    let scratch = planted();
    let bazel = "
        echo 'FAIL: //lib:pool (shard 1 of 2) (see /cache/testlogs/lib/pool/shard_1_of_2/test.log)'
        echo 'INFO: From Testing //lib:pool (shard 1 of 2):'
        echo '==================== Test output for //lib:pool (shard 1 of 2):'; ./planted freed
        echo 'INFO: From Executing genrule //lib:tables:'; ./planted leaks
        echo '==================== Test output for //:sum:'; ./planted overflows
        echo '//:sum        (cached) PASSED in 0.1s'
        echo '//lib:io              TIMEOUT in 60.0s'
        echo '//lib:pool             FAILED in 1 out of 2 in 0.3s'";
    let expected = [
        "asan: //lib:pool",
        "lsan: ",
        "ubsan: //:sum",
        "failed //lib:pool (user-bug)",
        "failed //lib:io (no report)",
        "passed //:sum (user-bug)",
    ];
    assert_account(&scratch, bazel, &expected);

    let piglit = r"
        printf 'running: spec/arb_foo/draw points\n[0/2]  |\r'; ./planted freed
        printf 'crash: spec/arb_foo/draw points  \n[1/2] crash: 1 \r'; ./planted leaks";
    let expected =
        ["asan: spec/arb_foo/draw points", "lsan: ", "failed spec/arb_foo/draw points (user-bug)"];
    assert_account(&scratch, piglit, &expected);
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "mpirun")]
fn the_ranks_of_mpirun_are_kept_apart() {
    let scratch = planted();
    scratch.shell(
        "mpirun --allow-run-as-root --oversubscribe --tag-output --timestamp-output \
         -n 3 sh -c './planted freed; true' >output 2>&1",
    );
    let [finding] = &scratch.findings(&["triage", "output"])[..] else {
        panic!("{}", scratch.read("output"))
    };
    assert_eq!(finding["location"]["function"], "freed");
    assert_eq!(finding["count"], 3);
}
