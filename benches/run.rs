//! Measures what `sanlog run` adds to a suite of 500 short tests under ctest.
//!
//! `cargo bench --bench run` needs `ctest`, and takes its compilers from `COMPILERS`, by default
//! `gcc clang`. `SANLOG=PATH` measures another binary.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

const TESTS: usize = 500;
const ROUNDS: usize = 5;
const PROGRAM: &str = "#include <stdlib.h>
int main(int argc, char **argv) { int *p = calloc(4, sizeof *p); argc += p[argc]; free(p); }";

fn main() {
    let sanlog = std::env::var("SANLOG").unwrap_or(env!("CARGO_BIN_EXE_sanlog").to_owned());
    println!("| compiler | programs | ctest | under `sanlog run` | added |");
    println!("| --- | --- | --- | --- | --- |");
    for compiler in std::env::var("COMPILERS").unwrap_or("gcc clang".into()).split(' ') {
        for programs in [1, TESTS] {
            let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            let seconds = |words: &[&str]| {
                let (mut command, start) = (Command::new(words[0]), Instant::now());
                command.args(&words[1..]).current_dir(&folder).stdout(Stdio::null());
                assert!(command.status().unwrap().success(), "{words:?}");
                start.elapsed().as_secs_f64()
            };
            let path = |name: &str| folder.path().join(name);
            fs::write(path("a.c"), PROGRAM).unwrap();
            seconds(&[compiler, "-g", "-fsanitize=address,undefined", "a.c"]);
            (0..programs)
                .for_each(|n| assert!(fs::copy(path("a.out"), path(&format!("p{n}"))).is_ok()));
            let tests = (0..TESTS).map(|n| format!("add_test(t{n} p{} {n})\n", n % programs));
            fs::write(path("CTestTestfile.cmake"), String::from_iter(tests)).unwrap();

            let gate = ["run", "--require", "address,undefined", "--excuse", "--"];
            let under = [&[&*sanlog], &gate[..], &["ctest"]].concat();
            // The machine's own pace drifts, so each round is compared in itself.
            let mut rounds =
                Vec::from_iter((0..ROUNDS).map(|_| (seconds(&["ctest"]), seconds(&under))));
            rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
            let (alone, under) = rounds[ROUNDS / 2];
            let added = 100.0 * (under / alone - 1.0);
            println!("| {compiler} | {programs} | {alone:.2} s | {under:.2} s | {added:.1}% |");
        }
    }
}
