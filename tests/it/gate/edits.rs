//! Harmless and harmful edits of a project with three known bugs.

use super::{Ended, init, run};
use crate::common::Scratch;

const UTIL: &str = "#include <stdlib.h>
void *xmalloc(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}
void fill(volatile char *to, int count) {
    for (int i = 0; i < count; i++) to[i] = 1;
}
";

const CART: &str = "#include <limits.h>
#include <stdlib.h>
void *xmalloc(size_t size);
void fill(volatile char *to, int count);
char *volatile last;
void add_label(int copies) {
    for (int i = 0; i < copies; i++) {
        last = xmalloc(24);
    }
    last = NULL;
}
void add_note(int copies) {
    for (int i = 0; i < copies; i++) {
        last = xmalloc(24);
        free(last); // note
    }
    last = NULL;
}
void set_name(int length) {
    char *name = xmalloc(8);
    char *spare = xmalloc(8);
    fill(name, length + 1);
    fill(spare, length);
    free(name);
    free(spare);
}
void set_key(int length) {
    char *key = xmalloc(8);
    fill(key, length);
    free(key);
}
int total(int count) {
    return count + INT_MAX;
}
int discount(int count) {
    return count - INT_MAX;
}
";

const MAIN: &str = "void add_label(int), add_note(int), set_name(int), set_key(int);
int total(int), discount(int);
volatile int sum;
int main(int argc, char **argv) {
    if (*argv[1] == 'l') add_label(argc + 3);
    if (*argv[1] == 'n') add_note(argc + 3);
    if (*argv[1] == 's') set_name(argc + 6);
    if (*argv[1] == 'k') set_key(argc + 6);
    if (*argv[1] == 't') sum = total(argc);
    if (*argv[1] == 'd') sum = discount(argc);
    return 0;
}
";

const CMAKE: &str = "cmake_minimum_required(VERSION 3.20)
project(cart C)
enable_testing()
file(GLOB_RECURSE sources src/*.c lib/*.c)
add_executable(cart ${sources})
foreach(test label note set key total discount)
  add_test(${test} cart ${test})
endforeach()
";

const FLAGS: &str = "-g -w -fsanitize=address,undefined";

/// Each a name, and a script to run in a fresh clone.
const HARMLESS: [(&str, &str); 12] = [
    ("nothing", ":"),
    ("shifted lines", r"sed -i 's/^void set_name/\n\n\/* Names. *\/\n&/; 1s/^/\n\n\n/' src/*.c"),
    ("split lines", r"sed -i 's/ = / =\n /; s/, /,\n /; s/) to\(.*\)/) {\n to\1\n}/' src/*.c"),
    ("joined lines", r"sed -i 's|// note||' src/cart.c; sed -zi 's/\n  */ /g; s/\n}/ }/g' src/*.c"),
    (
        "renamed functions",
        "sed -i 's/add_label/tag/; s/set_name/rename_to/; s/total/sum_up/' src/*.c",
    ),
    ("renamed helpers", "sed -i 's/xmalloc/must_allocate/; s/fill/paint/' src/*.c"),
    ("renamed variables", "sed -i 's/\\bname\\b/text/; s/\\bcount/n/; s/last/latest/' src/*.c"),
    ("renamed files", "mv src/cart.c src/basket.c; mv src/util.c src/helpers.c"),
    ("moved files", "mkdir -p lib/core; mv src/util.c src/cart.c lib/core"),
    (
        "new code",
        "sed -i 's/^    char .name/    last = NULL;\\n&/' src/cart.c; echo 'int f;' >> src/util.c",
    ),
    ("one more block", "sed -i 's/i < copies/i <= copies/' src/cart.c"),
    (
        "all of them",
        r"sed -i 's/add_label/tag/; s/xmalloc/get/; s/, /,\n /; 1s/^/\n/' src/*.c; mv src/cart.c src/a.c",
    ),
];

/// Each also with the words that must be in the reason. Several mend the known bug as they plant
/// its twin.
const HARMFUL: [(&str, &str, &str); 9] = [
    ("another caller of xmalloc", "sed -i '/.. note/d' src/cart.c", "not from add_note"),
    (
        "another caller in place of the first",
        "sed -i '8s/$/ free(last);/; /.. note/d' src/cart.c",
        "not from add_note",
    ),
    ("a second leak in one function", "sed -i '8p' src/cart.c", "not from add_label"),
    (
        "another caller of the helper",
        "sed -i 's/fill(key, length/& + 1/' src/cart.c",
        "not from set_key",
    ),
    (
        "another caller of the helper in place of the first",
        "sed -i 's/fill(key, length/& + 1/; s/name, length + 1/name, length/' src/cart.c",
        "not from set_key",
    ),
    (
        "another block in the same function",
        "sed -i 's/name, length + 1/name, length/; s/spare, length/& + 1/' src/cart.c",
        "fill(spare, length+1)",
    ),
    (
        "undefined behaviour in another function",
        "sed -i 's/count + INT/count ^ INT/; s/count - INT/count + INT/' src/cart.c",
        "no signed-integer-overflow in discount",
    ),
    (
        "many more blocks",
        "sed -i '7s/< copies/< 40 * copies/' src/cart.c",
        "blocks, where the baseline has",
    ),
    ("a new test's call", r"sed -i '6s/add_note/add_label/' src/main.c", "not from main"),
];

fn build(scratch: &Scratch, folder: &str, compiler: &str, flags: &str) {
    scratch.build(&format!(
        "mkdir -p {folder}/b; cd {folder}; {compiler} {FLAGS} {flags} $(find $PWD -name '*.c') -o b/cart
         for t in label note set key total discount; do echo \"add_test($t cart $t)\"; done > b/CTestTestfile.cmake"
    ));
}

/// A repository `origin` in which `init` has run, under CMake.
fn adopted(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, text) in [
        ("src/util.c", UTIL),
        ("src/cart.c", CART),
        ("src/main.c", MAIN),
        ("CMakeLists.txt", CMAKE),
    ] {
        scratch.write(&format!("origin/{name}"), text);
    }
    scratch.build(&format!(
        "cd origin; git init -q; CC={compiler} CFLAGS='{FLAGS}' cmake -B build -G Ninja; ninja -C build
         cd build; \"$SANLOG\" init -- ctest -j2; cd ..
         git add src sanlog.toml sanlog-baseline.json
         git -c user.name=a -c user.email=a@example.org commit -qm gate"
    ));
    scratch
}

fn edited(scratch: &Scratch, edit: &str, compiler: &str, flags: &str) -> Ended {
    scratch.build(&format!("rm -rf clone; git clone -q origin clone; cd clone; {edit}"));
    build(scratch, "clone", compiler, flags);
    run(scratch, "cd clone; run -- ctest --test-dir b -j2")
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), symbolizer(compiler), "cmake", "ctest", "ninja", "git")]
fn harmless_edits_stay_green(compiler: &str) {
    let scratch = adopted(compiler);
    for (name, edit) in HARMLESS {
        let ended = edited(&scratch, edit, compiler, "");
        ended.assert_status(0, name);
        assert_eq!((ended.findings().len(), &ended.result["gone"][0]), (3, &().into()), "{name}");
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), symbolizer(compiler), "cmake", "ctest", "ninja", "git")]
fn harmful_edits_turn_red(compiler: &str) {
    let scratch = adopted(compiler);
    for (name, edit, words) in HARMFUL {
        let ended = edited(&scratch, edit, compiler, "");
        let new =
            ended.assert_status(1, name).findings().iter().filter(|it| it["baseline"] == "new");
        let reasons = Vec::from_iter(new.map(|it| it["baseline_reason"].as_str().unwrap()));
        assert!(matches!(reasons[..], [only] if only.contains(words)), "{name}: {reasons:?}");
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(
    asan("gcc"),
    ubsan("gcc"),
    asan("$CLANG"),
    ubsan("$CLANG"),
    symbolizer("$CLANG"),
    "cmake",
    "ctest",
    "ninja",
    "git"
)]
fn another_compiler_or_level_changes_nothing(compiler: &str) {
    let scratch = adopted(compiler);
    for other in ["gcc", "$CLANG"] {
        for level in ["-O0", "-O1", "-O2"] {
            edited(&scratch, ":", other, level).assert_status(0, &format!("{other} {level}"));
            let harmful = edited(&scratch, HARMFUL[1].1, other, level);
            harmful.assert_status(1, &format!("{other} {level}"));
        }
    }
}

/// Logs of another machine: no source is at hand, and only names, lines and sizes are left.
#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), ubsan(compiler), symbolizer(compiler), "cmake", "ctest", "ninja", "git")]
fn logs_alone_tell_most_edits_apart(compiler: &str) {
    let scratch = adopted(compiler);
    let log = |edit: &str, folder: &str| {
        scratch.build(&format!("git clone -q origin {folder}; cd {folder}; {edit}"));
        build(&scratch, folder, compiler, "");
        scratch.build(&format!(
            "UBSAN_OPTIONS=print_stacktrace=1 ctest --test-dir {folder}/b -V > log || rm -rf {folder}"
        ));
    };
    log(":", "old");
    scratch
        .build(r#"mkdir empty; cd empty; "$SANLOG" triage ../log --report baseline=known || true"#);
    let harmless = [0, 1, 4, 5, 7, 8].map(|at| (HARMLESS[at].0, HARMLESS[at].1, 0));
    let harmful = [0, 1, 2, 3, 4, 6, 7].map(|at| (HARMFUL[at].0, HARMFUL[at].1, 1));
    for (name, edit, status) in harmless.into_iter().chain(harmful) {
        log(edit, "new");
        run(&scratch, r#"cd empty; "$SANLOG" triage ../log --baseline known --format json"#)
            .assert_status(status, name);
    }
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "cmake", "ctest", "ninja", "git")]
fn a_finding_is_gone_only_if_its_test_ran_and_was_checked() {
    let scratch = adopted("gcc");
    let counts =
        |it: &Ended| ["gone", "unchecked"].map(|list| it.result[list].as_array().unwrap().len());
    let baseline = || scratch.read("clone/sanlog-baseline.json");

    let unsanitized = edited(&scratch, ":", "gcc", "-fno-sanitize=all");
    assert_eq!(counts(unsanitized.assert_status(1, "no flags")), [0, 3]);
    let before = baseline();
    run(&scratch, "cd clone; run --prune --require none -- ctest --test-dir b")
        .assert_status(0, "");
    assert_eq!(baseline(), before);

    let mend = "sed -i 's/count + INT/count ^ INT/; /.. note/d' src/cart.c";
    assert_eq!(counts(&edited(&scratch, mend, "gcc", "")), [1, 0]);
    assert_eq!(counts(&run(&scratch, "cd clone; run -- ctest --test-dir b -R label")), [0, 2]);
    let stopped = edited(&scratch, "sed -i '33s/^/fill(xmalloc(1), 2);/' src/cart.c", "gcc", "");
    assert_eq!(counts(&stopped), [0, 1]);

    edited(&scratch, mend, "gcc", "");
    run(&scratch, "cd clone; run --prune -- ctest --test-dir b").assert_status(1, "the new leak");
    let changes =
        scratch.shell("cd clone; git diff -U0 --minimal sanlog-baseline.json | tail -n +5");
    let changes = String::from_utf8(changes.stdout).unwrap();
    assert!(changes.contains("count+INT_MAX") && !changes.contains("\n+"), "{changes}");
    assert!(!baseline().contains("add_note") && baseline().contains("add_label"));
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"), "cmake", "ctest", "ninja", "git")]
fn the_baseline_is_small_and_the_same_on_any_machine() {
    let scratch = adopted("gcc");
    let first = scratch.read("origin/sanlog-baseline.json");
    assert!(first.len() < 3000 && !first.contains("0x") && !first.contains("\"/"), "{first}");
    scratch.build(&format!("git clone -q origin clone; cd clone; rm sanlog*; {}", HARMLESS[1].1));
    build(&scratch, "clone", "gcc", "");
    init(&scratch, "sh -c 'cd clone; ctest --test-dir b'");
    let second = scratch.read("sanlog-baseline.json");
    assert_eq!(second.replace("clone/", ""), first);
}

const TESTS: &str = "label note set key total discount";

/// The files that build and test the project with `runner`, how to build it, and how to test it.
fn recipe(runner: &str) -> (Vec<(&'static str, String)>, &'static str, &'static str) {
    let each = |form: &dyn Fn(&str) -> String| String::from_iter(TESTS.split(' ').map(form));
    match runner {
        "meson" => {
            let tests = each(&|name| format!("test('{name}', cart, args: '{name}')\n"));
            let sources = "'src/util.c', 'src/cart.c', 'src/main.c'";
            let build = format!("project('p', 'c')\ncart = executable('cart', {sources})\n{tests}");
            (vec![("meson.build", build)], "meson setup b; ninja -C b", "meson test -C b")
        }
        "automake" => {
            let configure = "AC_INIT(p,1)\nAM_INIT_AUTOMAKE(foreign subdir-objects)\nAC_PROG_CC\nAC_OUTPUT(Makefile)\n";
            let make = format!(
                "check_PROGRAMS = cart\ncart_SOURCES = src/util.c src/cart.c src/main.c
LOG_COMPILER = $(SHELL) $(srcdir)/test.sh\nTESTS = {TESTS}\n$(TESTS):\n\ttouch $@\n"
            );
            let script = "exec ./cart $(basename $1)\n".to_owned();
            let files = vec![
                ("configure.ac", configure.into()),
                ("Makefile.am", make),
                ("test.sh", script),
            ];
            (files, "autoreconf -i; mkdir b; cd b; ../configure; cd ..", "make -C b check")
        }
        _ => {
            let case = |name: &str| {
                format!("def test_{name}():\n subprocess.run(['./cart', '{name}'], check=True)\n")
            };
            let tests = format!("import subprocess\n{}", each(&case));
            (vec![("test_cart.py", tests)], "$CC $CFLAGS src/*.c -o cart", "pytest-3")
        }
    }
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(
    asan(compiler),
    ubsan(compiler),
    symbolizer(compiler),
    "meson",
    "ninja",
    "autoreconf",
    "automake",
    "make",
    "pytest-3",
    "git"
)]
fn other_runners_are_adopted_alike(compiler: &str) {
    for runner in ["meson", "automake", "pytest"] {
        let (scratch, (files, build, test)) = (Scratch::new(), recipe(runner));
        let sources = [("src/util.c", UTIL), ("src/cart.c", CART), ("src/main.c", MAIN)];
        for (name, text) in
            sources.into_iter().chain(files.iter().map(|(name, text)| (*name, &**text)))
        {
            scratch.write(&format!("origin/{name}"), text);
        }
        let tools = format!("export CC={compiler} CFLAGS='{FLAGS}' LDFLAGS='{FLAGS}'");
        scratch.build(&format!(
            "{tools}; cd origin; git init -q; git add .; {build}; \"$SANLOG\" init -- {test}
             git add sanlog*; git -c user.name=a -c user.email=a@example.org commit -qm gate
             git clone -q . ../clone; cd ../clone; {build}"
        ));
        let harmless = [0, 2, 5].map(|at| (HARMLESS[at].0, HARMLESS[at].1, 0));
        let harmful = [1, 5, 6].map(|at| (HARMFUL[at].0, HARMFUL[at].1, 1));
        for (name, edit, status) in harmless.into_iter().chain(harmful) {
            let rebuild = if runner == "pytest" { build } else { ":" };
            let script =
                format!("{tools}; cd clone; git checkout -q src; {edit}; {rebuild}; run -- {test}");
            let ended = run(&scratch, &script);
            let new =
                ended.findings().iter().filter(|finding| finding["baseline"] == "new").count();
            assert_eq!(
                [ended.status, new as i32],
                [status; 2],
                "{runner}: {name}{}",
                ended.story()
            );
        }
    }
}

/// GCC gives the string's allocation the line of the closing brace, so that one leak becomes two.
#[apply(test!)]
#[needs(asan("g++"), asan("$CLANGXX"), symbolizer("$CLANGXX"))]
fn leaks_that_one_compiler_tells_apart_stay_known_under_the_other() {
    let scratch = Scratch::new();
    scratch.write(
        "node.cc",
        "#include <string>\nstruct Node { std::string name; Node *next; };
         Node *make(const std::string &name) {
             auto *node = new Node{name + \" and a tail too long to be kept inline\", nullptr};
             return node;
         }
         int main() { for (int n = 0; n < 9; ++n) make(\"a\"); }",
    );
    for [old, new] in [["g++", "$CLANGXX"], ["$CLANGXX", "g++"]] {
        let script = |compiler, flag| {
            format!(
                "{compiler} -g -fsanitize=address $PWD/node.cc; run --accurate --excuse {flag} -- ./a.out"
            )
        };
        run(&scratch, &script(old, "--report baseline=known")).assert_status(1, old);
        run(&scratch, &script(new, "--baseline known")).assert_status(0, new);
    }
}
