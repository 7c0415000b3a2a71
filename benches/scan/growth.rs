//! Jobs whose time must grow no faster than their size.

use std::fs;
use std::io::Write;
use std::process::Command;

use regex::Regex;

use crate::Bench;
use crate::logs::{Names, ctest_lines};
use crate::reports::{Reports, corpus};

/// Writes the files of a job of some size, and gives sanlog's arguments.
type Prepare = fn(&Bench, usize) -> Vec<String>;

pub(crate) const JOBS: [(&str, usize, Prepare); 9] = [
    ("90,000 tests", 90_000, tests),
    ("3,000 logs", 3_000, logs),
    ("20,000 programs", 20_000, programs),
    ("50,000 distinct findings", 50_000, findings),
    ("50,000 distinct checks", 50_000, checks),
    ("refusal of 300,000 distinct reports", 300_000, findings),
    ("10,000 baseline entries", 10_000, baseline),
    ("suppress on 10,000 leak records", 10_000, suppress),
    ("9,000 suppressions on 10,000 leak records", 10_000, check_suppressions),
];

/// The words of `command`, and then a file that `fill` writes.
fn on_log(
    bench: &Bench,
    command: &str,
    name: &str,
    fill: impl FnOnce(&mut dyn Write),
) -> Vec<String> {
    let log = bench.write(name, fill).display().to_string();
    command.split(' ').map(str::to_owned).chain([log]).collect()
}

/// The lines of test `n`. Every tenth prints a report.
fn test_run(n: usize, reports: &Reports) -> String {
    let output = if n.is_multiple_of(10) { reports.nth(n) } else { String::new() };
    ctest_lines(n, Names::Numbered, output.is_empty()).concat() + &output
}

/// Each test runs once.
fn tests(bench: &Bench, count: usize) -> Vec<String> {
    let reports = Reports::from_corpus();
    on_log(bench, "triage --format json", "tests.log", |out| {
        (1..=count).for_each(|n| out.write_all(test_run(n, &reports).as_bytes()).unwrap());
    })
}

/// A folder with a log for each test.
fn logs(bench: &Bench, count: usize) -> Vec<String> {
    let (reports, folder) = (Reports::from_corpus(), bench.folder.join(format!("logs-{count}")));
    fs::create_dir_all(&folder).unwrap();
    for n in 1..=count {
        fs::write(folder.join(format!("{n}.log")), test_run(n, &reports)).unwrap();
    }
    ["triage", "--format", "json", folder.to_str().unwrap()].map(str::to_owned).into()
}

/// One race, in a function that is linked into each program.
fn programs(bench: &Bench, count: usize) -> Vec<String> {
    on_log(bench, "triage --format json", "programs.log", |out| {
        for n in 0..count {
            writeln!(out, "WARNING: ThreadSanitizer: data race (pid={n})").unwrap();
            for access in ["Write of size 4 at 0x7b04", "Previous read of size 4 at 0x7b04"] {
                let frame = format!("#0 count /src/app/count.c:7:9 (test_{n}+0x12a0)");
                writeln!(out, "  {access} by thread T1:\n    {frame}\n").unwrap();
            }
            writeln!(out, "SUMMARY: ThreadSanitizer: data race /src/app/count.c:7:9 in count")
                .unwrap();
        }
    })
}

fn findings(bench: &Bench, count: usize) -> Vec<String> {
    on_log(bench, "triage --format json", &format!("findings-{count}.log"), |out| {
        distinct(out, count, 0)
    })
}

/// One line of UBSan's for each.
fn checks(bench: &Bench, count: usize) -> Vec<String> {
    on_log(bench, "triage --format json", "checks.log", |out| {
        for n in 0..count {
            let place = format!("/src/app/part_{}.cpp:{}:9", n / 50, n % 50 + 1);
            writeln!(
                out,
                "{place}: runtime error: shift exponent 32 is too large for 32-bit type 'int'"
            )
            .unwrap();
        }
    })
}

/// Every finding is in the baseline, and has moved by three lines.
fn baseline(bench: &Bench, count: usize) -> Vec<String> {
    let old = bench.write("old.log", |out| distinct(out, count, 0));
    let known =
        saved_by(bench, &["triage", "--format", "baseline", old.to_str().unwrap()], "known.json");
    let triage = on_log(bench, "triage --format json", "new.log", |out| distinct(out, count, 3));
    [triage, vec!["--baseline".to_owned(), known]].concat()
}

fn suppress(bench: &Bench, count: usize) -> Vec<String> {
    on_log(bench, "suppress", "leaks.log", |out| leak_records(out, count))
}

/// A rule for each of the vendor's records, in the forms that people write.
fn check_suppressions(bench: &Bench, count: usize) -> Vec<String> {
    let rules = on_log(bench, "suppress --check", "lsan.supp", |out| {
        for n in (0..count).filter(|n| n % 10 != 0) {
            let (start, end) = [("^", "$"), ("", ""), ("^", "*")][n % 3];
            writeln!(out, "leak:{start}ompi_part_{n}_open{end}").unwrap();
        }
    });
    let log = bench.write("leaks.log", |out| leak_records(out, count));
    [rules, vec![log.display().to_string()]].concat()
}

/// The path of a file with what sanlog prints.
fn saved_by(bench: &Bench, arguments: &[&str], name: &str) -> String {
    let printed = Command::new(&bench.sanlog).args(arguments).output().unwrap().stdout;
    bench.write(name, |out| out.write_all(&printed).unwrap()).display().to_string()
}

/// One corpus report, each time in another function of another file.
fn distinct(out: &mut dyn Write, count: usize, shift: usize) {
    let report = fs::read_to_string(corpus("asan/use-after-free-gcc.log")).unwrap();
    let top = Regex::new(r"(#0 0x[0-9a-f]+ in ).*").unwrap();
    for n in 0..count {
        let (file, line) = (n / 50, n % 50 + 1 + shift);
        let frame = format!("${{1}}step_{n}(int) /src/app/part_{file}.cpp:{line}");
        out.write_all(top.replace(&report, frame).as_bytes()).unwrap();
    }
}

/// A leak report in which nine records of ten are Open MPI's and one is the project's.
fn leak_records(out: &mut dyn Write, count: usize) {
    writeln!(out, "==1==ERROR: LeakSanitizer: detected memory leaks\n").unwrap();
    for n in 0..count {
        let mpi = "(/usr/lib/libmpi.so.40+0x";
        let callers = match n % 10 {
            0 => format!(
                "#1 0x2 in make_{n} /src/app/a.c:{}\n    #2 0x3 in run /src/app/b.c:1",
                n + 1
            ),
            _ => format!(
                "#1 0x2 in ompi_part_{n}_open {mpi}{n:x})\n    #2 0x3 in PMPI_Init {mpi}10)"
            ),
        };
        let heading = "Direct leak of 8 byte(s) in 1 object(s) allocated from:";
        let stack = format!(
            "#0 0x1 in malloc (/src/app/app+0x1)\n    {callers}\n    #3 0x4 in main /src/app/main.c:9"
        );
        writeln!(out, "{heading}\n    {stack}\n").unwrap();
    }
    writeln!(
        out,
        "SUMMARY: AddressSanitizer: {} byte(s) leaked in {count} allocation(s).",
        8 * count
    )
    .unwrap();
}
