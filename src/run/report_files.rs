//! The files that sanitizers write under `log_path`, one for each process.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::census::Census;
use super::folder::Folder;
use super::runner::{shorten, written_since};
use super::test_command::TestCommand;
use crate::model::Outcome;
use crate::names::file_name;

/// The reports of one process.
pub(super) struct ReportFile {
    pub(super) path: PathBuf,
    pub(super) name: String,
    /// The start of the process that wrote it, or of the one from which that was forked.
    pub(super) start: Option<usize>,
    /// The file name of its executable, if that is known.
    program: String,
    pid: Option<u32>,
    pub(super) is_temporary: bool,
}

/// The files of this run, oldest process first: ours, and those under the user's own `log_paths`.
pub(super) fn report_files(
    folder: &Folder,
    census: &Census,
    log_paths: Vec<PathBuf>,
) -> io::Result<Vec<ReportFile>> {
    let mut files = Vec::new();
    for entry in folder.reports().read_dir()? {
        let entry = entry?;
        // Every user can write here, and a link could lead anywhere.
        if entry.file_type()?.is_file() {
            files.push(temporary(entry.path(), census));
        }
    }
    files.extend(users(folder, census, log_paths));
    files.sort_by_cached_key(|file| (file.start, file.pid, file.path.clone()));
    Ok(files)
}

fn temporary(path: PathBuf, census: &Census) -> ReportFile {
    let name = file_name(&path.to_string_lossy()).to_owned();
    let (prefix, rest) = name.split_once('.').unwrap_or_default();
    let (named, pid) = program_and_pid(rest);
    let start = prefix.parse().ok().filter(|&start: &usize| start < census.starts.len());
    let binary = start.map(|start| &census.binaries[census.starts[start].program]);
    let program = binary.map_or(named, |it| file_name(&it.path.to_string_lossy()).to_owned());
    let parts = [
        Some(program.clone()).filter(|it| !it.is_empty()),
        pid.map(|pid| format!("process {pid}")),
    ];
    let name = format!("<{}>", Vec::from_iter(parts.into_iter().flatten()).join(", "));
    ReportFile { path, name, start, program, pid, is_temporary: true }
}

/// The files `PREFIX.PID` and `PREFIX.PROGRAM.PID` with any `log_suffix`, and `PREFIX` itself, as
/// which `ctest -T memcheck` renames them.
fn users(folder: &Folder, census: &Census, log_paths: Vec<PathBuf>) -> Vec<ReportFile> {
    let mut writers: BTreeMap<_, HashMap<u32, usize>> =
        log_paths.iter().map(|it| (it, HashMap::new())).collect();
    for (number, start) in census.starts.iter().enumerate() {
        for prefix in &start.settings.log_paths {
            writers.entry(prefix).or_default().insert(start.own_pid, number);
        }
    }
    let (mut listings, mut known, mut files) = (HashMap::new(), BTreeSet::new(), Vec::new());
    for (prefix, writers) in writers {
        // A prefix may end in a slash.
        let prefix = prefix.to_string_lossy();
        let stem = file_name(&prefix).to_owned();
        let parent = Path::new(&prefix[..prefix.len() - stem.len()]);
        let listing = listings.entry(parent.to_owned()).or_insert_with(|| names_in(parent));
        let mut tests = writers.values().map(|&start| census.starts[start].place.test);
        let is_one_test =
            tests.next().flatten().is_some_and(|first| tests.all(|it| it == Some(first)));
        for name in listing.range(stem.clone()..).take_while(|name| name.starts_with(&stem)) {
            let (program, pid) =
                program_and_pid(name[stem.len()..].strip_prefix('.').unwrap_or_default());
            let path = parent.join(name);
            if (pid.is_some() || *name == stem)
                && written_since(&path, folder.start)
                && known.insert(path.canonicalize().ok())
            {
                let last = writers.values().max().filter(|_| is_one_test);
                let start = pid.and_then(|pid| writers.get(&pid)).or(last).copied();
                let name = shorten(&path).display().to_string();
                files.push(ReportFile { path, name, start, program, pid, is_temporary: false });
            }
        }
    }
    files
}

/// A folder is made with the first report in it, so it may well be missing.
fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// The parts of `4711`, `app.4711` or `app.4711_ci.txt`.
fn program_and_pid(name: &str) -> (String, Option<u32>) {
    let parts: Vec<_> = name.split('.').collect();
    let number = |part: &str| part.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
    let at = parts.iter().rposition(|part| number(part).is_some());
    (parts[..at.unwrap_or(0)].join("."), at.and_then(|at| number(parts[at])))
}

impl ReportFile {
    /// The test that wrote it, if only one ran its program.
    pub(super) fn test_among<'t>(
        &self,
        tests: impl Iterator<Item = &'t TestCommand>,
    ) -> Option<(&'t str, Outcome)> {
        let mut head = Vec::new();
        File::open(&self.path).ok()?.take(64 * 1024).read_to_end(&mut head).ok()?;
        let head = String::from_utf8_lossy(&head);
        // Without its name, a program shows in frames such as `_start (/build/pool_test+0x1120)`.
        let is_program = |word: &String| match &*self.program {
            "" => head.contains(&format!("/{word}+0x")),
            program => program == word,
        };
        let mut candidates = tests.filter(|test| test.words.iter().any(is_program));
        let first = candidates.next()?;
        candidates.all(|other| other.name == first.name).then_some((&first.name, first.outcome))
    }
}
