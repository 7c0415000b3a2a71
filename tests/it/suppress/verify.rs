//! `--verify`, on real programs.

use super::{Outcome, acme, assert_has, assert_lacks, rerun, rules, suppress};
use crate::common::Scratch;

/// The argument says what to do beside `acme_global_init`.
const PROGRAM: &str = r#"
#include <string.h>
void make_widget(void) { sink = acme_create_widget(); }
void make_context(void) { acme_hooks_global_init(malloc(3111)); }
int main(int count, char **arguments) {
    const char *what = count > 1 ? arguments[1] : "";
    if (strstr(what, "clean")) return 0;
    if (strstr(what, "audio")) acme_audio_global_init(); else acme_global_init();
    if (strstr(what, "widget")) make_widget();
    if (strstr(what, "context")) make_context();
    scrub();
}"#;

const OWN: &str = "# ours\nleak:^old_thing$\n";

fn build(scratch: &Scratch, compiler: &str) {
    acme::install(scratch);
    acme::build(scratch, compiler, PROGRAM, "");
}

fn built_by_gcc() -> Scratch {
    let scratch = Scratch::new();
    build(&scratch, "gcc");
    scratch
}

#[track_caller]
fn verify(scratch: &Scratch, script: &str, status: i32) -> Outcome {
    suppress(scratch, &["-o", "l.supp", "--verify", "--", "sh", "-c", script], status)
}

#[apply(test!)]
#[needs("gcc", asan("gcc"))]
fn the_command_keeps_its_huge_pages() {
    let (scratch, ask) = (&Scratch::new(), "grep THP_enabled /proc/self/status");
    build(scratch, "gcc");
    verify(scratch, &format!("{ask} >watched; ./app widget"), 0);
    scratch.shell(&format!("{ask} >alone"));
    assert_eq!(scratch.read("watched"), scratch.read("alone"));
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs("gcc", asan(compiler), symbolizer(compiler))]
fn the_vendors_leak_goes_and_the_handle_stays(compiler: &str) {
    let scratch = &Scratch::new();
    build(scratch, compiler);
    scratch.write("l.supp", OWN);
    let account = verify(scratch, "./app widget", 0).stderr;
    assert_has(&account, &["Verified", "1 hidden, 1 kept"]);
    let file = scratch.read("l.supp");
    assert!(file.starts_with(OWN));
    assert_eq!(rules(&file), ["leak:^old_thing$", "leak:^acme_global_init$"]);
    let after = rerun(scratch, &account, "./app widget");
    assert_has(&after, &["leak of 2111 "]);
    assert_lacks(&after, &["leak of 1111 "]);

    verify(scratch, "./app widget", 0);
    assert_eq!(scratch.read("l.supp"), file);
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs("gcc", asan(compiler), symbolizer(compiler))]
fn a_rule_that_hides_a_reachable_block_is_dropped(compiler: &str) {
    let scratch = &Scratch::new();
    build(scratch, compiler);
    let account = verify(scratch, "./app context", 1).stderr;
    assert_has(&account, &["dropped: leak:^acme_hooks_global_init$", "make_context"]);
    assert_eq!(rules(&scratch.read("l.supp")), ["leak:^acme_global_init$"]);
    assert_has(&rerun(scratch, &account, "./app context"), &["leak of 3111 "]);
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn leaks_that_surface_later_get_rules_too() {
    let scratch = built_by_gcc();
    verify(&scratch, "LSAN_OPTIONS=$LSAN_OPTIONS:exitcode=1 ./app && ./app audio", 0);
    assert_eq!(
        rules(&scratch.read("l.supp")),
        ["leak:^acme_audio_global_init$", "leak:^acme_global_init$"]
    );
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn the_rounds_are_bounded() {
    let scratch = built_by_gcc();
    let stages = || (0..7).map(|n| format!("acme_global_init{n}"));
    let library: String =
        stages().map(|name| format!("void {name}(void) {{ malloc(64); }}\n")).collect();
    scratch.write("vendor/stages.c", format!("#include <stdlib.h>\n{library}"));
    scratch.build("gcc -w -shared -fPIC -fno-builtin vendor/stages.c -o vendor/libstages.so");
    let source = format!(
        "void {}(void);\nvoid (*stages[])(void) = {{{}}};\n\
         int main(int count, char **arguments) {{ stages[atoi(arguments[1])](); scrub(); }}",
        Vec::from_iter(stages()).join("(void), "),
        Vec::from_iter(stages()).join(", "),
    );
    acme::build(&scratch, "gcc", &source, "$PWD/vendor/libstages.so");
    let script =
        "for n in 0 1 2 3 4 5 6; do LSAN_OPTIONS=$LSAN_OPTIONS:exitcode=1 ./app $n || exit; done";
    assert_has(&verify(&scratch, script, 1).stderr, &["after 5 rounds"]);
    assert_eq!(rules(&scratch.read("l.supp")).len(), 5);
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn an_existing_rule_that_hides_a_bug_fails() {
    let scratch = built_by_gcc();
    scratch.write("l.supp", "leak:libacme.so\n");
    assert_has(&verify(&scratch, "./app widget", 1).stderr, &["l.supp:1:", "make_widget"]);
    assert_eq!(scratch.read("l.supp"), "leak:libacme.so\n");
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs("gcc", asan(compiler))]
fn a_clean_program_passes(compiler: &str) {
    let scratch = &Scratch::new();
    build(scratch, compiler);
    verify(scratch, "./app clean", 0);
    assert_eq!(rules(&scratch.read("l.supp")), [""; 0]);
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn what_proves_nothing_writes_nothing() {
    let scratch = built_by_gcc();
    let second = |action: &str| format!("if [ -e ran ]; then {action}; fi; touch ran; ./app");
    for (script, why) in [
        ("true".to_owned(), "never ran under LeakSanitizer"),
        ("./no-such-program".to_owned(), "never ran under LeakSanitizer"),
        (second("kill -9 $$"), "died early"),
        (second("./app; exit 3"), "died early"),
        (second("exit 0"), "never used them"),
        ("LSAN_OPTIONS=fast_unwind_on_malloc=0 ./app".to_owned(), "had no effect"),
        (second("exec ./app") + " widget", "same findings on every run"),
    ] {
        scratch.build("rm -f ran");
        scratch.write("l.supp", "# ours\n");
        assert_has(&verify(&scratch, &script, 2).stderr, &[why]);
        assert_eq!(scratch.read("l.supp"), "# ours\n", "{script}");
    }
}
