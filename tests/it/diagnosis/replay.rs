//! `sanlog replay`.

use serde_json::Value;

use crate::common::{Scratch, json, text};

/// Three bugs, each with several ways to it, an assertion and a hang.
const TARGET: &str = r#"#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct session { char *token; };
static void logout(struct session *session) { free(session->token); }
static int greet(struct session *session) { return session->token[0]; }
static int renew(struct session *session) { return session->token[1] = 1; }
static void put(char *to, const uint8_t *from, size_t length) { memcpy(to, from, length); }
static void set_name(const uint8_t *data, size_t size) {
    char *name = malloc(4);
    put(name, data, size);
    free(name);
}
static int nest(const uint8_t *data, size_t size) {
    char pad[64];
    memset(pad, *data, size % 64);
    return nest(data, size) + pad[0];
}
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    if (data[0] == 'U') {
        struct session session = { calloc(8, 1) };
        logout(&session);
        data[1] & 1 ? greet(&session) : renew(&session);
    }
    if (data[0] == 'N') set_name(data, size);
    if (data[0] == 'R') nest(data, size);
    assert(data[0] != 'A');
    while (data[0] == 'H') sleep(1);
    return 0;
}
#ifdef PLAIN
#include <stdio.h>
int main(int count, char **words) {
    static uint8_t data[256];
    size_t size = fread(data, 1, sizeof data, count > 1 ? fopen(words[1], "r") : stdin);
    if (count > 1) remove(words[1]);
    return LLVMFuzzerTestOneInput(data, size);
}
#endif
"#;

fn with_inputs(folder: &str, prefix: &str, inputs: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("target.c", TARGET);
    for input in inputs {
        scratch.write(&format!("{folder}/{prefix}{input}"), input);
    }
    scratch
}

fn endings(result: &Value) -> Vec<String> {
    let inputs = result["replayed"].as_array().unwrap().iter();
    let name =
        |it: &Value| it["path"].as_str().unwrap().rsplit(['/', ',']).next().unwrap().to_owned();
    inputs.map(|it| format!("{} {}", name(it), it["ending"].as_str().unwrap())).collect()
}

#[apply(test!)]
#[needs(flags("$CLANG", "-fsanitize=address,fuzzer-no-link"), symbolizer("$CLANG"))]
fn the_crashes_of_libfuzzer_come_to_one_row_for_each_bug() {
    let inputs = [
        "U0",
        "U1..",
        "U2...",
        "Name.",
        "Named..",
        "R.",
        "R.......",
        "R.....................",
        "A.",
        "H.",
        "ok",
    ];
    let scratch = with_inputs("crashes", "", &inputs);
    scratch.build("$CLANG -g -fsanitize=address,fuzzer target.c -o fuzz");
    let replay =
        ["replay", "crashes", "--timeout", "5", "--report", "json=r.json", "--", "./fuzz", "@@"];
    let output =
        scratch.sanlog(&replay).env("ASAN_OPTIONS", "log_path=elsewhere").output().unwrap();
    let shown = text(&output);
    assert_eq!(
        (output.status.code(), shown.matches("  user bug  ").count()),
        (Some(1), 4),
        "{shown}"
    );
    for part in [
        "crashes/U0 (2 bytes) is the smallest of 3 inputs",
        "crashes/Name. (5 bytes) is the smallest of 2 inputs",
        "crashes/R. (2 bytes) is the smallest of 3 inputs",
        "1 hangs: crashes/H.",
        "1 no longer crashes: crashes/ok",
        "Checked by ASan and LSan: 1 of 1 program.",
    ] {
        assert!(shown.contains(part), "{part} in {shown}");
    }
    let findings = scratch.findings(&["triage", "r.json"]);
    assert_eq!(findings.iter().map(|it| it["count"].as_u64().unwrap()).sum::<u64>(), 9);
    let overflow = findings.iter().find(|it| it["diagnosis"]["function"] == "set_name").unwrap();
    assert!(text(&scratch.shell(overflow["rerun"].as_str().unwrap())).contains("WRITE of size 5"));
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn the_folder_of_afl_is_replayed_by_path_or_on_standard_input() {
    let scratch = with_inputs("out/default/crashes", "id:000000,", &["U0", "ok"]);
    for (name, content) in [
        ("crashes/README.txt", "U0"),
        ("queue/id:000000", "U0"),
        ("fuzzer_stats", "U0"),
        ("hangs/id:000000,H.", "H."),
    ] {
        scratch.write(&format!("out/default/{name}"), content);
    }
    scratch.build(
        "gcc -g -DPLAIN -fsanitize=address target.c -o checked; gcc -DPLAIN target.c -o plain",
    );
    // The program removes the file that it is given, and the second replay still finds it.
    for program in [&["./checked", "@@"][..], &["./checked"]] {
        let output = scratch
            .sanlog(&["replay", "out", "--timeout=2", "--format=json", "--"])
            .args(program)
            .output()
            .unwrap();
        assert_eq!(endings(&json(&output)), ["U0 reported", "ok survived", "H. hung"]);
    }

    // A hang, or a crash with no report, has no finding and still fails in every format.
    scratch.write("aborts/A.", "A.");
    for (format, part) in [
        ("text", "Nothing was checked"),
        ("text", "kills the program"),
        ("junit", "<failure"),
        ("github", "::error"),
    ] {
        let output = scratch
            .sanlog(&["replay", "aborts", "--format", format, "--", "./plain"])
            .output()
            .unwrap();
        assert!(output.status.code() == Some(1) && text(&output).contains(part), "{output:?}");
    }
    scratch
        .sanlog(&["replay", "out/default/crashes/id:000000,ok", "--", "./checked"])
        .assert()
        .code(0);

    let output = scratch.sanlog(&["triage", "out/default/crashes"]).output().unwrap();
    let warning = String::from_utf8_lossy(&output.stderr);
    assert!(
        warning.contains("not logs")
            && warning.contains("sanlog replay out/default/crashes -- PROGRAM @@"),
        "{warning}"
    );
}

#[apply(test!)]
#[needs("script")]
fn a_terminal_shows_progress_and_a_mistake_is_named() {
    let scratch = with_inputs("crashes", "", &["a", "b", "c"]);
    let shown = text(
        &scratch
            .shell("TERM=xterm script -qc \"$SANLOG replay crashes -j1 -- sleep 0.2\" /dev/null"),
    );
    assert!(shown.contains("replaying") && shown.contains("2 of 3"), "{shown}");
    scratch.build("mkdir empty");
    for (arguments, error) in [
        (&["empty", "--", "true"][..], "there are no input files in empty"),
        (&["crashes", "--", "./absent"], "cannot run ./absent"),
        (&["crashes", "absent", "--", "true"], "absent: No such file"),
        (&["crashes", "--timeout", "0", "--", "true"], "not a number of seconds above 0"),
    ] {
        let output = scratch.sanlog(&["replay"]).args(arguments).output().unwrap();
        assert!(output.status.code() == Some(2) && text(&output).contains(error), "{output:?}");
    }
}
