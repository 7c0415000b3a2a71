//! Facts, saved results, and the library on real programs.

use sanlog::doctor::Doctor;
use sanlog::run::Job;
use sanlog::suppress::{Dialect, File, Form};
use sanlog::{Basis, Cause, Environment, Gate, Rules, Status, Triage, Verdict};

use crate::common::{Scratch, repository, text};

/// A library that no entry knows, installed beside the project.
const LIBRARY: &str = r#"#include <stdlib.h>
#include <string.h>
char patterns[8];
static void *volatile table;
void tile_copy(char *to, const char *from, size_t size) { memcpy(to, from, size); }
void tile_global_init(void) { table = malloc(64); table = NULL; }
char *g_get_user_tile(void) { return strdup("tile"); }
"#;

const PROGRAM: &str = r#"#include <string.h>
extern char patterns[];
char title[8];
void tile_copy(char *to, const char *from, size_t size);
void tile_global_init(void);
char *g_get_user_tile(void);
int main(int argc, char **argv) {
    char to[32];
    if (!strcmp(argv[1], "init")) tile_global_init();
    else if (!strcmp(argv[1], "name")) for (int i = 0; i < 9; ++i) g_get_user_tile();
    else tile_copy(to, strcmp(argv[1], "mine") ? patterns : title, 9);
}
"#;

fn tiles(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("app/third_party/tile/tile.c", LIBRARY);
    scratch.write("app/main.c", PROGRAM);
    scratch.build(&format!(
        "cd app; lib=$PWD/third_party/tile
         {compiler} -fsanitize=address -fno-omit-frame-pointer -fPIC -shared $lib/tile.c -o $lib/libtile.so.1
         {compiler} -fsanitize=address -g -fPIC $PWD/main.c $lib/libtile.so.1 -o app"
    ));
    scratch
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), symbolizer(compiler))]
fn the_projects_global_is_its_bug_whichever_report_comes_first(compiler: &str) {
    let scratch = tiles(compiler);
    for order in ["mine theirs", "theirs mine"] {
        scratch.shell(&format!("for whose in {order}; do app/app $whose; done 2>both.log"));
        let findings = scratch.findings(&["triage", "both.log"]);
        let rules = Vec::from_iter(findings.iter().map(|it| it["rule"].as_str().unwrap()));
        assert_eq!(rules, ["bad-argument", "fault-in-library"], "{}", scratch.read("both.log"));
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(lsan(compiler), symbolizer(compiler))]
fn a_function_named_like_glibs_in_another_library_hides_nothing(compiler: &str) {
    let scratch = tiles(compiler);
    scratch.shell("ASAN_OPTIONS=fast_unwind_on_malloc=0 app/app name 2>leak.log");
    let findings = scratch.findings(&["triage", "leak.log"]);
    assert_eq!(findings[0]["verdict"], "user-bug", "{findings:?}");
    let rules = scratch.sanlog(&["suppress", "leak.log"]).output().unwrap();
    assert!(!text(&rules).contains("leak:^"), "{}", text(&rules));
}

#[apply(test!)]
#[needs(lsan("gcc"))]
fn the_library_runs_proves_and_examines() {
    let scratch = tiles("gcc");
    let (rules, app) = (Rules::builtin(), scratch.path("app/app"));
    let triage = Triage::new(&rules);
    let job = Job::new([app.as_os_str(), "init".as_ref()]).accurate(true);
    let ran = job.run(&triage).unwrap();
    let [leak] = &ran.report.findings[..] else { panic!("{ran:?}") };
    assert_eq!(leak.verdict, Verdict::VendorLeak);
    assert!(leak.facts.iter().any(|fact| fact.basis == Basis::Name), "{:?}", leak.facts);
    let gate = Gate::default();
    assert_eq!((gate.fails(leak), ran.status(gate)), (false, Status::Fail));
    assert_eq!(job.clone().excusing(true).run(&triage).unwrap().status(gate), Status::Pass);

    let file = File::new(Dialect::Lsan, Form::Text).unwrap();
    let proof = file.verify(&job, &triage, |_| {}).unwrap();
    assert_eq!(proof.status, Status::Pass, "{}", proof.summary);
    assert!(proof.update.unwrap().contents().ends_with(b"leak:^tile_global_init$\n"));

    assert_eq!(Doctor::new(&rules).examine([&app]).report.findings, []);
    let environment = Environment::default().with_variable("ASAN_OPTIONS", "detect_leaks=maybe");
    let examination = Doctor::new(&rules).environment(environment).examine([&app]);
    assert_eq!(examination.report.findings[0].cause, Some(Cause::BadOptions));
    assert!(examination.inventory.to_string().contains("address (ASan)"));
}

/// A scratch folder with the demonstration's log, and its result as `saved.json`.
fn demo() -> Scratch {
    let scratch = Scratch::new();
    std::fs::copy(repository("corpus/logs/ctest/demo.log"), scratch.path("demo.log")).unwrap();
    scratch.sanlog(&["triage", "demo.log", "--report", "json=saved.json"]).assert().code(1);
    scratch
}

fn printed(scratch: &Scratch, args: &[&str]) -> String {
    text(&scratch.sanlog(args).output().unwrap())
}

#[apply(test!)]
fn a_saved_result_prints_and_suppresses_as_its_log_does() {
    let scratch = demo();
    for format in ["text", "sarif", "junit", "markdown", "github", "gitlab", "html"] {
        let from_log = printed(&scratch, &["triage", "demo.log", "--format", format]);
        for command in ["merge", "triage"] {
            // The commands that it advises read what it has read.
            let from_result = printed(&scratch, &[command, "saved.json", "--format", format]);
            assert_eq!(from_result.replace("saved.json", "demo.log"), from_log);
        }
    }
    let from_log = printed(&scratch, &["suppress", "demo.log"]);
    std::fs::remove_file(scratch.path("demo.log")).unwrap();
    assert_eq!(printed(&scratch, &["suppress", "saved.json"]), from_log);
    let merged = printed(&scratch, &["merge", "saved.json"]);
    assert!(merged.contains("sanlog suppress saved.json -o lsan.supp"), "{merged}");
}

#[apply(test!)]
fn every_format_shows_the_facts() {
    let scratch = demo();
    for format in ["text", "json", "sarif", "junit", "markdown", "github", "html"] {
        let shown = printed(&scratch, &["triage", "demo.log", "--full", "--format", format]);
        assert!(shown.contains("The stack passes through FcInitLoadConfigAndFonts"), "{shown}");
    }
}

#[apply(test!)]
fn a_result_of_the_first_release_says_what_it_lacks() {
    let (scratch, old) = (demo(), repository("tests/data/format-1/result.json"));
    let old = old.to_str().unwrap();
    assert!(printed(&scratch, &["triage", old, "--full"]).contains("did not record its facts"));
    // Joined with a whole result, it must not pass for one that was tried in full.
    scratch.sanlog(&["merge", old, "saved.json", "--report", "json=both.json"]).assert().code(1);
    for result in [old, "both.json"] {
        let output = scratch.sanlog(&["suppress", result, "-o", "lsan.supp"]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output).contains("give the log itself"), "{}", text(&output));
        assert!(!scratch.path("lsan.supp").exists());
    }
}
