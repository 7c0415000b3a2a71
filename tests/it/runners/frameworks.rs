//! Frameworks that run many cases in one program.

use super::{FLAGS, assert_account, planted, sources};
use crate::common::Scratch;

#[apply(test!)]
#[needs(
    asan("gcc"),
    ubsan("gcc"),
    "g++",
    header("gtest/gtest.h"),
    library("gtest"),
    library("gtest_main"),
    "ctest"
)]
fn googletest_alone_and_under_other_runners() {
    let scratch = planted();
    scratch.build(&format!("g++ {FLAGS} googletest.cpp -lgtest -lgtest_main -o cases"));

    // A leak is found at exit, so it is no case's.
    let script = "./cases --gtest_color=yes --gtest_print_time=0 --gtest_filter=-Last.*";
    let expected = [
        "lsan: ",
        "ubsan: Small/Sum.Overflows/1",
        "passed Small/Sum.Overflows/1 (user-bug)",
        "failed Small/Sum.Overflows/2 (no report)",
        "failed Typed/0.Fails (no report)",
    ];
    assert_account(&scratch, script, &expected);

    let crash = ["asan: Last.Freed", "failed Last.Freed (user-bug)"];
    let script = "./cases --gtest_filter=Last.*; ./planted overflows";
    assert_account(&scratch, script, &[&crash[..], &["ubsan: "]].concat());
    assert_account(&scratch, "./cases --gtest_filter=Last.*; echo 'FAIL: cases'", &crash);

    scratch.write(
        "CTestTestfile.cmake",
        "add_test(most ./cases --gtest_filter=-Last.*)
        add_test(Last.Freed ./cases --gtest_filter=Last.Freed)\n",
    );
    let most = ["lsan: most", "ubsan: most > Small/Sum.Overflows/1", "failed most (user-bug)"];
    for script in ["ctest -V -j2", "ctest --output-on-failure -j2"] {
        assert_account(&scratch, script, &[&crash[..], &most].concat());
    }
}

/// The reports come after the heading of an earlier case, which must not get them.
fn assert_only_a_crash_is_named(scratch: &Scratch) {
    let others = ["ubsan: ", "failed pool fails (no report)"];
    let crash = ["asan: pool is freed", "failed pool is freed (user-bug)"];
    assert_account(scratch, "ASAN_OPTIONS=abort_on_error=1 ./cases", &[others, crash].concat());
}

#[apply(test!)]
#[needs(asan("g++"), ubsan("g++"), header("catch2/catch.hpp"), library("Catch2WithMain"))]
fn catch2_names_a_case_after_its_crash() {
    let scratch = sources();
    let catch2 = "-include catch2/catch.hpp cases.cpp -lCatch2WithMain";
    scratch.build(&format!("g++ {FLAGS} {catch2} -o cases"));
    assert_only_a_crash_is_named(&scratch);
    assert_account(&scratch, "./cases", &["asan: ", "ubsan: ", "failed pool fails (no report)"]);
}

#[apply(test!)]
#[needs(asan("g++"), ubsan("g++"), header("doctest/doctest.h"))]
fn doctest_names_a_case_after_its_crash() {
    let scratch = sources();
    scratch.build(&format!(
        "g++ -DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN -c -include doctest/doctest.h -x c++ /dev/null -o main.o
        g++ {FLAGS} -include doctest/doctest.h cases.cpp main.o -o cases"
    ));
    assert_only_a_crash_is_named(&scratch);
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "pytest")]
fn pytest_with_and_without_capture() {
    let scratch = planted();
    let long = format!("test_leaks{}", "_and_more".repeat(8));
    scratch.write(
        "test_app.py",
        format!(
            "import pytest, subprocess
def run(what): assert subprocess.call(['./planted', what]) == 0
class TestPool:
    def test_freed(self): run('freed')
def {long}(): run('leaks')
@pytest.mark.parametrize('how', ['a b'])
def test_overflows(how): run('overflows')
def test_passes(): run('passes')
def test_fails(): run('fails')
"
        ),
    );
    let failures = [
        "asan: TestPool.test_freed",
        &format!("lsan: {long}"),
        "failed TestPool.test_freed (user-bug)",
        &format!("failed {long} (user-bug)"),
        "failed test_fails (no report)",
    ];
    assert_account(&scratch, "pytest -q", &failures);
    let passes = ["ubsan: test_overflows[a b]", "passed test_overflows[a b] (user-bug)"];
    for script in ["pytest -v -rA", "pytest -s -v"] {
        assert_account(&scratch, script, &[&failures[..], &passes].concat());
    }
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "cargo", "rustc", "cc")]
fn cargo_test_on_one_thread_and_on_several() {
    let scratch = planted();
    scratch.write("Cargo.toml", "[package]\nname = 'demo'\nedition = '2021'\n[workspace]\n");
    scratch.write(
        "src/lib.rs",
        r#"#[cfg(test)]
        fn planted(what: &str) -> std::process::Output {
            let mut command = std::process::Command::new("./planted");
            if what == "overflows" {
                command.stderr(std::process::Stdio::inherit());
            }
            command.arg(what).output().unwrap()
        }
        #[test] fn freed() { panic!("\n{}", String::from_utf8_lossy(&planted("freed").stderr)) }
        #[test] fn overflows() { planted("overflows"); }
        "#,
    );
    // On several threads, output that is not captured may be any case's.
    for (threads, ubsan) in [(1, "ubsan: demo > overflows"), (2, "ubsan: demo")] {
        let script = format!("cargo test --target-dir target -- --test-threads {threads}");
        assert_account(&scratch, &script, &["asan: demo > freed", ubsan, "failed demo (user-bug)"]);
    }
}
