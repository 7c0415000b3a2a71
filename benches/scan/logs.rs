//! Large logs of the kinds that CI jobs leave.

use std::collections::VecDeque;
use std::io::Write;

use crate::reports::{Reports, scatter};

pub(crate) const MB: usize = 1_000_000;
/// The size of the suite, which runs again and again.
const TESTS: usize = 9_000;
/// How many tests run at once.
const JOBS: usize = 8;
const PARTS: [&str; 7] = ["mesh", "io", "solver", "geometry", "net", "storage", "parser"];

#[derive(Clone, Copy)]
pub(crate) enum Prefix {
    None,
    /// That of GitHub Actions.
    Timestamp,
    /// `12: `, as under `ctest -V`.
    Number,
}

/// Writes the texts from `nth` until they fill `size` bytes.
fn fill(
    out: &mut dyn Write,
    size: usize,
    prefix: Prefix,
    mut nth: impl FnMut(usize, usize) -> String,
) {
    let (mut written, mut line) = (0, 0_usize);
    for n in 0.. {
        for text in nth(n, written).split_inclusive('\n') {
            line += 1;
            let (minute, second) = (line / 60_000 % 60, line / 1000 % 60);
            let prefix = match prefix {
                Prefix::None => String::new(),
                Prefix::Timestamp => {
                    format!("2026-01-05T09:{minute:02}:{second:02}.{:07}Z ", line % 9_999_991)
                }
                Prefix::Number => "12: ".to_owned(),
            };
            write!(out, "{prefix}{text}").unwrap();
            written += prefix.len() + text.len();
        }
        if written >= size {
            return;
        }
    }
}

/// How the tests are told apart.
#[derive(Clone, Copy)]
pub(crate) enum Names {
    /// `mesh_test_12`
    Numbered,
    /// `mesh_io_net_io_parser`
    Worded,
}

/// ctest's lines for the start and the result of a test.
pub(crate) fn ctest_lines(number: usize, names: Names, passed: bool) -> [String; 2] {
    let part = |place| PARTS[number / PARTS.len().pow(place) % PARTS.len()];
    let name = match names {
        Names::Numbered => format!("{}_test_{number}", PARTS[scatter(number) % PARTS.len()]),
        Names::Worded => [0, 1, 2, 3, 4].map(part).join("_"),
    };
    let result = if passed { "   Passed" } else { "***Failed" };
    let (tag, dotted) = (format!("#{number}"), format!("{name} "));
    [
        format!("          Start {number:4}: {name}\n"),
        format!(
            "{number:4}/{TESTS} Test {tag:>5}: {dotted:.<36}{result}    0.{:02} sec\n",
            number % 97
        ),
    ]
}

/// Ninja, a compiler, GoogleTest and ctest in no order, with one report for each MB. Of ten entries
/// one is a test of ctest's, and three are cases of GoogleTest's.
pub(crate) fn build(
    out: &mut dyn Write,
    size: usize,
    reports: &Reports,
    prefix: Prefix,
    names: Names,
) {
    let (mut next_report, mut tests) = (MB / 2, (1..=TESTS).cycle());
    fill(out, size, prefix, |n, written| {
        if written >= next_report {
            next_report += MB;
            let [start, result] = ctest_lines(tests.next().unwrap(), names, false);
            return start + &result + &reports.nth(n);
        }
        let part = PARTS[n % PARTS.len()];
        match scatter(n) % 10 {
            0 | 1 => format!(
                "[{n}/900000] Building CXX object src/{part}/CMakeFiles/{part}.dir/refine_{n}.cpp.o\n"
            ),
            2 | 3 => format!(
                "[{n}/900000] /usr/bin/c++ -DNDEBUG -I/src/include -isystem /src/third_party/include -O2 -g \
                 -fsanitize=address,undefined -fno-omit-frame-pointer -MD -MT src/{part}/read_{n}.cpp.o -o \
                 src/{part}/read_{n}.cpp.o -c /src/src/{part}/read_{n}.cpp\n"
            ),
            4 => format!(
                "/src/src/{part}/read_{n}.cpp:41:17: warning: unused variable 'count' [-Wunused-variable]\n   \
                 41 |     std::size_t count = reader.remaining();\n      |                 ^~~~~\n"
            ),
            5 => format!("[{n}/900000] Linking CXX executable bin/{part}_test_{n}\n"),
            6 => ctest_lines(tests.next().unwrap(), names, true).concat(),
            _ => passing_case(n),
        }
    });
}

/// Nothing but reports.
pub(crate) fn dense(out: &mut dyn Write, size: usize, reports: &Reports, prefix: Prefix) {
    fill(out, size, prefix, |n, _| reports.nth(n));
}

/// `ctest -V -j8` on tests that take turns of one to four lines. `output` gives the text of each run
/// of a test, and whether that passes.
pub(crate) fn interleaved(
    out: &mut dyn Write,
    size: usize,
    output: impl Fn(usize) -> (String, bool),
) {
    let (mut running, mut started) = (<[VecDeque<String>; JOBS]>::default(), 0);
    fill(out, size, Prefix::None, |n, _| {
        let lines = &mut running[scatter(n) % JOBS];
        if lines.is_empty() {
            let (number, (text, passed)) = (started % TESTS + 1, output(started));
            let [start, result] = ctest_lines(number, Names::Numbered, passed);
            let output = text.lines().map(|line| format!("{number}: {line}\n"));
            lines.extend([start].into_iter().chain(output).chain([result]));
            started += 1;
        }
        lines.drain(..lines.len().min(1 + n % 4)).collect()
    });
}

/// What run `n` of a GoogleTest program prints, and whether it passes. One in a hundred does not.
pub(crate) fn cases(n: usize, reports: &Reports) -> (String, bool) {
    let passing = (0..100).map(|case| passing_case(100 * n + case));
    let report = (n % 100 == 50).then(|| reports.nth(n));
    (passing.chain(report).collect(), n % 100 != 50)
}

fn passing_case(n: usize) -> String {
    format!(
        "[ RUN      ] Refine{n}.SplitsLongEdges\n[       OK ] Refine{n}.SplitsLongEdges (0 ms)\n"
    )
}
