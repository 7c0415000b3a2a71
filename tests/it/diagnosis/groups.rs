//! Which findings are one bug, and what becomes of a diagnosis without its source.

use serde_json::Value;

use crate::common::{Scratch, json, text};

/// One free with three uses, one small block with two accesses, two callers of one helper, two
/// callers of one allocator, and one recursion with several leaves.
const SHOP: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct cart { int *cents; int count; };
static void reset(struct cart *cart) { free(cart->cents); }
static int first(struct cart *cart) { return cart->cents[0]; }
static int last(struct cart *cart) { return cart->cents[cart->count - 1]; }
static void bump(struct cart *cart) { cart->cents[1] = 1; }
static int *make_grid(int cells) {
    return calloc(cells - 1, sizeof(int));
}
static void fill(int *grid) { for (int i = 0; grid[i] != 9; i++) { if (i == 2) { grid[i + 1] = 9; } } }
static int corner(int *grid, int side) { if (side) return grid[side * side - 1]; return 0; }
static void put(char *to, const char *from, size_t n) { memcpy(to, from, n); }
static void set_name(const char *text) {
    char *name = malloc(2);
    put(name, text, strlen(text));
}
static void set_key(const char *text) {
    char *key = malloc(1);
    put(key, text, strlen(text));
}
static void *xmalloc(size_t size) { return malloc(size); }
static void lose_label(void) { memset(xmalloc(24), 0, 24); }
static void lose_price(void) { memset(xmalloc(40), 0, 40); }
static int walk(const char *how, int depth) {
    char name[32];
    if (*how == 'a') snprintf(name, sizeof name, "%d", depth);
    else name[0] = (char)first(&(struct cart){ &depth, 1 });
    return walk(how, depth + 1) + name[0];
}
int main(int argc, char **argv) {
    static int cents[2];
    struct cart cart = { memcpy(malloc(8), cents, 8), 2 };
    const char *what = argv[1];
    reset(&cart);
    if (!strcmp(what, "first")) return first(&cart);
    if (!strcmp(what, "last")) return last(&cart);
    if (!strcmp(what, "bump")) bump(&cart);
    if (!strcmp(what, "fill")) fill(make_grid(4));
    if (!strcmp(what, "corner")) return corner(make_grid(4), 2);
    if (!strcmp(what, "name")) set_name(what);
    if (!strcmp(what, "key")) set_key(what);
    if (!strcmp(what, "lose")) { lose_label(); lose_price(); }
    if (!strncmp(what, "walk", 4)) return walk(what + 4, 0);
    return 0;
}
"#;
const ALL: &str = "first last bump fill corner name key lose walka walkb";

/// A folder in which `WHAT.log` has the report of each scenario, and `all.log` of them all.
pub(super) fn shop(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("src/shop.c", SHOP);
    scratch.build(&format!(
        "{compiler} -g -w -fno-builtin -fsanitize=address $PWD/src/shop.c -o shop
         export LSAN_OPTIONS=use_stacks=0:use_registers=0
         for what in {ALL}; do ./shop $what 2>$what.log || true; cat $what.log >>all.log; done"
    ));
    scratch
}

/// For each group, the function to change and the sum of its counts.
fn groups(findings: &[Value]) -> Vec<(String, u64)> {
    let mut groups: Vec<(&Value, String, u64)> = Vec::new();
    for finding in findings {
        let (diagnosis, count) = (&finding["diagnosis"], finding["count"].as_u64().unwrap());
        match groups.iter_mut().find(|(group, ..)| **group == diagnosis["group"]) {
            Some((.., sum)) => *sum += count,
            None => groups.push((
                &diagnosis["group"],
                diagnosis["function"].as_str().unwrap().into(),
                count,
            )),
        }
    }
    let mut groups: Vec<_> =
        groups.into_iter().map(|(_, function, count)| (function, count)).collect();
    groups.sort();
    groups
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), symbolizer(compiler))]
fn findings_are_grouped_and_split_by_their_cause(compiler: &str) {
    let scratch = shop(compiler);
    let expected = [
        ("fill", 2),
        ("lose_label", 1),
        ("lose_price", 1),
        ("reset", 3),
        ("set_key", 1),
        ("set_name", 1),
        ("walk", 2),
    ];
    let expected = expected.map(|(function, count)| (function.to_owned(), count));
    let together = scratch.findings(&["triage", "all.log"]);
    assert_eq!(groups(&together), expected);

    // In files of their own, merged from jobs, and with no source at hand.
    let each = |ending| Vec::from_iter(ALL.split(' ').map(|what| format!("{what}.{ending}")));
    scratch.build(&format!("for what in {ALL}; do $SANLOG triage $what.log --fail-on none --format json >$what.json; done"));
    let named = |findings: &[Value]| {
        Vec::from_iter(
            findings.iter().map(|it| (it["id"].clone(), it["diagnosis"]["group"].clone())),
        )
    };
    for (command, files) in [("triage", each("log")), ("merge", each("json"))] {
        let arguments =
            Vec::from_iter([command].into_iter().chain(files.iter().map(String::as_str)));
        assert_eq!(named(&scratch.findings(&arguments)), named(&together), "{command}");
    }
    scratch.build("rm -r src");
    assert_eq!(groups(&scratch.findings(&["triage", "all.log"])), expected);
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn a_group_is_one_row_one_card_and_one_annotation() {
    let scratch = shop("gcc");
    let logs = ["triage", "first.log", "last.log", "bump.log", "--format"];
    let shown = |format| text(&scratch.sanlog(&logs).arg(format).output().unwrap());
    let plain = shown("text");
    assert_eq!(plain.lines().filter(|line| line.contains("  user bug  ")).count(), 1, "{plain}");
    for part in [
        ", 3 places",
        "reset  src/shop.c:5",
        "3 times",
        "3 findings in 1 group: 1 user bug.",
        "src/shop.c:6  | static",
        "src/shop.c:7  | static",
        "src/shop.c:8  | static",
    ] {
        assert!(plain.contains(part), "{part} in {plain}");
    }
    for (format, item, how_many) in [
        ("html", "<details", 1),
        ("github", "::error ", 1),
        ("markdown", "\n### ", 1),
        ("gitlab", "check_name", 3),
        ("sarif", "\"ruleId\"", 3),
        ("junit", "<failure", 3),
    ] {
        let output = shown(format);
        assert_eq!(output.matches(item).count(), how_many, "{output}");
        // Only the report itself, in the page, has the paths of the machine.
        assert_eq!(
            output.contains(scratch.path("src").to_str().unwrap()),
            format == "html",
            "{output}"
        );
    }
}

/// The first release made one finding of each pair, and kept the stacks of one of its reports.
#[apply(test!)]
#[needs(asan("gcc"))]
fn a_result_of_the_first_release_excuses_the_findings_that_it_held_as_one() {
    let scratch = shop("gcc");
    let mut old =
        json(&scratch.sanlog(&["triage", "name.log", "--format", "json"]).output().unwrap());
    let finding = old["findings"][0].as_object_mut().unwrap();
    finding.retain(|field, _| !["records", "diagnosis", "facts"].contains(&&**field));
    let standings = |old: &Value| {
        scratch.write("old.json", old.to_string());
        let findings =
            scratch.findings(&["triage", "name.log", "key.log", "--baseline", "old.json"]);
        let mut standings =
            Vec::from_iter(findings.iter().map(|it| it["baseline"].as_str().unwrap().to_owned()));
        standings.sort();
        standings
    };
    assert_eq!(standings(&old), ["known", "new"]);
    old["findings"][0]["count"] = 2.into();
    assert_eq!(standings(&old), ["known", "known"]);
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn a_source_that_cannot_be_used_costs_only_what_it_would_have_shown() {
    let scratch = shop("gcc");
    scratch.write("src/other.c", "#include <stdlib.h>\nint main(void) {\n  int *p = malloc(4);\n  free(p);\n  return *p;\n}\n");
    scratch.build("gcc -g -w -fsanitize=address $PWD/src/other.c -o other; ! ./other 2>other.log");
    let shifted = format!("{}{SHOP}", "void added(void) {\n  free(0);\n}\n".repeat(3));
    let nested =
        SHOP.replace("free(cart->cents);", &format!("{}free(cart->cents);", "({[".repeat(20_000)));
    let damages: [(&str, &dyn Fn()); 5] = [
        ("changed", &|| drop(scratch.write("src/shop.c", &shifted))),
        ("unparsable", &|| drop(scratch.write("src/shop.c", &nested))),
        ("binary", &|| {
            drop(scratch.write("src/shop.c", Vec::from_iter((0..=255_u8).cycle().take(99_999))))
        }),
        ("huge", &|| {
            drop(scratch.write("src/shop.c", SHOP.to_owned() + &"int a;\n".repeat(1 << 20)))
        }),
        ("unreadable", &|| scratch.build("rm src/shop.c; mkfifo src/shop.c")),
    ];
    for (damage, apply) in damages {
        apply();
        let findings = scratch.findings(&["triage", "first.log", "other.log"]);
        let told = Vec::from_iter(
            findings.iter().map(|it| [&it["diagnosis"]["function"], &it["diagnosis"]["basis"]]),
        );
        assert_eq!(told[0], ["main", "source"], "{damage}");
        // The parser may make sense of what follows the damage.
        assert!(
            told[1] == ["reset", "log"] || damage == "unparsable" && told[1][0] == "reset",
            "{damage}: {told:?}"
        );
        let marks = findings[1]["diagnosis"]["marks"].as_array().unwrap();
        assert!(
            damage == "unparsable" || marks.iter().all(|mark| mark["source"].is_null()),
            "{damage}: {marks:?}"
        );
    }
}
