//! The library as another program uses it. These tests run without the `cli` feature too.

use std::fs;
use std::path::{Path, PathBuf};

use sanlog::render::{Format, Reference, Screen, View};
use sanlog::suppress::{Dialect, File, Form, Severity};
use sanlog::{Environment, Gate, Report, Rules, Status, Triage, Verdict};
use walkdir::WalkDir;

const DEMO: &str = "corpus/logs/ctest/demo.log";

fn corpus() -> impl Iterator<Item = PathBuf> {
    let files = WalkDir::new("corpus/logs").sort_by_file_name().into_iter();
    let files = files.map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|ending| ending == "log"))
}

fn written(format: Format, report: &Report, rules: &Rules) -> String {
    let mut out = Vec::new();
    format.write(&View::new(report, rules), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_saved_result_holds_all_of_the_result() {
    let rules = Rules::builtin();
    let triage = Triage::new(&rules);
    let mut findings = 0;
    for log in corpus() {
        let report = triage.read_paths([&log]);
        let saved = triage.read("saved.json", written(Format::Json, &report, &rules).as_bytes());
        assert!(saved == report, "{}", log.display());
        findings += report.findings.len();
    }
    assert!(findings > 200, "{findings}");
}

#[test]
fn every_finding_is_as_sure_as_the_weakest_of_its_facts() {
    let rules = Rules::builtin();
    let findings = Triage::new(&rules).read_paths(corpus()).findings;
    assert!(!findings.is_empty());
    for finding in findings {
        let weakest = finding.facts.iter().map(|fact| fact.confidence).max();
        assert_eq!(weakest, Some(finding.confidence), "{}", finding.rule);
        let has_hole = |text: &str| text.contains(" <") && text.contains("> ");
        assert!(!finding.facts.iter().any(|fact| has_hole(&fact.sentence)), "{:?}", finding.facts);
    }
}

#[test]
fn the_gate_follows_its_verdicts_the_baseline_and_what_was_read() {
    let rules = Rules::builtin();
    let triage = Triage::new(&rules);
    let mut report = triage.read_paths([DEMO]);
    assert_eq!(Gate::default().status(&report), Status::Fail);
    assert_eq!(Gate::failing_on([Verdict::VendorBug]).status(&report), Status::Pass);
    report.compare(&triage.read_paths([DEMO]));
    assert_eq!(Gate::default().status(&report), Status::Pass);
    assert_eq!(Gate::failing_on([]).status(&triage.read_paths(["absent.log"])), Status::Trouble);
}

#[test]
fn suppressions_are_written_and_checked() {
    let rules = Rules::builtin();
    let report = Triage::new(&rules).read_paths([DEMO]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lsan.supp");
    let update =
        File::to_extend(&path, Dialect::Lsan, Form::Text).unwrap().extend(&report).unwrap();
    assert!(!path.exists());
    update.save().unwrap();
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.ends_with("leak:^FcInitLoadConfigAndFonts$\n"), "{saved}");

    let check = |path: &Path| File::open(path, Dialect::Lsan, Form::Text)?.check(Some(&report));
    assert_eq!(check(&path).unwrap().status, Status::Pass);
    fs::write(&path, "# All of it.\nleak:malloc\n").unwrap();
    let remark = check(&path).unwrap().remarks.remove(0);
    assert_eq!((remark.line, remark.severity), (2, Severity::Error));
}

/// Cargo runs tests in the package's folder, which has this source file.
#[test]
fn the_working_folder_is_consulted_only_when_given() {
    let rules = Rules::builtin();
    let log = "corpus/programs/ubsan.c:1:1: runtime error: division by zero\n";
    let source =
        |triage: Triage<'_>| triage.read("log", log.as_bytes()).findings[0].location.source.clone();
    assert_eq!(source(Triage::new(&rules)), None);
    let root = env!("CARGO_MANIFEST_DIR");
    let first_line = source(Triage::new(&rules).project_root(root));
    assert!(first_line.is_some());
    assert_eq!(source(Triage::new(&rules).environment(Environment::of_process())), first_line);
}

#[test]
fn rules_are_explained() {
    let rules = Rules::builtin();
    let explain = |name| Reference::new(&rules).explain(name, Screen::default());
    assert!(explain("bad-argument").unwrap().contains("Assumes: A library stays within"));
    assert!(explain("bad-argumnt").unwrap_err().to_string().contains("bad-argument"));
}
