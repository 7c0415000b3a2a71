//! `sanlog show`, and the tests that reports are put on.

use super::groups::shop;
use crate::common::{Scratch, text};

/// The rest of the line of `output` that starts with `label`.
fn labelled<'o>(output: &'o str, label: &str) -> &'o str {
    output.lines().find_map(|line| line.trim_start().strip_prefix(label)).expect(output).trim()
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn the_hint_of_the_brief_output_shows_all_of_a_group() {
    let scratch = shop("gcc");
    let run = |script: &str| {
        text(&scratch.shell(&format!(
            "export XDG_CACHE_HOME=$PWD/cache; sanlog() {{ $SANLOG \"$@\"; }}; {script}"
        )))
    };
    for triage in [
        "sanlog triage first.log bump.log",
        "cat first.log bump.log | sanlog triage",
        "sanlog run -- sh -c './shop first; ./shop bump' | tail -n 20",
    ] {
        let brief = run(triage);
        assert!(brief.lines().count() <= 24 && !brief.contains("because"), "{brief}");
        let whole = run(labelled(&brief, "For stacks and facts:"));
        for part in [
            "these 2 findings",
            "because",
            "> 6 | static int first(",
            "> 36 | reset(&cart);",
            "_start",
            "SUMMARY: AddressSanitizer",
        ] {
            assert!(whole.contains(part), "{part} in {whole}");
        }
    }

    let findings = scratch.findings(&["triage", "all.log"]);
    let id = findings.iter().find(|it| it["location"]["function"] == "last").unwrap()["id"]
        .as_str()
        .unwrap();
    let from_log = run(&format!("sanlog show {} all.log", &id[..6]));
    assert_eq!(from_log.matches("ERROR: AddressSanitizer").count(), 1, "{from_log}");
    let from_result = run(&format!(
        "sanlog triage all.log --format json >all.json; rm -r src; sanlog show {id} all.json"
    ));
    assert_eq!(from_result, from_log);
    assert_eq!(scratch.findings(&["show", id, "all.log"]).len(), 1);
    scratch.sanlog(&["show", id, "all.log"]).assert().code(1);
    for (id, error) in [
        ("zz", "no finding or group has an id that starts with zz"),
        ("", "several ids start like that"),
    ] {
        let output = scratch.sanlog(&["show", id, "all.log"]).output().unwrap();
        assert!(output.status.code() == Some(2) && text(&output).contains(error), "{output:?}");
    }
}

const CASES: &str = r#"#include <cstdlib>
static int crash() { int *p = new int; delete p; return *p; }
#if defined GOOGLE
#include <gtest/gtest.h>
TEST(Pool, Fine) { puts("OTHER TEST"); }
TEST(Pool, Freed) { crash(); }
#elif defined CATCH
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
TEST_CASE("fine") { puts("OTHER TEST"); }
TEST_CASE("is freed") { crash(); }
#elif defined DOC
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
TEST_CASE("fine") { puts("OTHER TEST"); }
TEST_CASE("is freed") { crash(); }
#else
#include <cstdio>
int main(int count, char **) { return count > 1 ? puts("OTHER TEST") * 0 + 1 : crash(); }
#endif
"#;

#[apply(test!)]
#[each(runner = "ctest", "meson", "automake", "pytest", "googletest", "catch2", "doctest")]
#[needs(
    asan("g++"),
    "ctest",
    "meson",
    "autoreconf",
    "pytest-3",
    header("gtest/gtest.h"),
    header("catch2/catch.hpp"),
    header("doctest/doctest.h")
)]
fn the_command_that_show_gives_reruns_just_that_test(runner: &str) {
    let scratch = Scratch::new();
    scratch.write("a.cpp", CASES);
    scratch.write(
        "build/CTestTestfile.cmake",
        "add_test(\"pool (big)\" ../app)\nadd_test(\"pool (big) 2\" ../app 1)\n",
    );
    scratch.write("meson.build", "project('p')\napp = find_program('app')\ntest('other', app, args: '1')\ntest('pool big', app, suite: 'unit')\n");
    scratch.write(
        "configure.ac",
        "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    );
    scratch.write("Makefile.am", "TESTS = other.test pool.test\n");
    scratch.write("test_it.py", "import os\ndef test_other(): assert os.system('./app 1') == 0\nclass TestPool:\n  def test_big(self): assert os.system('./app') == 0\n");
    let (flags, tests) = match runner {
        "ctest" => ("", "ctest --test-dir build --output-on-failure"),
        "meson" => ("", "meson setup out; meson test -C out --print-errorlogs"),
        "automake" => (
            "",
            "echo ./app >pool.test; echo ./app 1 >other.test; chmod +x *.test; autoreconf -i; ./configure; make check; cat test-suite.log",
        ),
        "pytest" => ("", "pytest"),
        "googletest" => ("-DGOOGLE -lgtest -lgtest_main", "./app"),
        "catch2" => ("-DCATCH", "./app"),
        _ => ("-DDOC", "./app"),
    };
    scratch.build(&format!("g++ -g -w -fsanitize=address a.cpp {flags} -o app"));
    let run = |script: &str| {
        text(&scratch.shell(&format!("pytest() {{ pytest-3 \"$@\"; }}; export ASAN_OPTIONS=abort_on_error=1 VERBOSE=1; ({script}) 2>&1")))
    };
    scratch.write("tests.log", run(tests));
    let id = scratch.findings(&["triage", "tests.log"])[0]["id"].as_str().unwrap().to_owned();
    let again = run(labelled(&run(&format!("$SANLOG show {id} tests.log")), "rerun"));
    assert!(again.contains("heap-use-after-free") && !again.contains("OTHER TEST"), "{again}");
}

#[apply(test!)]
#[needs(asan("gcc"), "ctest")]
fn a_report_after_a_cut_off_run_is_not_put_on_its_last_test() {
    let scratch = shop("gcc");
    scratch.write(
        "CTestTestfile.cmake",
        "add_test(totals ./shop first)\nadd_test(rounding sh -c \"echo wrong; exit 1\")\n",
    );
    scratch.write("convert.c", "int main(void) { return *(volatile int *)0; }");
    scratch.build("gcc -g -fsanitize=address convert.c -o convert; ! ./convert 2>convert.log");
    let tests = |script: &str| {
        scratch.write("history", text(&scratch.shell(script)));
        let findings = scratch.findings(&["triage", "history"]);
        Vec::from_iter(
            findings.iter().map(|it| format!("{} {}", it["kind"], it["tests"]).replace('"', "")),
        )
    };
    let cut = |filter| format!("ctest --output-on-failure {filter} 2>&1 | sed '/tests passed/,$d'");
    let freed = "heap-use-after-free [totals]";
    for between in ["seq 100", "echo 'ann@box:~/shop$ ./convert x.csv'"] {
        assert_eq!(
            tests(&format!("{}; {between}; cat convert.log", cut(""))),
            ["SEGV []", freed],
            "{between}"
        );
    }
    // The test has had its own report, from another program.
    assert_eq!(tests(&format!("{}; cat convert.log", cut("-R totals"))), ["SEGV []", freed]);
    // A run that ends as it should vouches for all that its tests print.
    scratch.write("CTestTestfile.cmake", "add_test(script sh -c \"seq 100; ./convert\")\n");
    assert_eq!(tests("ctest --output-on-failure"), ["SEGV [script]"]);
}
