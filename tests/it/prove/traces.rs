//! What `run --prove` makes of each way to leak.

use super::{ASAN, assert_says, findings, project, result, say, verdicts};
use crate::common::Scratch;

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs("git", asan(compiler), symbolizer(compiler))]
fn what_reaches_the_program_is_its_own(compiler: &str) {
    let scratch = project(&format!("{compiler} -fsanitize=address"));
    for (step, advice) in [
        ("result", "kit_away"),
        ("out", "kit_away"),
        ("struct", "kit_empty"),
        ("reference", "kit_away"),
        ("room", "kit_unroom"),
        ("callback", "Release it"),
        ("table", "Call"),
        ("plug-in-result", "kit_away"),
    ] {
        let result = result(&scratch, "run", &format!("--prove -- ./app {step}"));
        assert_eq!(verdicts(&result), ["user-bug"], "{step}: {result:#}");
        assert_says(&findings(&result)[0]["fix"], advice);
        assert_eq!(findings(&result)[0]["location"]["path"], "app.c", "{step}");
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs("git", asan(compiler), symbolizer(compiler))]
fn what_never_does_is_the_librarys(compiler: &str) {
    let scratch = project(&format!("{compiler} -fsanitize=address"));
    let steps = ["create", "frame frame frame", "thread", "table-work", "plug-in-global"];
    for command in steps
        .map(|step| format!("./app {step}"))
        .into_iter()
        .chain(["env KIT_CONSTRUCTOR=1 ./app".into()])
    {
        let result = result(&scratch, "run", &format!("--prove -- {command}"));
        assert_eq!(verdicts(&result), ["vendor-leak"], "{command}: {result:#}");
        let bases = findings(&result)[0]["facts"].as_array().unwrap().iter().map(|it| &it["basis"]);
        assert!(
            bases.clone().any(|it| it == "experiment") && bases.clone().all(|it| it != "name"),
            "{result:#}"
        );
    }
}

/// The flags bind calls in other ways, or take another runtime.
#[apply(test!)]
#[needs("git", asan("gcc"), lsan("gcc"))]
fn a_leak_of_each_side_shows_both_however_the_program_is_built() {
    for flags in [
        "address -O2",
        "address -fno-plt",
        "address -Wl,-z,now",
        "address -no-pie -static-libasan",
        "leak",
    ] {
        let scratch = project(&format!("gcc -fsanitize={flags}"));
        let result = result(&scratch, "run", "--prove -- ./app create-forgotten");
        assert_eq!(verdicts(&result), ["user-bug", "vendor-leak"], "{flags}: {result:#}");
        let bytes = findings(&result).iter().map(|it| it["leaked"]["bytes"].as_u64().unwrap());
        assert_eq!(Vec::from_iter(bytes), [21, 100], "{flags}");
    }
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn an_integer_handle_is_never_the_librarys() {
    let result = result(&project(ASAN), "run", "--prove -- ./app ticket");
    assert_eq!(verdicts(&result), ["needs-review"]);
    assert_says(&findings(&result)[0]["reason"], "kit_redeem");
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn a_bare_log_is_decided_by_what_was_remembered() {
    let scratch = project(ASAN);
    say(&scratch, "./app create-forgotten thread 2>known.log; ./app frame 2>other.log");
    assert!(!verdicts(&result(&scratch, "triage", "known.log")).contains(&"vendor-leak"));
    let proven = result(&scratch, "run", "--remember -- ./app create-forgotten thread");
    assert_eq!(verdicts(&proven), ["user-bug", "vendor-leak"]);

    let first = scratch.read("project/sanlog-proven.toml");
    say(&scratch, "sanlog run --remember -- ./app create-forgotten thread; rm -r app ../opt");
    assert_eq!(scratch.read("project/sanlog-proven.toml"), first);
    let later = result(&scratch, "triage", "known.log");
    assert_eq!(verdicts(&later), verdicts(&proven), "{later:#}");
    assert_says(&findings(&later)[0]["fix"], "kit_away");
    assert!(!verdicts(&result(&scratch, "triage", "other.log")).contains(&"vendor-leak"));
}

#[apply(test!)]
fn a_remembered_leak_must_have_its_place_and_size() {
    let scratch = Scratch::new();
    let entry = "[[vendor]]\nid = 'plug'\nproven = [{ stack = ['? 355'], bytes = 12, blocks = 2 }]";
    scratch.write("project/sanlog-proven.toml", entry);
    let verdict = |address: &str, bytes: u32, blocks: u32| {
        let log = format!(
            "Direct leak of {bytes} byte(s) in {blocks} object(s) allocated from:
            #0 0x7f0010 in malloc (/usr/lib/libasan.so.8+0x10)
            #1 {address}  (<unknown module>)
SUMMARY: AddressSanitizer: {bytes} byte(s) leaked in {blocks} allocation(s).\n"
        );
        scratch.write("project/a.log", log);
        verdicts(&result(&scratch, "triage", "a.log")).concat()
    };
    assert_eq!([verdict("0x7f1355", 12, 2), verdict("0x7e9355", 6, 1)], ["vendor-leak"; 2]);
    assert_eq!(
        [verdict("0x7f1356", 12, 2), verdict("0x7f1355", 7, 1), verdict("0x7f1355", 18, 3)],
        ["needs-review"; 3]
    );
}

#[apply(test!)]
fn remembering_refuses_a_file_that_it_would_damage() {
    let scratch = Scratch::new();
    let rules = "[[vendor]]\nid = \"mine\"\nfunctions = [\"mine_*\"]\n";
    scratch.write("project/mine.toml", rules);
    assert_says(say(&scratch, "sanlog run --remember=mine.toml -- touch ran"), "would lose them");
    assert_eq!(
        (&*scratch.read("project/mine.toml"), scratch.path("project/ran").exists()),
        (rules, false)
    );
}

const THROWS: &str = r#"#include <cstdarg>
#include <cstdlib>
#include <stdexcept>
static void *volatile lost;
double add(int count, ...) {
    va_list rest;
    va_start(rest, count);
    double sum = 0;
    while (count--) sum += va_arg(rest, double) * va_arg(rest, long);
    lost = malloc(9), lost = nullptr;
    return sum;
}
void refuse() { throw std::runtime_error("no"); }
"#;

const CATCHES: &str = r#"#include <stdexcept>
double add(int count, ...);
void refuse();
int main() {
    try { refuse(); return 1; } catch (const std::runtime_error &) {}
    return add(10, 1., 1L, 2., 1L, 3., 1L, 4., 1L, 5., 1L, 6., 1L, 7., 1L, 8., 1L, 9., 1L, 10., 2L) != 65;
}
"#;

/// A rerun that fails would leave the leak undecided.
#[apply(test!)]
#[needs("git", asan("g++"))]
fn a_traced_call_passes_exceptions_and_every_kind_of_argument() {
    let scratch = Scratch::new();
    scratch.write("opt/sum.cpp", THROWS);
    scratch.write("project/app.cpp", CATCHES);
    scratch.build(
        "g++ -O1 -s -shared -fPIC opt/sum.cpp -o opt/libsum.so; cd project; git init -q; git add .
        g++ -g -fsanitize=address $PWD/app.cpp $(realpath ../opt/libsum.so) -o app",
    );
    let result = result(&scratch, "run", "--prove -- ./app");
    assert_eq!(verdicts(&result), ["vendor-leak"], "{result:#}");
}
