//! Measures how often sanlog says rightly whose leak it is, on programs whose leak's owner is known
//! by construction.
//!
//! ```text
//! cargo bench --bench ownership -- [SET...] [FILTER] [OPTIONS]
//!
//!   SET               `tuning`, `held-out` or `fresh`; `tuning` if none is named
//!   FILTER            only the cases with this text in their name
//!   --twins           only check the twins, and do not run sanlog
//!   --flags WORDS     what to give `sanlog run` in place of `--prove`; can be empty
//!   --keep DIR        build in DIR, which must be outside any repository, and leave it there
//! ```
//!
//! `SANLOG=PATH` measures another binary. The benchmark needs Debian, git, pkg-config, gcc and
//! clang-19. A case whose compiler or packages are missing is skipped.
//!
//! With `--keep`, a case is `DIR/CASE/project/program`, to be run from its own folder. What sanlog
//! wrote is in `DIR/CASE/sanlog.out` (the JSON result) and `DIR/CASE/sanlog.err`.
//!
//! Each set has its own libraries. sanlog has been adjusted to all three, so only a new set can
//! measure it on what it has not met.

mod manifest;
mod process;
mod score;
mod twins;
mod variant;
mod workshop;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::time::Instant;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};

use manifest::{Case, Set};
use score::{Report, Row, Score};
use variant::Variant;
use workshop::Workshop;

const CASES_AT_A_TIME: usize = 2;

struct Options {
    sets: Vec<String>,
    filter: String,
    only_twins: bool,
    flags: String,
    keep: Option<PathBuf>,
    sanlog: PathBuf,
}

impl Options {
    fn read() -> Result<Self> {
        let built = option_env!("CARGO_BIN_EXE_sanlog").unwrap_or("sanlog");
        let mut options = Self {
            sets: Vec::new(),
            filter: String::new(),
            only_twins: false,
            flags: "--prove".to_owned(),
            keep: None,
            sanlog: env::var_os("SANLOG").unwrap_or(built.into()).into(),
        };
        if options.sanlog.components().count() > 1 {
            options.sanlog = std::path::absolute(&options.sanlog)?;
        }
        let mut words = env::args().skip(1);
        while let Some(word) = words.next() {
            match word.as_str() {
                // `cargo bench` adds this one.
                "--bench" => {}
                "--twins" => options.only_twins = true,
                "--flags" => options.flags = words.next().context("--flags needs a value")?,
                "--keep" => {
                    options.keep = Some(words.next().context("--keep needs a folder")?.into());
                }
                "tuning" | "held-out" | "fresh" => options.sets.push(word),
                _ if word.starts_with('-') => bail!("unknown option {word}"),
                _ if options.filter.is_empty() => options.filter = word,
                _ => bail!("a second filter: {word}"),
            }
        }
        if options.sets.is_empty() {
            options.sets.push("tuning".to_owned());
        }
        Ok(options)
    }
}

/// How far a case came.
enum End {
    Skipped(String),
    /// It does not build, or its twins do not prove its answer.
    Broken(anyhow::Error),
    Proven,
    Scored(Score),
}

fn main() -> Result<ExitCode> {
    let options = Options::read()?;
    let temporary = tempfile::tempdir()?;
    let root = options.keep.as_deref().unwrap_or(temporary.path());
    fs::create_dir_all(root)?;
    let root = root.canonicalize()?;
    let mut sound = true;
    for name in &options.sets {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/ownership").join(name);
        sound &= run_set(name, &Set::read(&folder)?, &root, &options)?;
    }
    Ok(if sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints a line for each case and the totals, and says whether no case is broken.
fn run_set(name: &str, set: &Set, root: &Path, options: &Options) -> Result<bool> {
    let workshop = Workshop::new(set)?;
    let queue = Mutex::new(set.cases.iter().filter(|case| case.name.contains(&options.filter)));
    let next = || queue.lock().unwrap().next();
    let ends = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..CASES_AT_A_TIME {
            scope.spawn(|| {
                while let Some(case) = next() {
                    let end = run_case(&workshop, case, &root.join(&case.name), options);
                    let end = end.unwrap_or_else(End::Broken);
                    let text = match &end {
                        End::Skipped(missing) => format!("skipped: needs {missing}"),
                        End::Broken(error) => format!("BROKEN: {error:#}"),
                        End::Proven => "proven".to_owned(),
                        End::Scored(score) => score.to_string(),
                    };
                    println!("{:<30} {:<7} {text}", case.name, case.owner().name());
                    ends.lock().unwrap().push((case, end));
                }
            });
        }
    });

    let ends = ends.into_inner().unwrap();
    let skipped = ends.iter().filter(|(_, end)| matches!(end, End::Skipped(_))).count();
    let broken = ends.iter().filter(|(_, end)| matches!(end, End::Broken(_))).count();
    let proven = ends.len() - skipped - broken;
    println!("\n{name}: {proven} proven by their twins, {broken} broken, {skipped} skipped\n");
    let rows = ends.iter().filter_map(|(case, end)| match end {
        End::Scored(score) => Some(Row { case, library: set.library(case), score }),
        _ => None,
    });
    score::print_totals(&rows.collect::<Vec<_>>());
    Ok(broken == 0)
}

fn run_case(workshop: &Workshop, case: &Case, folder: &Path, options: &Options) -> Result<End> {
    if let Some(missing) = workshop.missing(case) {
        return Ok(End::Skipped(missing));
    }
    let project = workshop.build(case, Variant::default(), folder)?;
    twins::check(workshop, case, &project)?;
    if options.only_twins {
        return Ok(End::Proven);
    }
    let mut sanlog = Command::new(&options.sanlog);
    sanlog.arg("run").args(options.flags.split_whitespace());
    sanlog.args(["--format", "json", "--", "./program"]).current_dir(&project);
    let start = Instant::now();
    let report = process::run_limited(&mut sanlog, &folder.join("sanlog"))
        .and_then(|ended| Report::read(&ended));
    Ok(End::Scored(Score::new(case, report, start.elapsed())))
}
