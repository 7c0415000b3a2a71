//! Runners save one run in several forms, and none of them need be whole: Test.xml cuts the
//! output of tests that pass, and test-suite.log leaves them out. So every copy is read, and each
//! finding is then counted from the copy that saw it most often.

use std::collections::HashSet;

use crate::knowledge::TEST_RESULTS;
use crate::model::Report;

/// The place of an input among the copies of a run. Inputs that agree on both fields are parts of
/// one copy, and add up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RunCopy {
    pub(crate) run: String,
    pub(crate) form: String,
}

impl RunCopy {
    pub(crate) fn new(run: impl Into<String>, form: impl Into<String>) -> Self {
        Self { run: run.into(), form: form.into() }
    }
}

/// Tells from its name, and from the other inputs of `report`, of which run an input is a copy.
pub(crate) fn copies_among(report: &Report) -> impl Fn(&str) -> Option<RunCopy> + use<> {
    let places = || report.inputs.iter().map(|input| split(&input.name));
    let folders: HashSet<_> = places().map(|(folder, _)| folder).collect();
    let suites = places().filter(|(_, file)| *file == TEST_RESULTS.automake_suite);
    let suites: HashSet<_> = suites.map(|(folder, _)| folder).collect();
    move |name| {
        let (folder, file) = split(name);
        bazel(&folder, file)
            .or_else(|| meson(&folder, file))
            .or_else(|| ctest(&folder, file))
            .or_else(|| github(&folder, file, &folders))
            .or_else(|| automake(&folder, file, &suites))
    }
}

/// An input's folder, between slashes, and its file name without a compressor's ending.
fn split(name: &str) -> (String, &str) {
    let (folder, file) = name.rsplit_once(['/', '\\']).unwrap_or(("", name));
    let parts = folder.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let folder = parts.fold("/".to_owned(), |folder, part| folder + part + "/");
    (folder, [".gz", ".zst", ".xz"].iter().find_map(|end| file.strip_suffix(end)).unwrap_or(file))
}

fn bazel(folder: &str, file: &str) -> Option<RunCopy> {
    let stem = file.strip_suffix(".log").or(file.strip_suffix(".xml"))?;
    let is_bazel = stem == "test" || folder.ends_with("/test_attempts/");
    is_bazel.then(|| RunCopy::new(format!("bazel {folder}{stem}"), file))
}

/// testlog.txt, testlog.json and testlog.junit.xml; a test setup adds its name to each.
fn meson(folder: &str, file: &str) -> Option<RunCopy> {
    let (stem, _) = file.split_once('.')?;
    stem.starts_with(&TEST_RESULTS.meson_files)
        .then(|| RunCopy::new(format!("meson {folder}{stem}"), file))
}

/// The logs under a build folder's Testing/, and the JUnit files beside it.
fn ctest(folder: &str, file: &str) -> Option<RunCopy> {
    let build = folder.rfind("/Testing/").map_or(folder, |at| &folder[..=at]);
    let form = match file {
        _ if TEST_RESULTS.ctest_dashboard.matches(file) => format!("{folder}{file}"),
        _ if TEST_RESULTS.ctest_logs.matches(file) => file.to_owned(),
        _ if TEST_RESULTS.ctest_memcheck.matches(file) => "memory checker".to_owned(),
        _ if file.ends_with(".xml") => "JUnit".to_owned(),
        _ => return None,
    };
    Some(RunCopy::new(format!("ctest {build}"), form))
}

/// `0_build.txt` is a whole job, and `build/3_Test.txt` one of its steps.
fn github(folder: &str, file: &str, folders: &HashSet<String>) -> Option<RunCopy> {
    let (number, title) = file.strip_suffix(".txt")?.split_once('_')?;
    number.parse::<i64>().ok()?;
    let steps = format!("{folder}{title}/");
    Some(match folders.contains(&steps) {
        true => RunCopy::new(format!("github {steps}"), format!("whole job {number}")),
        false => RunCopy::new(format!("github {folder}"), "steps"),
    })
}

/// test-suite.log repeats the logs of the failed tests in and below its folder.
fn automake(folder: &str, file: &str, suites: &HashSet<String>) -> Option<RunCopy> {
    file.strip_suffix(".log")?;
    let mut above = folder.rmatch_indices('/').map(|(slash, _)| &folder[..=slash]);
    let suite = above.find(|folder| suites.contains(*folder))?;
    let form = if file == TEST_RESULTS.automake_suite { "whole suite" } else { "tests" };
    Some(RunCopy::new(format!("automake {suite}"), form))
}
