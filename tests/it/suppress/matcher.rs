//! The model of the matcher against the real LeakSanitizers, through the whole command.

use std::collections::BTreeSet;

use super::{logs, suppress};
use crate::common::{Scratch, text};

const PATTERNS: usize = 300;
const LEAKS: usize = 9;

/// Each leaks as many bytes as its number. The names repeat their parts, which is where a matcher
/// that backtracks differs from one that does not.
const PROGRAM: &str = r#"
#include <stdlib.h>
void *volatile sink;
extern "C" void *QZ_in_library(size_t);
extern "C" void Q_Z_Q() { sink = malloc(1); }
extern "C" void QQZ() { sink = malloc(2); }
extern "C" void ZQZQ() { sink = calloc(1, 3); }
extern "C" void Q$Z() { sink = malloc(4); }
void ZZ(char *, int *) { sink = new char[5]; }
namespace Q { template <class T> void *Z(T) { return sink = malloc(6); } }
__attribute__((always_inline)) inline void Q_inlined() { sink = malloc(7); }
void Z_host() { Q_inlined(); }
void Z_caller() { sink = QZ_in_library(8); }
#line 1 "Q.Z/ZQ.Q.cpp"
void Q_elsewhere() { sink = malloc(9); }
#line 1 "rest.cpp"
void scrub() { volatile char bytes[16384]; for (auto &byte : bytes) byte = 0; sink = 0; }
int main() {
    Q_Z_Q(); QQZ(); ZQZQ(); Q$Z(); ZZ(0, 0); Q::Z(1); Z_host(); Z_caller(); Q_elsewhere();
    scrub();
}
"#;

/// What the patterns are made from. Each pattern keeps a `Q` or `Z`, so that it cannot match
/// only in the executable's or runtime's path, which a log does not show.
const NAMES: [&str; 12] = [
    "Q_Z_Q",
    "QQZ",
    "ZQZQ",
    "Q$Z",
    "ZZ(char*, int*)",
    "void* Q::Z<int>(int)",
    "Q_inlined()",
    "Z_host()",
    "QZ_in_library",
    "/libQZ.so.1",
    "Q.Z/ZQ.Q.cpp",
    "Q_elsewhere()",
];

const FIXED: [&str; 10] = [
    "",
    "*",
    "^",
    "$",
    "^*$",
    "^malloc$",
    "^__interceptor_calloc$",
    "calloc",
    "^operator new[](",
    "_Z2ZZPcPi",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pattern(&mut self) -> String {
        let name = NAMES[self.below(NAMES.len())];
        let start = self.below(2) * self.below(name.len());
        let end = name.len() - self.below(2) * self.below(name.len() - start);
        let mut pattern = name[start..end].to_owned();
        for _ in 0..self.below(3) {
            let at = self.below(pattern.len() + 1);
            let end = (at + self.below(3)).min(pattern.len());
            let piece = ["*", "*", "*", "**", "$", "^", ".", "?", " ", "Q"][self.below(10)];
            pattern.replace_range(at..end, piece);
        }
        let before = ["", "", "^", "^", "*", "^*"][self.below(6)];
        let after = ["", "", "$", "$", "*$", "$Z", " # why"][self.below(7)];
        format!("{before}{pattern}{after}")
    }
}

fn patterns() -> BTreeSet<String> {
    let mut random = Random(5);
    let mut patterns: BTreeSet<String> = FIXED.map(str::to_owned).into();
    while patterns.len() < PATTERNS {
        let pattern = random.pattern();
        if pattern.split('$').next().unwrap().contains(['Q', 'Z']) {
            patterns.insert(pattern);
        }
    }
    patterns
}

fn agrees_with_the_runtime_of(compiler: &str) {
    let scratch = Scratch::new();
    scratch.write("app.cpp", PROGRAM);
    scratch
        .write("lib.c", "#include <stdlib.h>\nvoid *QZ_in_library(size_t n) { return malloc(n); }");
    scratch.build(&format!(
        "gcc -shared -fPIC lib.c -o libQZ.so.1
         {compiler} -g -w -fsanitize=leak app.cpp $PWD/libQZ.so.1 -o app"
    ));
    // Three frames leave out the C library, whose debug information is slow to load.
    let run = |file: &str| {
        scratch.write("l.supp", file);
        let options = "malloc_context_size=3:suppressions=l.supp";
        text(&scratch.command(scratch.path("app")).env("LSAN_OPTIONS", options).output().unwrap())
    };
    let rules: Vec<String> = patterns().iter().map(|pattern| format!("leak:{pattern}\n")).collect();
    let real: Vec<String> = rules.iter().map(|rule| run(rule)).collect();
    scratch.write("all.supp", rules.concat());

    let log = run("");
    let records: Vec<&str> = log.split("\n\n").filter(|part| part.starts_with("Direct")).collect();
    assert_eq!(records.len(), LEAKS, "{log}");
    for record in records {
        scratch.write("a.log", logs::report(&[format!("{record}\n\n")]));
        let remarks = suppress(&scratch, &["--check", "all.supp", "a.log"], 1).stdout;
        let hiding = remarks.lines().filter(|remark| remark.contains("` hides a finding"));
        let lines: BTreeSet<usize> =
            hiding.map(|r| r.split(':').nth(1).unwrap().parse().unwrap()).collect();
        let heading = record.lines().next().unwrap();
        for (line, (rule, real)) in (1..).zip(rules.iter().zip(&real)) {
            assert_eq!(lines.contains(&line), !real.contains(heading), "{rule}{record}");
        }
    }
    let matching = real.iter().filter(|log| log.matches("Direct").count() < LEAKS).count();
    assert!((PATTERNS / 4..PATTERNS * 3 / 4).contains(&matching), "{matching} patterns match");
}

#[apply(test!)]
#[needs("gcc", lsan("g++"))]
fn the_model_agrees_with_gcc() {
    agrees_with_the_runtime_of("g++");
}

#[apply(test!)]
#[needs(
    clang_since(17, "to match malloc as __interceptor_malloc"),
    "gcc",
    lsan("$CLANGXX"),
    symbolizer("$CLANGXX")
)]
fn the_model_agrees_with_clang() {
    agrees_with_the_runtime_of("$CLANGXX");
}
