//! Measures `sanlog triage --format json` beside ripgrep on logs made from the corpus.
//!
//! `cargo bench --bench scan` runs everything. A word after `--` picks the workloads that have it
//! in their name, and `SANLOG=PATH` measures another binary. It needs `rg`, `bash` and GNU `time`.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use regex::Regex;

const MB: usize = 1_000_000;
const RG: [&str; 4] = ["rg", "--no-mmap", "-c", "Sanitizer|runtime error"];

fn main() {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let binary = std::env::var("SANLOG").unwrap_or(env!("CARGO_BIN_EXE_sanlog").to_owned());
    let triage = [&*binary, "triage", "--format", "json"];
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let log = folder.path().join("bench.log");
    let reports = Reports::from_corpus();

    type Fill<'a> = &'a dyn Fn(&mut dyn Write, usize);
    let sized: [(&str, usize, Fill<'_>); 3] = [
        ("chatter", 256 * MB, &|out, size| chatter(out, size, &reports, false)),
        ("timestamps", 256 * MB, &|out, size| chatter(out, size, &reports, true)),
        ("dense", 100 * MB, &|out, size| dense(out, size, &reports)),
    ];
    println!("| workload | sanlog CPU | rg CPU | ratio | peak memory | at ten times the size |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (name, size, fill) in sized.iter().filter(|(name, ..)| name.contains(&filter)) {
        write(&log, |out| fill(out, *size));
        let row = compare(&triage, &log, 5);
        write(&log, |out| fill(out, 10 * size));
        println!("| {name} | {row} | {:.1} MB |", peak_megabytes(&triage, &log));
    }
    if "small".contains(&filter) {
        println!("| small | {} | |", compare(&triage, &corpus().join("ctest/demo.log"), 200));
    }

    println!("\n| workload | a tenth | whole | ratio | peak memory |");
    println!("| --- | --- | --- | --- | --- |");
    let suppress = [&*binary, "suppress"];
    let scaled: [(&str, &[&str], usize, Fill<'_>); 2] = [
        ("50,000 distinct findings", &triage, 50_000, &distinct),
        ("suppress on 10,000 leak records", &suppress, 10_000, &leak_records),
    ];
    for (name, command, count, fill) in scaled.iter().filter(|(name, ..)| name.contains(&filter)) {
        let [tenth, whole] = [count / 10, *count].map(|count| {
            write(&log, |out| fill(out, count));
            least_cpu(&[command], &log, 3)[0]
        });
        let peak = peak_megabytes(command, &log);
        println!(
            "| {name} | {tenth:.0} ms | {whole:.0} ms | {:.1}x | {peak:.0} MB |",
            whole / tenth
        );
    }
}

fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/logs")
}

fn write(path: &Path, fill: impl FnOnce(&mut dyn Write)) {
    let mut out = BufWriter::new(File::create(path).unwrap());
    fill(&mut out);
    out.into_inner().unwrap().sync_all().unwrap();
}

fn compare(triage: &[&str], log: &Path, runs: u32) -> String {
    let [ours, theirs] = least_cpu(&[triage, &RG], log, runs)[..] else { unreachable!() };
    let peak = peak_megabytes(triage, log);
    format!("{ours:.1} ms | {theirs:.1} ms | {:.1}x | {peak:.1} MB", ours / theirs)
}

/// For each command, the user and system time of one run in milliseconds: the mean of `runs`,
/// in the best of five rounds that take the commands in turn.
fn least_cpu(commands: &[&[&str]], log: &Path, runs: u32) -> Vec<f64> {
    let script = format!("for ((i = 0; i < {runs}; i++)); do \"$@\" >/dev/null 2>&1; done; times");
    let mut least = vec![f64::MAX; commands.len()];
    for (index, command) in commands.iter().enumerate().cycle().take(5 * commands.len()) {
        let output =
            Command::new("bash").args(["-c", &script, "-"]).args(*command).arg(log).output();
        let times = String::from_utf8(output.unwrap().stdout).unwrap();
        // The second line has the children's times, as `0m0.123s 0m0.045s`.
        let seconds = times.lines().nth(1).unwrap().split_whitespace().map(|time| {
            let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
            60.0 * minutes.parse::<f64>().unwrap()
                + seconds.replace(',', ".").parse::<f64>().unwrap()
        });
        least[index] = least[index].min(1000.0 * seconds.sum::<f64>() / f64::from(runs));
    }
    least
}

fn peak_megabytes(command: &[&str], log: &Path) -> f64 {
    let mut time = Command::new("time");
    let output =
        time.args(["-f", "%M"]).args(command).arg(log).stdout(Stdio::null()).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    let kibibytes = String::from_utf8_lossy(&output.stderr).lines().last().unwrap().parse::<f64>();
    kibibytes.unwrap() * 1024.0 / MB as f64
}

/// The corpus's ASan, LSan and UBSan logs, each cut at its process ids and addresses.
struct Reports(Vec<Vec<Piece>>);

enum Piece {
    Text(String),
    Pid,
    Address(u64),
}

impl Reports {
    fn from_corpus() -> Self {
        let varying = Regex::new(r"(?-u)==[0-9]+==|0x[0-9a-f]{12}\b").unwrap();
        let logs = ["asan", "lsan", "ubsan"]
            .iter()
            .flat_map(|tool| corpus().join(tool).read_dir().unwrap());
        let mut logs: Vec<_> = logs.map(|entry| entry.unwrap().path()).collect();
        logs.retain(|path| path.extension().is_some_and(|ending| ending == "log"));
        logs.sort();
        let cut = |path: &PathBuf| {
            let log = fs::read_to_string(path).unwrap();
            let values =
                varying.find_iter(&log).map(|found| match found.as_str().strip_prefix("0x") {
                    Some(hex) => Piece::Address(u64::from_str_radix(hex, 16).unwrap()),
                    None => Piece::Pid,
                });
            let texts = varying.split(&log).map(|text| Piece::Text(text.to_owned()));
            texts
                .zip(values.map(Some).chain([None]))
                .flat_map(|(t, v)| [Some(t), v])
                .flatten()
                .collect()
        };
        Self(logs.iter().map(cut).collect())
    }

    /// Appends report number `n`, with a process id and addresses of its own.
    fn append(&self, n: usize, text: &mut String) {
        for piece in &self.0[n % self.0.len()] {
            let _ = match piece {
                Piece::Text(piece) => write!(text, "{piece}"),
                Piece::Pid => write!(text, "=={}==", 1000 + n),
                Piece::Address(at @ ..0x10000) => write!(text, "{at:#014x}"),
                Piece::Address(at) => {
                    write!(text, "{:#014x}", at + ((n as u64 * 7919 % 0xfffff) << 12))
                }
            };
        }
    }
}

/// A verbose Ninja build with compiler warnings, and GoogleTest runs, with one report for each MB.
fn chatter(out: &mut dyn Write, size: usize, reports: &Reports, timestamps: bool) {
    let (mut written, mut next_report, mut line) = (0, MB / 2, 0_usize);
    for n in 0.. {
        let mut text = format!(
            "[{n}/900000] Building CXX object src/mesh/CMakeFiles/mesh.dir/refine_{n}.cpp.o\n\
             [{n}/900000] /usr/bin/c++ -DNDEBUG -I/src/include -isystem /src/third_party/include -O2 -g \
             -fsanitize=address,undefined -fno-omit-frame-pointer -MD -MT src/io/read_{n}.cpp.o -o \
             src/io/read_{n}.cpp.o -c /src/src/io/read_{n}.cpp\n\
             /src/src/io/read_{n}.cpp:41:17: warning: unused variable 'count' [-Wunused-variable]\n   \
             41 |     std::size_t count = reader.remaining();\n      |                 ^~~~~\n\
             [{n}/900000] Linking CXX executable bin/mesh_test_{n}\n\
             [----------] 2 tests from Refine{n}\n\
             [ RUN      ] Refine{n}.SplitsLongEdges\n\
             [       OK ] Refine{n}.SplitsLongEdges (0 ms)\n\
             [ RUN      ] Refine{n}.KeepsBoundary\n"
        );
        if written >= next_report {
            reports.append(next_report / MB, &mut text);
            next_report += MB;
        }
        let _ = write!(
            text,
            "[       OK ] Refine{n}.KeepsBoundary (3 ms)\n[----------] 2 tests from Refine{n} (3 ms total)\n\n"
        );
        for plain in text.split_inclusive('\n') {
            line += 1;
            let stamp = format!(
                "2026-01-05T09:{:02}:{:02}.{:07}Z ",
                line / 60_000 % 60,
                line / 1000 % 60,
                line % 9_999_991
            );
            for part in [if timestamps { &*stamp } else { "" }, plain] {
                out.write_all(part.as_bytes()).unwrap();
                written += part.len();
            }
        }
        if written >= size {
            return;
        }
    }
}

fn dense(out: &mut dyn Write, size: usize, reports: &Reports) {
    let (mut written, mut n) = (0, 0);
    while written < size {
        let mut text = String::new();
        reports.append(n, &mut text);
        out.write_all(text.as_bytes()).unwrap();
        (written, n) = (written + text.len(), n + 1);
    }
}

/// One corpus report, each time in another function of another file.
fn distinct(out: &mut dyn Write, count: usize) {
    let report = fs::read_to_string(corpus().join("asan/use-after-free-gcc.log")).unwrap();
    let top = Regex::new(r"(#0 0x[0-9a-f]+ in ).*").unwrap();
    for n in 0..count {
        let frame = format!("${{1}}step_{n}(int) /src/app/part_{}.cpp:{}", n / 50, n % 50 + 1);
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
            _ => format!("#1 0x2 in ompi_part_{n} {mpi}{n:x})\n    #2 0x3 in PMPI_Init {mpi}10)"),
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
