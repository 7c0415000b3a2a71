//! Measures what `sanlog run` adds to a suite of 500 short tests under ctest.
//!
//! A machine's own pace drifts by more than that within seconds. So the suite runs twice at once,
//! alone and under sanlog, and the two take turns: every fifth test waits on a named pipe.
//! A suite's time is the sum of its turns, from its start to its end.
//!
//! `cargo bench --bench run` needs `ctest`, and takes its compilers from `COMPILERS`, by default
//! `gcc clang`. `SANLOG=PATH` measures another binary.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

const TESTS: usize = 500;
const TURNS: usize = 100;
const ROUNDS: usize = 5;
/// How many programs the tests share, and the milliseconds of work in each test.
const SUITES: [(usize, u32); 3] = [(1, 0), (TESTS, 0), (1, 10)];
const PROGRAM: &str = "#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
int main(int argc, char **argv) {
    int *p = calloc(4, sizeof *p);
    if (WORK_MS)
        for (clock_t end = clock() + WORK_MS * CLOCKS_PER_SEC / 1000; clock() < end;) {}
    argc = p[argc] + (argc > 2 && read(open(argv[2], O_RDONLY), p, 1));
    free(p);
    return argc;
}";

fn main() {
    let sanlog = std::env::var("SANLOG").unwrap_or(env!("CARGO_BIN_EXE_sanlog").to_owned());
    let gated = [&*sanlog, "run", "--require", "address,undefined", "--excuse", "--", "ctest"];
    println!(
        "| compiler | programs | work in a test | ctest | under `sanlog run` | added | least and most |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for compiler in std::env::var("COMPILERS").unwrap_or("gcc clang".into()).split(' ') {
        for (programs, work) in SUITES {
            let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            let [alone, under] = ["alone", "under"].map(|name| root.path().join(name));
            [&alone, &under]
                .into_iter()
                .for_each(|folder| prepare(folder, compiler, programs, work));

            let mut rounds = [(); ROUNDS].map(|()| {
                let mut suites = [Suite::start(&alone, &["ctest"]), Suite::start(&under, &gated)];
                for turn in 1..=TURNS {
                    suites.iter_mut().for_each(|suite| suite.take(turn));
                }
                suites.map(|suite| suite.seconds)
            });
            let added = |[alone, under]: [f64; 2]| 100.0 * (under / alone - 1.0);
            rounds.sort_by(|&a, &b| added(a).total_cmp(&added(b)));
            let [least, median, most] = [0, ROUNDS / 2, ROUNDS - 1].map(|at| added(rounds[at]));
            let [alone, under] = rounds[ROUNDS / 2];
            println!(
                "| {compiler} | {programs} | {work} ms | {alone:.2} s | {under:.2} s | {median:.1}% | {least:.1}% to {most:.1}% |"
            );
        }
    }
}

/// Builds a suite whose tests share `programs` programs.
fn prepare(folder: &Path, compiler: &str, programs: usize, work: u32) {
    let run = |words: &[&str]| assert!(spawn(folder, words).wait().unwrap().success(), "{words:?}");
    fs::create_dir(folder).unwrap();
    fs::write(folder.join("a.c"), PROGRAM).unwrap();
    run(&[compiler, "-g", &format!("-DWORK_MS={work}"), "-fsanitize=address,undefined", "a.c"]);
    for program in 0..programs {
        fs::copy(folder.join("a.out"), folder.join(format!("p{program}"))).unwrap();
    }
    // Writing the copies back to the disk would slow the first round.
    run(&["sync"]);
    let mut tests = String::new();
    for test in 0..TESTS {
        let pipe = (test % (TESTS / TURNS) == 0).then(|| format!("pipe{}", test / (TESTS / TURNS)));
        pipe.iter().for_each(|pipe| run(&["mkfifo", pipe]));
        let (program, pipe) = (test % programs, pipe.unwrap_or_default());
        tests += &format!("add_test(t{test} p{program} {test} {pipe})\n");
    }
    fs::write(folder.join("CTestTestfile.cmake"), tests).unwrap();
}

fn spawn(folder: &Path, words: &[&str]) -> Child {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(folder).stdout(Stdio::null()).spawn().unwrap()
}

struct Suite {
    folder: PathBuf,
    runner: Child,
    /// The suite waits until this is closed.
    pipe: Option<File>,
    seconds: f64,
}

impl Suite {
    fn start(folder: &Path, words: &[&str]) -> Self {
        let (start, runner) = (Instant::now(), spawn(folder, words));
        let mut suite = Self { folder: folder.into(), runner, pipe: None, seconds: 0.0 };
        suite.take(0);
        suite.seconds = start.elapsed().as_secs_f64();
        suite
    }

    /// Lets the suite go on until it opens the pipe of `turn`, or to its end.
    fn take(&mut self, turn: usize) {
        let start = Instant::now();
        self.pipe = None;
        if turn < TURNS {
            self.pipe = Some(File::create(self.folder.join(format!("pipe{turn}"))).unwrap());
        } else {
            assert!(self.runner.wait().unwrap().success());
        }
        self.seconds += start.elapsed().as_secs_f64();
    }
}
