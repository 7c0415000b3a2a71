//! `run --excuse`: a failure passes only if reports account for all of it.

use super::{Ended, run, steps};
use crate::common::{Scratch, json};

/// Each a test's command, and whether its failure is excused when all its findings pass the gate.
const TESTS: [(&str, bool); 11] = [
    ("steps l", true),
    ("steps d", true),
    ("steps ud", true),
    ("sh -c './steps 0 && ./steps d'", true),
    ("sh -c './steps d 2>/dev/null'", true),
    ("steps l3", false),
    ("steps la", false),
    ("steps ua", false),
    ("steps fd", false),
    ("steps 1", false),
    ("sh -c './steps d; ./steps 1'", false),
];

fn excusing(scratch: &Scratch, command: &str) -> Ended {
    run(scratch, &format!("run --excuse --fail-on none -- {command}"))
}

fn script(command: &str) -> String {
    let command = command
        .strip_prefix("sh -c ")
        .map(|it| it.trim_matches('\'').to_owned())
        .unwrap_or(format!("./{command}"));
    format!("#!/bin/sh\n{command}\n")
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "ctest")]
fn under_ctest(compiler: &str) {
    let scratch = steps(compiler);
    for (command, is_excused) in TESTS {
        let tests =
            format!("add_test(known steps o)\nadd_test(it {})", command.replace('\'', "\""));
        scratch.write("CTestTestfile.cmake", tests);
        excusing(&scratch, "ctest -j2").assert_status((!is_excused).into(), command);
    }
    scratch.write("CTestTestfile.cmake", "add_test(known steps o)");
    scratch.write("Makefile", "test:\n\tctest\nall: test broken\nbroken:\n\tfalse\n");
    for (command, status) in [
        ("ctest -Q", 0),
        ("make test", 0),
        ("sh -c 'ctest; s=$?; ls; exit $s'", 0),
        ("make all", 1),
        ("sh -c 'ctest; exit 3'", 1),
        ("sh -c 'ctest; ./steps 1'", 1),
        ("ctest --stop-on-failure", 1),
    ] {
        excusing(&scratch, command).assert_status(status, command);
    }
    run(&scratch, "run --excuse -- ctest").assert_status(1, "the finding fails the gate");
    run(&scratch, "run --fail-on none -- ctest").assert_status(1, "no excuse");

    for command in ["steps uss", r#"sh -c "./steps d; sleep 9""#] {
        let tests =
            format!("add_test(it {command})\nset_tests_properties(it PROPERTIES TIMEOUT 1)");
        scratch.write("CTestTestfile.cmake", tests);
        excusing(&scratch, "ctest").assert_status(1, command);
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "meson", "ninja")]
fn under_meson(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write(
        "meson.build",
        "project('p')\nhere = meson.project_source_root()
         test('known', find_program('steps'), args: 'o')
         test('it', find_program('it.sh'), workdir: here, env: ['UBSAN_OPTIONS=halt_on_error=0'])\n",
    );
    scratch.write("it.sh", "#!/bin/sh\n");
    scratch.build("chmod +x it.sh; meson setup m");
    for (command, is_excused) in TESTS {
        scratch.write("it.sh", script(command));
        excusing(&scratch, "meson test -C m --no-rebuild")
            .assert_status((!is_excused).into(), command);
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "autoreconf", "automake", "make")]
fn under_automake(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write(
        "configure.ac",
        "AC_INIT(p,1)\nAM_INIT_AUTOMAKE(foreign)\nAC_OUTPUT(Makefile a/Makefile)\n",
    );
    // The first folder fails, after which make would not come to the second.
    scratch.write("Makefile.am", "SUBDIRS = a .\nTESTS = it.test\n");
    scratch.write("a/Makefile.am", "TESTS = known.test\n");
    scratch.write("a/known.test", "#!/bin/sh\n../steps o\n");
    scratch.write("it.test", "");
    scratch.build("chmod +x it.test a/known.test; autoreconf -i; ./configure");
    for (command, is_excused) in TESTS {
        scratch.write("it.test", script(command));
        excusing(&scratch, "make check").assert_status((!is_excused).into(), command);
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "pytest-3")]
fn under_pytest(compiler: &str) {
    let scratch = steps(compiler);
    let test = |name: &str, command: &str| {
        format!(
            "import subprocess\ndef {name}():\n subprocess.run({command:?}, shell=True, check=True, capture_output=True)\n"
        )
    };
    scratch.write("test_known.py", test("test_known", "./steps o"));
    // What a captured program printed is not seen.
    for (command, is_excused) in TESTS.into_iter().filter(|(command, _)| *command != "steps fd") {
        scratch.write("test_it.py", test("test_it", &script(command)));
        excusing(&scratch, "pytest-3 -p no:cacheprovider")
            .assert_status((!is_excused).into(), command);
        scratch.build("rm -rf __pycache__");
    }
    for broken in ["def test_known():\n assert 0\n", "import absent\n"] {
        scratch.write("test_it.py", broken);
        excusing(&scratch, "pytest-3 --continue-on-collection-errors").assert_status(1, broken);
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler))]
fn of_one_program(compiler: &str) {
    let scratch = steps(compiler);
    for (command, is_excused) in TESTS {
        let command =
            if command.starts_with("sh") { command.to_owned() } else { format!("./{command}") };
        excusing(&scratch, &command).assert_status((!is_excused).into(), &command);
    }
    excusing(&scratch, "sh -c './steps d; exit 1'").assert_status(1, "a script's own status");
    excusing(&scratch, "env UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1 ./steps u")
        .assert_status(0, "halts");
    scratch.build(&format!("{compiler} -w -fsanitize=undefined -fno-sanitize-recover=all steps.c"));
    excusing(&scratch, "./a.out u").assert_status(0, "does not recover");
}

#[apply(test!)]
#[needs(asan("g++"), header("gtest/gtest.h"), library("gtest"), library("gtest_main"), "ctest")]
fn a_case_that_failed_before_the_crash_is_not_excused() {
    let scratch = Scratch::new();
    scratch.write(
        "t.cpp",
        "#include <gtest/gtest.h>\nTEST(A, Sum) { EXPECT_FALSE(getenv(\"SUM\")); }
         TEST(A, Take) { EXPECT_FALSE(getenv(\"TAKE\")); int *p = new int; delete p; *p = 1; }",
    );
    scratch.write("CTestTestfile.cmake", "add_test(t t)");
    scratch.build("g++ -g -w -fsanitize=address \"$PWD/t.cpp\" -lgtest_main -lgtest -o t");
    for command in ["./t", "ctest"] {
        for (variable, status) in [("NONE", 0), ("SUM", 1), ("TAKE", 1)] {
            let script = format!("export {variable}=1; run --excuse --fail-on none -- {command}");
            run(&scratch, &script).assert_status(status, &script);
        }
    }
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"))]
fn a_saved_result_fails_where_the_run_did() {
    let scratch = steps("gcc");
    let save = |name: &str, rest: &str| {
        scratch.shell(&format!(r#""$SANLOG" run --report json={name}.json {rest}"#))
    };
    save("good", "-- ./steps 0");
    save("bad", "-- ./steps 3");
    save("excused", "--excuse --report baseline=known -- ./steps d");
    let merge =
        |more: &[&str]| scratch.sanlog(&["merge", "good.json"]).args(more).output().unwrap();
    assert_eq!(merge(&["excused.json"]).status.code(), Some(1));
    assert_eq!(merge(&["excused.json", "--baseline", "known"]).status.code(), Some(0));
    assert_eq!(json(&merge(&["bad.json", "--format", "json"]))["command"]["status"], 3);
    for format in ["text", "sarif", "junit", "markdown", "github", "html"] {
        let output = merge(&["bad.json", "--format", format]);
        let shown = String::from_utf8_lossy(&output.stdout);
        assert!(shown.contains("The command failed (status 3)"), "{shown}");
        assert!(format != "junit" || shown.contains(r#"failures="1""#), "{shown}");
        assert_eq!(output.status.code(), Some(1));
    }
}
