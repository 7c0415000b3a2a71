//! `run --require`, and what the result says was checked.

use serde_json::json;

use super::{STEPS, run, steps};
use crate::common::{Scratch, text};

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), tsan(compiler), lsan(compiler), "strip")]
fn only_the_checks_that_are_in_a_program_count(compiler: &str) {
    let scratch = Scratch::new();
    scratch.write("steps.c", STEPS);
    for (compiled, linked, found) in [
        ("address,undefined", "address,undefined", json!(["address", "leak", "undefined"])),
        ("address", "address", json!(["address", "leak"])),
        ("undefined", "undefined", json!(["undefined"])),
        ("undefined", "address,undefined", json!(["leak", "undefined"])),
        ("address", "address,undefined", json!(["address", "leak"])),
        ("leak", "leak", json!(["leak"])),
        ("leak", "undefined", json!([])),
        ("thread", "thread", json!(["thread"])),
        ("leak", "thread", json!([])),
    ] {
        scratch.build(&format!(
            "{compiler} -w -c -fsanitize={compiled} steps.c; {compiler} -fsanitize={linked} steps.o"
        ));
        for strip in [":", "strip a.out"] {
            let ended = run(&scratch, &format!("{strip}; run -- sh -c './a.out 0; true'"));
            assert_eq!(ended.result["checked"]["sanitizers"], found, "{compiled} {linked} {strip}");
        }
    }
}

#[apply(test!)]
#[needs(flags("$CLANG", "-fsanitize=memory"), "strip")]
fn msan_counts_only_when_compiled_in() {
    let scratch = Scratch::new();
    scratch.write("steps.c", STEPS);
    for (flag, found) in [("-fsanitize=memory", json!(["memory"])), ("", json!([]))] {
        scratch.build(&format!(
            "$CLANG -w -c {flag} steps.c; $CLANG -fsanitize=memory steps.o; strip a.out"
        ));
        assert_eq!(run(&scratch, "run -- ./a.out 0").result["checked"]["sanitizers"], found);
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "ctest", "python3", flags("gcc", "-static"))]
fn a_program_without_the_sanitizer_is_named_however_it_is_started(compiler: &str) {
    let scratch = steps(compiler);
    scratch.write("thin.c", "int main(void) { return 0; }");
    scratch.build(&format!(
        "{compiler} -w steps.c -o plain; gcc -w -static steps.c -o alone
         {compiler} -g -fsanitize=address,undefined thin.c -o thin"
    ));
    scratch.write("CTestTestfile.cmake", "add_test(a steps 0)\nadd_test(b alone 0)");
    let require = "run --require address,undefined,leak";
    for (command, program) in [
        ("./plain 0", "plain"),
        ("sh -c './steps 0; cat steps.c | wc; (env ./plain 0)'", "plain"),
        (r#"python3 -c 'import os; os.system("./steps 0; ./plain 0")'"#, "plain"),
        ("sh -c './steps 0; cp plain gone; ./gone 0; rm gone'", "gone"),
        ("ctest", "alone"),
    ] {
        let ended = run(&scratch, &format!("{require} --fail-on none -- {command}"));
        assert_eq!(ended.assert_status(1, command).findings().len(), 3, "{}", ended.story());
        for finding in ended.findings() {
            assert_eq!(
                [&finding["verdict"], &finding["cause"]],
                ["toolchain-mismatch", "not-instrumented"]
            );
            assert!(
                finding["reason"].to_string().contains(&format!("but {program} ran")),
                "{finding}"
            );
        }
    }
    let mixed = "sh -c './steps 0; ./thin; ./plain 0; ls; python3 -c 0'";
    let ended = run(&scratch, &format!("{require} --exempt 'pl*' -- {mixed}"));
    let programs = ended.assert_status(0, mixed).result["checked"]["programs"].as_array().unwrap();
    assert_eq!(Vec::from_iter(programs.iter().map(|it| &it["path"])), ["plain", "steps", "thin"]);
    run(&scratch, &format!("{require} -- sh -c ls")).assert_status(1, "no program at all");
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), "ctest")]
fn a_sanitizer_that_is_switched_off_does_not_count(compiler: &str) {
    let scratch = steps(compiler);
    scratch
        .write("off.c", r#"const char *__asan_default_options(void) { return "detect_leaks=0"; }"#);
    scratch.write("off.steps", "detect_leaks=false");
    scratch.write(
        "CTestTestfile.cmake",
        "add_test(a steps l)\nset_tests_properties(a PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)",
    );
    scratch.build(&format!("{compiler} -w -fsanitize=address steps.c off.c -o quiet"));
    for script in [
        "export ASAN_OPTIONS=detect_leaks=0; RUN ./steps l",
        "RUN sh -c 'ASAN_OPTIONS=include=off.%b ./steps l'",
        "RUN ctest",
        "RUN ./quiet l",
    ] {
        let ended = run(&scratch, &script.replace("RUN", "run --require leak --"));
        assert_eq!(ended.assert_status(1, script).findings()[0]["cause"], "switched-off");
        run(&scratch, &script.replace("RUN", "run --require address --")).assert_status(0, script);
    }
    run(&scratch, "export ASAN_OPTIONS=detect_leaks=1; run --require leak -- ./quiet 0")
        .assert_status(0, "");
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "python3")]
fn an_interpreter_counts_by_the_libraries_that_it_loads() {
    let scratch = Scratch::new();
    scratch.write("steps.c", STEPS);
    let script = r#"export ASAN_OPTIONS=detect_leaks=0; run --require address,undefined -- \
        env LD_PRELOAD=$(gcc -print-file-name=libasan.so) python3 -c 'import ctypes; ctypes.CDLL("./a.so")'"#;
    for (flags, status) in [("-fsanitize=address,undefined", 0), ("-fsanitize=address", 1), ("", 1)]
    {
        scratch.build(&format!("gcc -w -shared -fPIC {flags} steps.c -o a.so"));
        run(&scratch, script).assert_status(status, flags);
    }
}

#[apply(test!)]
#[needs("gcc")]
fn a_run_in_which_nothing_was_instrumented_says_so() {
    let scratch = Scratch::new();
    scratch.write("steps.c", STEPS);
    scratch.build("gcc -w steps.c -o plain");
    for command in [&["./plain", "l"][..], &["true"]] {
        let output = scratch.sanlog(&["run", "--"]).args(command).output().unwrap();
        assert!(text(&output).starts_with("Nothing was checked: "), "{}", text(&output));
        assert_eq!(output.status.code(), Some(0));
    }
    let output = scratch.sanlog(&["run", "--require", "adress", "--", "true"]).output().unwrap();
    assert!(text(&output).contains("choose from address,"), "{}", text(&output));
}
