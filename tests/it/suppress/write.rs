//! Which rules are written, and how a file is extended.

use std::fs;

use super::logs::{HSA, in_mpi, mixed, own_leak, record, report, start_up, whole};
use super::{Outcome, acme, assert_has, assert_lacks, rerun, rules, suppress};
use crate::common::{Scratch, text};

fn from_log(log: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("a.log", log);
    suppress(&scratch, &["a.log"], 0)
}

fn with_mixed_log() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.log", mixed());
    scratch
}

fn id_of(scratch: &Scratch, verdict: &str) -> String {
    let findings = scratch.findings(&["triage", "a.log"]);
    findings.iter().find(|f| f["verdict"] == verdict).unwrap()["id"].as_str().unwrap().to_owned()
}

#[apply(test!)]
fn a_one_time_entry_point_is_the_rule() {
    let Outcome { stdout, stderr } = from_log(&mixed());
    let expected = "\
# Suppressions for LeakSanitizer, written by sanlog.

# To use the rules below, set
#   LSAN_OPTIONS=suppressions=/absolute/path/of/the/file:fast_unwind_on_malloc=0

# Open MPI: its own memory-leak.
# This function runs once and hands nothing back to the program.
leak:^ompi_mpi_init$
";
    assert_eq!(stdout, expected);
    assert_has(&stderr, &["1 hidden, 1 kept, 0 cannot tell", "make_rows", "symbolizer"]);
}

#[apply(test!)]
fn the_order_of_records_does_not_matter() {
    let mut records = vec![start_up(), record("Direct", &[HSA]), own_leak("Direct", "label")];
    let file = from_log(&report(&records)).stdout;
    records.reverse();
    assert_eq!(from_log(&report(&records)).stdout, file);
    assert_eq!(rules(&file).len(), 2);
}

#[apply(test!)]
fn a_library_rule_is_the_last_resort_and_says_so() {
    let outcome = from_log(&report(&[record("Direct", &[HSA]), own_leak("Direct", "label")]));
    assert_eq!(rules(&outcome.stdout), ["leak:/libhsa-runtime64.so"]);
    assert_has(&outcome.stdout, &["BROAD"]);
    assert_has(&outcome.stderr, &["is broad"]);
    assert_lacks(&outcome.stdout, &["fast_unwind_on_malloc"]);
}

#[apply(test!)]
fn a_rule_that_matches_a_callback_is_withheld() {
    let callback = record("Direct", &["in on_event /home/dev/app/event.c:3:1", HSA]);
    let outcome = from_log(&report(&[record("Direct", &[HSA]), callback]));
    assert_eq!(rules(&outcome.stdout), [""; 0]);
    assert_has(&outcome.stderr, &["withheld: leak:/libhsa-runtime64.so", "0 hidden, 2 kept"]);
}

#[apply(test!)]
fn a_frame_with_a_source_file_may_be_in_the_library() {
    let hidden = "in hsa_queue_create /src/rocr/runtime/hsa-runtime/core/runtime/hsa.cpp:7";
    let handle = whole("Direct", &[hidden, "in make_queue /home/dev/app/queue.c:3:1"]);
    let outcome = from_log(&report(&[record("Direct", &[HSA]), handle]));
    assert_eq!(rules(&outcome.stdout), [""; 0]);
    assert_has(&outcome.stderr, &["withheld"]);
}

#[apply(test!)]
fn a_clashing_entry_point_is_narrowed_to_a_function_inside() {
    let callback = whole("Direct", &["in hook /home/dev/app/hook.c:3:1", &in_mpi("ompi_mpi_init")]);
    let outcome = from_log(&report(&[start_up(), callback]));
    assert_eq!(rules(&outcome.stdout), ["leak:^opal_obj_make$"]);
    assert_has(&outcome.stderr, &["withheld: leak:^ompi_mpi_init$", "1 hidden, 1 kept"]);
}

#[apply(test!)]
fn an_indirect_leak_of_the_project_cannot_be_vouched_for() {
    let outcome = from_log(&report(&[start_up(), own_leak("Indirect", "make_context")]));
    assert_has(&outcome.stderr, &["1 cannot tell", "reachable", "--verify"]);
}

#[apply(test!)]
fn an_unloaded_library_gets_advice_and_no_rule() {
    let outcome = from_log(&report(&[record("Direct", &[" (<unknown module>)"])]));
    assert_eq!(rules(&outcome.stdout), [""; 0]);
    assert_has(&outcome.stderr, &["unloaded", "RTLD_NODELETE"]);
}

#[apply(test!)]
fn a_deep_frame_asks_for_longer_stacks() {
    let mut frames = vec![" (<unknown module>)"; 33];
    let init = in_mpi("ompi_mpi_init");
    frames.push(&init);
    assert_has(&from_log(&report(&[whole("Direct", &frames)])).stderr, &["malloc_context_size=40"]);
}

#[apply(test!)]
fn an_included_finding_is_labelled_and_passes_the_check() {
    let scratch = with_mixed_log();
    suppress(&scratch, &["a.log", "-o", "l.supp", "--include", &id_of(&scratch, "user-bug")], 0);
    let file = scratch.read("l.supp");
    assert_eq!(rules(&file), ["leak:^ompi_mpi_init$", "leak:^make_rows$"]);
    assert_has(&file, &["on purpose", "user-bug"]);
    assert_eq!(suppress(&scratch, &["--check", "l.supp", "a.log"], 0).stdout, "");
}

#[apply(test!)]
fn an_include_that_cannot_be_followed_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("a.log", "a.c:3:5: runtime error: shift exponent -1 is negative\n");
    let id = id_of(&scratch, "user-bug");
    assert_has(&suppress(&scratch, &["a.log", "--include", &id], 2).stderr, &["--tool ubsan"]);
    assert_has(
        &suppress(&scratch, &["a.log", "-o", "x", "--include", "no"], 2).stderr,
        &["no finding"],
    );
    assert!(!scratch.path("x").exists());
}

#[apply(test!)]
fn main_is_never_a_rule() {
    let scratch = Scratch::new();
    scratch.write("a.log", report(&[whole("Direct", &[])]));
    let outcome = suppress(&scratch, &["a.log", "--include", &id_of(&scratch, "user-bug")], 0);
    assert_eq!(rules(&outcome.stdout), [""; 0]);
    assert_has(&outcome.stderr, &["no safe rule"]);
}

#[cfg(unix)]
#[apply(test!)]
fn an_existing_file_keeps_its_text_and_mode_and_settles() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let scratch = with_mixed_log();
    let own = b"# caf\xe9\r\nleak:^old_thing$";
    let path = scratch.write("l.supp", own);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();

    suppress(&scratch, &["a.log", "-o", "l.supp"], 0);
    let (bytes, metadata) = (fs::read(&path).unwrap(), path.metadata().unwrap());
    assert!(bytes.starts_with(own));
    assert_eq!(
        rules(&String::from_utf8_lossy(&bytes)),
        ["leak:^old_thing$", "leak:^ompi_mpi_init$"]
    );
    assert_eq!(metadata.mode() & 0o777, 0o640);

    assert_has(&suppress(&scratch, &["a.log", "-o", "l.supp"], 0).stderr, &["unchanged"]);
    assert_eq!((fs::read(&path).unwrap(), path.metadata().unwrap().ino()), (bytes, metadata.ino()));
}

#[apply(test!)]
fn an_existing_rule_that_hides_a_bug_is_kept_and_named() {
    let scratch = with_mixed_log();
    scratch.write("l.supp", "leak:libmpi.so\n");
    let outcome = suppress(&scratch, &["a.log", "-o", "l.supp"], 0);
    assert_has(&outcome.stderr, &["l.supp:1:", "hides a finding that must stay"]);
    assert_eq!(scratch.read("l.supp"), "leak:libmpi.so\n");
}

#[apply(test!)]
fn a_file_that_the_runtime_dies_on_is_not_extended() {
    let scratch = with_mixed_log();
    assert_has(&suppress(&scratch, &["a.log", "-o", "a.log"], 2).stderr, &["a.log:1:"]);
    assert_eq!(scratch.read("a.log"), mixed());
}

#[apply(test!)]
fn half_the_evidence_gives_no_file() {
    let scratch = with_mixed_log();
    let outcome = suppress(&scratch, &["a.log", "missing.log", "-o", "l.supp"], 2);
    assert_has(&outcome.stderr, &["missing.log"]);
    assert!(!scratch.path("l.supp").exists());
}

#[apply(test!)]
fn a_name_from_a_log_stays_inside_its_rule() {
    let scratch = Scratch::new();
    let own = "in run()::$_0::operator()(char*) const /home/dev/app/run.cpp:4:5";
    scratch.write("a.log", report(&[whole("Direct", &[own])]));
    let outcome = suppress(&scratch, &["a.log", "--include", &id_of(&scratch, "user-bug")], 0);
    assert_eq!(rules(&outcome.stdout), ["leak:^run()::*_0::operator()(char*) const$"]);
}

const BOTH_LEAKS: &str = "
void make_widget(void) { sink = acme_create_widget(); }
int main(void) { acme_global_init(); make_widget(); scrub(); }";

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs("gcc", "g++", asan(compiler), symbolizer(compiler))]
fn c_source_compiles_in_and_is_extended_like_a_file(compiler: &str) {
    let scratch = &Scratch::new();
    acme::install(scratch);
    acme::build(scratch, compiler, BOTH_LEAKS, "");
    scratch.shell("LSAN_OPTIONS=fast_unwind_on_malloc=0 ./app 2> a.log");
    scratch.write("mpi.log", mixed());
    suppress(scratch, &["mpi.log", "-o", "rules.c"], 0);
    let account = suppress(scratch, &["a.log", "-o", "rules.c"], 0).stderr;
    assert_has(&suppress(scratch, &["a.log", "-o", "rules.c"], 0).stderr, &["unchanged"]);
    assert_eq!(suppress(scratch, &["--check", "rules.c", "a.log", "mpi.log"], 0).stdout, "");

    let strict = "-Wall -Wextra -Wpedantic -Werror -c rules.c";
    scratch.build(&format!("{compiler} -Wmissing-prototypes {strict}; {compiler} -x c++ {strict}"));
    acme::build(scratch, compiler, BOTH_LEAKS, "rules.o");
    let after = rerun(scratch, &account, "./app");
    assert_has(&after, &["leak of 2111 "]);
    assert_lacks(&after, &["leak of 1111 "]);
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn the_options_line_works_for_an_awkward_path() {
    let scratch = Scratch::new();
    acme::install(&scratch);
    acme::build(&scratch, "gcc", BOTH_LEAKS, "");
    scratch.write("a.log", text(&scratch.shell("LSAN_OPTIONS=fast_unwind_on_malloc=0 ./app")));
    let account = suppress(&scratch, &["a.log", "-o", "it's a:b, $c.supp"], 0).stderr;
    assert_has(&rerun(&scratch, &account, "./app"), &["^acme_global_init$", "leak of 2111 "]);
}
