//! Measures `sanlog triage --format json` beside ripgrep, and how its commands grow with the job.
//!
//! `cargo bench --bench scan` runs everything. A word after `--` picks the workloads that have it
//! in their name. `SANLOG=PATH` measures another binary, and `KEEP=FOLDER` leaves the logs there.
//! It needs `rg`, `bash`, `gzip`, `zstd` and GNU `time`.

mod growth;
mod logs;
mod measure;
mod reports;

use std::env;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use self::logs::{MB, Names, Prefix};
use self::measure::{least_cpu, peak_megabytes};
use self::reports::{Reports, corpus};

const RG: [&str; 4] = ["rg", "--no-mmap", "-c", "Sanitizer|runtime error"];

type Fill<'a> = &'a dyn Fn(&mut dyn Write, usize);

struct Bench {
    sanlog: String,
    filter: String,
    folder: PathBuf,
}

fn main() {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let bench = Bench {
        sanlog: env::var("SANLOG").unwrap_or(env!("CARGO_BIN_EXE_sanlog").to_owned()),
        filter: env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default(),
        folder: env::var_os("KEEP").map_or(scratch.path().to_owned(), PathBuf::from),
    };
    bench.beside_ripgrep();
    bench.at_ten_times_the_size();
}

impl Bench {
    fn beside_ripgrep(&self) {
        let all = &Reports::from_corpus();
        let build = |prefix, names| {
            move |out: &mut dyn Write, size| logs::build(out, size, all, prefix, names)
        };
        let copy = |name| {
            move |out: &mut dyn Write, _| out.write_all(&fs::read(corpus(name)).unwrap()).unwrap()
        };
        let workloads: [(&str, usize, Fill<'_>); 10] = [
            ("build", 256, &build(Prefix::None, Names::Numbered)),
            ("build-timestamps", 256, &build(Prefix::Timestamp, Names::Numbered)),
            ("build-worded", 256, &build(Prefix::None, Names::Worded)),
            ("cases-interleaved", 100, &|out, size| {
                logs::interleaved(out, size, |n| logs::cases(n, all))
            }),
            ("reports", 100, &|out, size| logs::dense(out, size, all, Prefix::None)),
            ("reports-timestamps", 100, &|out, size| {
                logs::dense(out, size, all, Prefix::Timestamp)
            }),
            ("reports-numbered", 100, &|out, size| logs::dense(out, size, all, Prefix::Number)),
            ("reports-interleaved", 100, &|out, size| {
                logs::interleaved(out, size, |n| (all.nth(n), false))
            }),
            ("small-ctest", 0, &copy("ctest/demo.log")),
            ("small-report", 0, &copy("asan/use-after-free-gcc.log")),
        ];
        println!("| workload | sanlog | ripgrep | ratio | peak memory |");
        println!("| --- | --- | --- | --- | --- |");
        for (name, megabytes, fill) in workloads {
            let packers =
                if megabytes > 0 { &[("gzip", ".gz"), ("zstd", ".zst")][..] } else { &[] };
            let is_wanted = |ending: &str| format!("{name}.log{ending}").contains(&self.filter);
            if !is_wanted(".gz") && !is_wanted(".zst") {
                continue;
            }
            let log = self.write(&format!("{name}.log"), |out| fill(out, megabytes * MB));
            if is_wanted("") {
                self.compare(&log, &RG, if megabytes > 0 { 5 } else { 200 });
            }
            for (packer, ending) in packers.iter().filter(|(_, ending)| is_wanted(ending)) {
                assert!(Command::new(packer).arg("-kfq").arg(&log).status().unwrap().success());
                let packed = self.folder.join(format!("{name}.log{ending}"));
                self.compare(&packed, &[&RG[..], &["-z"]].concat(), 1);
            }
        }
    }

    fn compare(&self, log: &Path, rg: &[&str], runs: u32) {
        let (name, log) = (log.file_name().unwrap().display(), log.to_str().unwrap());
        let triage = [&*self.sanlog, "triage", "--format", "json", log];
        let [ours, theirs] = least_cpu([&triage, &[rg, &[log]].concat()], runs, 5);
        let (ratio, peak) = (ours / theirs, peak_megabytes(&triage));
        println!("| {name} | {ours:.1} ms | {theirs:.1} ms | {ratio:.1}x | {peak:.1} MB |");
    }

    fn at_ten_times_the_size(&self) {
        println!("\n| workload | a tenth | whole | ratio | peak memory |");
        println!("| --- | --- | --- | --- | --- |");
        for (name, size, prepare) in growth::JOBS.iter().filter(|job| job.0.contains(&self.filter))
        {
            let [(tenth, _), (whole, peak)] = [size / 10, *size].map(|size| {
                let arguments = prepare(self, size);
                let command = [&self.sanlog].into_iter().chain(&arguments).map(String::as_str);
                let command = Vec::from_iter(command);
                (least_cpu([&command], 1, 3)[0], peak_megabytes(&command))
            });
            let ratio = whole / tenth;
            println!("| {name} | {tenth:.0} ms | {whole:.0} ms | {ratio:.1}x | {peak:.0} MB |");
        }
    }

    fn write(&self, name: &str, fill: impl FnOnce(&mut dyn Write)) -> PathBuf {
        let path = self.folder.join(name);
        let mut out = BufWriter::new(File::create(&path).unwrap());
        fill(&mut out);
        out.into_inner().unwrap().sync_all().unwrap();
        path
    }
}
