//! Measures what reading the sources adds to the triage of 1,000 findings.
//!
//! `cargo bench --bench diagnose` needs `gcc` with AddressSanitizer. `SANLOG=PATH` measures another
//! binary.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const FILES: usize = 50;
const BUGS_IN_A_FILE: usize = 20;
const ROUNDS: usize = 21;

/// `NAME` and `SIZE` differ from one function to the next.
const BUGS: [&str; 4] = [
    "void NAME(void) {
    char *text = malloc(SIZE);
    if (!text) return;
    memset(text, 'a', SIZE);
    free(text);
    sink = text[1];
}\n",
    "void NAME(void) {
    int count = SIZE;
    int *cells = malloc(count * sizeof *cells);
    for (int i = 0; i <= count; i++)
        cells[i] = i;
    free(cells);
}\n",
    "void NAME(void) {
    int *cells = calloc(SIZE, sizeof *cells);
    int *first = &cells[0];
    cells = realloc(cells, 4000 + SIZE);
    sink = *first;
    free(cells);
}\n",
    "void NAME(void) {
    char *line = malloc(SIZE);
    if (!line) return;
    if (sink != -SIZE)
        return;
    free(line);
}\n",
];
const OTHER: &str = "/* Counts the words that are longer than a limit. */
int NAME(const char *text, int limit) {
    int words = 0, length = 0;
    for (; *text; text++) {
        length = *text == ' ' ? 0 : length + 1;
        if (length == limit + SIZE)
            words++;
    }
    return words;
}\n";

fn main() {
    let sanlog = std::env::var("SANLOG").unwrap_or(env!("CARGO_BIN_EXE_sanlog").to_owned());
    println!("| sources | without them | with them | ratio |");
    println!("| --- | --- | --- | --- |");
    for others in [0, 5] {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let (with, without) = (folder.path().join("with"), folder.path().join("without"));
        let bytes = make_project(&with, others);
        fs::create_dir(&without).unwrap();
        let time = |root: &Path| {
            let mut triage = Command::new(&sanlog);
            triage.arg("triage").arg(with.join("tests.log")).arg("--project-root").arg(root);
            let start = Instant::now();
            let status = triage.args(["--format", "json"]).stdout(Stdio::null()).status().unwrap();
            assert_eq!(status.code(), Some(1));
            1000.0 * start.elapsed().as_secs_f64()
        };
        let rounds = [(); ROUNDS].map(|()| [time(&without), time(&with)]);
        let [without, with] =
            [0, 1].map(|at| rounds.iter().map(|it| it[at]).fold(f64::MAX, f64::min));
        println!(
            "| {} KB | {without:.0} ms | {with:.0} ms | {:.2}x |",
            bytes / 1000,
            with / without
        );
    }
}

/// Builds and runs a project that has so many `others` for each function with a bug, and gives the
/// size of its sources.
fn make_project(root: &Path, others: usize) -> usize {
    fs::create_dir_all(root.join("src")).unwrap();
    let (mut bytes, mut calls) = (0, String::new());
    for file in 0..FILES {
        let mut text =
            "#include <stdlib.h>\n#include <string.h>\nextern volatile int sink;\n".to_owned();
        calls += &format!("void run_{file}(void); run_{file}();\n");
        let mut own_calls = String::new();
        for bug in 0..BUGS_IN_A_FILE {
            let fill = |code: &str, name: String| {
                code.replace("NAME", &name).replace("SIZE", &(8 + bug).to_string())
            };
            text += &fill(BUGS[bug % BUGS.len()], format!("bug_{file}_{bug}"));
            text.extend(
                (0..others).map(|other| fill(OTHER, format!("other_{file}_{bug}_{other}"))),
            );
            own_calls += &format!("    bug_{file}_{bug}();\n");
        }
        text += &format!("void run_{file}(void) {{\n{own_calls}}}\n");
        bytes += text.len();
        fs::write(root.join(format!("src/part_{file}.c")), text).unwrap();
    }
    fs::write(
        root.join("src/main.c"),
        format!("volatile int sink;\nint main(void) {{\n{calls}}}\n"),
    )
    .unwrap();
    let script = "gcc -g -w -fsanitize=address -fsanitize-recover=address $PWD/src/*.c -o tests
        ASAN_OPTIONS=halt_on_error=0:suppress_equal_pcs=0 ./tests 2>tests.log";
    Command::new("sh").args(["-c", script]).current_dir(root).status().unwrap();
    let log = fs::read_to_string(root.join("tests.log")).unwrap();
    let reports =
        log.matches("ERROR: AddressSanitizer").count() + log.matches("Direct leak").count();
    assert_eq!(reports, FILES * BUGS_IN_A_FILE);
    bytes
}
