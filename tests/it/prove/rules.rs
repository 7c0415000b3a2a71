//! Suppressions that cannot hide a handle.

use super::{ASAN, assert_says, findings, project, result, say, verdicts};
use crate::common::Scratch;

const WHOLE: &str = "LSAN_OPTIONS=fast_unwind_on_malloc=0";

fn written(scratch: &Scratch) -> Vec<String> {
    scratch
        .read("project/l.supp")
        .lines()
        .filter(|it| it.starts_with("leak:"))
        .map(Into::into)
        .collect()
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn a_rule_names_the_frame_that_only_the_librarys_leak_has() {
    let scratch = project(ASAN);
    say(
        &scratch,
        "sanlog run --remember -- ./app create frame; sanlog suppress -o l.supp --verify -- ./app create frame",
    );
    assert_eq!(written(&scratch), ["leak:^kit_build_index$", "leak:^kit_new_frame$"]);
    let result =
        result(&scratch, "run", "--accurate --suppressions l.supp -- ./app create-forgotten frame");
    assert_eq!(verdicts(&result), ["user-bug"]);
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn a_rule_on_a_function_that_hands_over_to_the_project_is_withheld() {
    let scratch = project(ASAN);
    scratch.build("cd opt; sed -i 's/^__attribute__((noinline))/static/' kit.c; gcc -O1 -s -shared -fPIC -Iinclude kit.c -o lib/libkit.so");
    assert_says(say(&scratch, "sanlog run --remember -- ./app create"), "baseline");
    let said = say(&scratch, &format!("{WHOLE} ./app create 2>&1 | sanlog suppress -o l.supp"));
    assert_says(
        &said,
        "withheld: leak:^kit_create$ would also hide what your code gets from kit_create",
    );
    assert_says(&said, "--report baseline=FILE");
    assert_eq!(written(&scratch), [""; 0]);
}

#[apply(test!)]
#[needs("git", asan("gcc"), package("gcc", "fontconfig"))]
fn check_and_run_object_once_the_project_calls_the_function() {
    let scratch = Scratch::new();
    let build = |call: &str| {
        let body = format!("int main(void) {{ FcConfigGetCurrent(); {call} }}");
        scratch.write("project/a.c", format!("#include <fontconfig/fontconfig.h>\n{body}"));
        scratch.build(
            "cd project; git init -q; git add a.c; gcc -g -fsanitize=address $PWD/a.c -lfontconfig",
        );
    };
    let (run, check) = (
        "--accurate --suppressions l.supp -- ./a.out",
        "sanlog suppress --check l.supp </dev/null; echo status $?",
    );
    build("");
    say(&scratch, "sanlog suppress -o l.supp --verify -- ./a.out");
    assert_eq!(written(&scratch), ["leak:^FcInitLoadConfigAndFonts$"]);
    assert_says(
        scratch.read("project/l.supp"),
        "would also hide what FcInitLoadConfigAndFonts hands",
    );
    assert_eq!(verdicts(&result(&scratch, "run", run)), [""; 0]);
    assert_says(say(&scratch, check), "status 0");

    build("FcInitLoadConfigAndFonts();");
    let objection = result(&scratch, "run", run);
    assert_eq!(verdicts(&objection), ["needs-review"]);
    assert_says(&findings(&objection)[0]["reason"], "a.out calls that function");
    assert_says(say(&scratch, check), "FcInitLoadConfigAndFonts, which a.c calls");
    assert_says(say(&scratch, check), "status 1");
}

#[apply(test!)]
fn a_verdict_from_a_name_says_so() {
    let scratch = Scratch::new();
    let log = "==1==ERROR: LeakSanitizer: detected memory leaks
Direct leak of 8 byte(s) in 1 object(s) allocated from:
    #0 0x10 in malloc (/src/app/app+0x1)
    #1 0x20 in acme_global_init (/usr/lib/libacme.so.1+0x1)
    #2 0x30 in main /src/app/main.c:9
SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).
";
    scratch.write("project/a.log", log);
    assert_says(say(&scratch, "sanlog triage a.log"), "1 vendor leak rests on a name alone.");
    assert_says(say(&scratch, "sanlog suppress a.log"), "its own memory-leak, by a name alone.");
}
