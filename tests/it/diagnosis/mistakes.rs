//! Classic mistakes and their look-alikes, under both compilers.
//!
//! In each program beside this file, a comment `// SCENARIO: MISTAKE, WORDS` stands on the line that
//! the diagnosis must name. `SCENARIO` is the function to call, and `WORDS` must be in the summary or
//! the fix. A comment `// mended: CODE` has what the advice makes of the line above it, and with all
//! of those in place no scenario may give a report.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::Value;

use crate::common::{Scratch, text};

const OPTIONS: &str =
    "ASAN_OPTIONS=detect_stack_use_after_return=1 LSAN_OPTIONS=use_stacks=0:use_registers=0";

struct Scenario<'p> {
    name: &'p str,
    line: usize,
    mistake: &'p str,
    words: &'p str,
}

fn scenarios(program: &str) -> Vec<Scenario<'_>> {
    let comments =
        program.lines().zip(1..).filter_map(|(code, line)| Some((code.split_once("// ")?.1, line)));
    let found = comments.filter_map(|(comment, line)| {
        let (name, rest) = comment.split_once(": ").filter(|(name, _)| *name != "mended")?;
        let (mistake, words) = rest.split_once(", ")?;
        Some(Scenario { name, line, mistake, words })
    });
    found.collect()
}

fn mended(program: &str) -> String {
    let mut lines = Vec::new();
    for line in program.lines() {
        let code = line.trim_start().strip_prefix("// mended:");
        lines.truncate(lines.len() - usize::from(code.is_some()));
        lines.push(code.unwrap_or(line));
    }
    lines.join("\n")
}

/// A `main` that calls the scenario that its argument names.
fn main_of(scenarios: &[Scenario<'_>]) -> String {
    let calls = scenarios
        .iter()
        .map(|it| format!("if (!__builtin_strcmp(words[1], \"{0}\")) {0}();\n", it.name));
    format!("\nint main(int count, char **words) {{\n{}return 0;\n}}\n", String::from_iter(calls))
}

fn check(file: &str, program: &str, compiler: &str, sanitizer: &str) {
    let (scratch, scenarios) = (Scratch::new(), scenarios(program));
    let main = main_of(&scenarios);
    scratch.write(&format!("src/{file}"), format!("{program}{main}"));
    scratch.write(&format!("mended/{file}"), mended(program) + &main);
    let compile = format!("{compiler} -g -w -fno-builtin -fsanitize={sanitizer}");
    scratch
        .build(&format!("{compile} $PWD/src/{file} -o app; {compile} mended/{file} -o mended/app"));

    let mut faults = Vec::new();
    for Scenario { name, line, mistake, words } in scenarios {
        let run = |program| text(&scratch.shell(&format!("{OPTIONS} setarch -R {program} {name}")));
        scratch.write("app.log", run("./app"));
        let findings = scratch.findings(&["triage", "app.log"]);
        let fits = |it: &Value| {
            let told = format!(
                "{} {}",
                it["summary"].as_str().unwrap_or_default(),
                it["fix"].as_str().unwrap_or_default()
            );
            let is_filled = !told.split('<').skip(1).any(|it| {
                it.split_once('>').is_some_and(|(hole, _)| {
                    hole.bytes().all(|it| it.is_ascii_lowercase() || it == b'-')
                })
            });
            (&it["mistake"], &it["line"], &it["file"])
                == (&mistake.into(), &line.into(), &format!("src/{file}").into())
                && told.contains(words)
                && is_filled
        };
        let diagnoses = Vec::from_iter(findings.iter().map(|finding| &finding["diagnosis"]));
        let is_one_bug = diagnoses.iter().all(|it| it["group"] == diagnoses[0]["group"]);
        if !is_one_bug || !diagnoses.iter().any(|it| fits(it)) {
            let found = diagnoses.iter().map(|it| {
                format!("\n    {} {} {} {}", it["mistake"], it["line"], it["summary"], it["fix"])
            });
            faults.push(format!(
                "{name}: wanted {mistake} at {line}, {words}{}",
                String::from_iter(found)
            ));
        }
        let after = run("mended/app");
        if after.contains("Sanitizer") || after.contains("runtime error") {
            faults.push(format!("{name}: the advice does not mend it\n{after}"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler))]
fn uses_after_free(compiler: &str) {
    check("freed.c", include_str!("freed.c"), compiler, "address");
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler))]
fn overflows(compiler: &str) {
    check("overflows.c", include_str!("overflows.c"), compiler, "address");
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler))]
fn leaks(compiler: &str) {
    check("leaks.c", include_str!("leaks.c"), compiler, "address");
}

#[apply(test!)]
#[each(compiler = "g++", "$CLANGXX")]
#[needs(asan(compiler))]
fn objects(compiler: &str) {
    check(
        "objects.cpp",
        include_str!("objects.cpp"),
        &format!("{compiler} -std=c++17 -fsized-deallocation"),
        "address",
    );
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(tsan(compiler))]
fn races(compiler: &str) {
    check("races.c", include_str!("races.c"), compiler, "thread");
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(ubsan(compiler))]
fn undefined_behaviour(compiler: &str) {
    check(
        "undefined.c",
        include_str!("undefined.c"),
        compiler,
        "undefined,float-cast-overflow -fno-sanitize-recover=all",
    );
}

#[apply(test!)]
#[needs(asan("gcc"), asan("g++"))]
fn no_damage_to_a_source_changes_a_verdict_or_costs_a_diagnosis() {
    let scratch = Scratch::new();
    let programs = [
        ("gcc", "freed.c", include_str!("freed.c")),
        ("gcc", "overflows.c", include_str!("overflows.c")),
        ("gcc", "leaks.c", include_str!("leaks.c")),
        ("g++ -std=c++17", "objects.cpp", include_str!("objects.cpp")),
    ];
    for (compiler, file, program) in programs {
        let scenarios = scenarios(program);
        scratch.write(file, format!("{program}{}", main_of(&scenarios)));
        scratch.build(&format!("{compiler} -g -w -fno-builtin -fsanitize=address $PWD/{file}"));
        let names = Vec::from_iter(scenarios.iter().map(|it| it.name)).join(" ");
        scratch
            .shell(&format!("for it in {names}; do {OPTIONS} setarch -R ./a.out $it; done 2>>log"));
    }
    let outcome = || {
        let findings = scratch.findings(&["triage", "log"]);
        let told = findings.iter().map(|it| {
            let is_diagnosed = it["diagnosis"]["summary"].is_string();
            format!("{} {} {} {is_diagnosed}", it["verdict"], it["kind"], it["location"]["line"])
        });
        std::collections::BTreeSet::from_iter(told)
    };
    let whole = outcome();

    let scraps = vec!["", "{", "}", "(", ")", "\"", "/*", ";", "*", "é", "\\", "#if 0", "goto x;"];
    let edits = vec((any::<Index>(), 0..12usize, select(scraps)), 1..40);
    let config = ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..Default::default()
    };
    let result = TestRunner::new(config).run(&edits, |edits| {
        for (_, file, program) in programs {
            let mut damaged = Vec::from(program);
            for (at, length, scrap) in &edits {
                let at = at.index(damaged.len());
                damaged.splice(at..(at + length).min(damaged.len()), scrap.bytes());
            }
            scratch.write(file, damaged);
        }
        prop_assert_eq!(&outcome(), &whole);
        Ok(())
    });
    result.unwrap();
}
