//! The main job from end to end: a CMake project, real ctest output, and a second run.

use serde_json::Value;

use crate::common::{Scratch, json, text};
use crate::suppress::{acme, assert_has, assert_lacks, rerun, rules};

const CMAKE: &str = r#"
cmake_minimum_required(VERSION 3.16)
project(planted C)
enable_testing()
add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)
find_library(ACME acme REQUIRED)
find_path(ACME_INCLUDE acme.h REQUIRED)
add_executable(app app.c)
target_include_directories(app PRIVATE ${ACME_INCLUDE})
target_link_libraries(app ${ACME})
foreach(name smoke widget label overrun overflow)
  add_test(NAME ${name} COMMAND app ${name})
endforeach()
"#;

const PROGRAM: &str = r#"#include <acme.h>
#include <string.h>
void make_widget(void) { sink = acme_create_widget(); }
void make_label(void) { sink = malloc(3111); }
void fill_row(int last) { char *row = sink = malloc(8); row[last] = 1; }
int add_one(int value) { return value + 1; }
int main(int count, char **arguments) {
    acme_global_init();
    if (!strcmp(arguments[1], "widget")) make_widget();
    if (!strcmp(arguments[1], "label")) make_label();
    if (!strcmp(arguments[1], "overrun")) fill_row(6 + count);
    if (!strcmp(arguments[1], "overflow")) return add_one(2147483645 + count);
    scrub();
}
"#;

const CTEST: &str = "ctest --test-dir build --output-on-failure -j2";

/// Each finding as its verdict, kind, line and tests.
fn summary(result: &Value) -> Vec<String> {
    let describe = |finding: &Value| {
        let line = if finding["verdict"] == "user-bug" {
            &finding["location"]["line"]
        } else {
            &Value::Null
        };
        let [verdict, kind, tests] = ["verdict", "kind", "tests"].map(|field| &finding[field]);
        format!("{verdict} {kind} {line} {tests}").replace('"', "")
    };
    let mut lines: Vec<_> = result["findings"].as_array().unwrap().iter().map(describe).collect();
    lines.sort();
    lines
}

fn vendors_leak_goes_and_the_projects_bugs_stay(compiler: &str) {
    let scratch = Scratch::new();
    acme::install(&scratch);
    scratch.write("project/CMakeLists.txt", CMAKE);
    scratch.write("project/app.c", PROGRAM);
    scratch.build(&format!(
        "cmake -G Ninja -S project -B build -DCMAKE_C_COMPILER={compiler} -DCMAKE_PREFIX_PATH=$PWD/vendor/acme
         cmake --build build"
    ));

    let first = format!("LSAN_OPTIONS=fast_unwind_on_malloc=0 {CTEST} | tee build.log");
    let triage = scratch.shell(&format!("{first} | \"$SANLOG\" triage --format json"));
    assert_eq!(triage.status.code(), Some(1));
    let expected = [
        "user-bug heap-buffer-overflow 5 [overrun]",
        "user-bug memory-leak 3 [widget]",
        "user-bug memory-leak 4 [label]",
        "user-bug signed-integer-overflow 6 [overflow]",
        "vendor-leak memory-leak null [label,smoke,widget]",
    ];
    assert_eq!(summary(&json(&triage)), expected);

    let written = scratch.shell("cat build.log | \"$SANLOG\" suppress -o lsan.supp");
    assert!(written.status.success(), "{}", text(&written));
    assert_eq!(rules(&scratch.read("lsan.supp")), ["leak:^acme_global_init$"]);

    let after = rerun(&scratch, &text(&written), CTEST);
    assert_has(&after, &["leak of 2111 ", "leak of 3111 ", "4 tests failed out of 5"]);
    assert_lacks(&after, &["leak of 1111 "]);
    let again =
        scratch.sanlog(&["triage", "--format", "json"]).write_stdin(after).output().unwrap();
    assert_eq!(summary(&json(&again)), expected[..4]);
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "cmake", "ctest", "ninja")]
fn under_gcc() {
    vendors_leak_goes_and_the_projects_bugs_stay("gcc");
}

#[apply(test!)]
#[needs("gcc", asan("$CLANG"), ubsan("$CLANG"), symbolizer("$CLANG"), "cmake", "ctest", "ninja")]
fn under_clang() {
    vendors_leak_goes_and_the_projects_bugs_stay("$CLANG");
}
