//! What must hold of every log in the corpus, however it is read, prefixed, mixed or cut.

use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use walkdir::WalkDir;

use crate::fuzzing::{Trickle, events, triage};
use crate::knowledge::File;
use crate::model::event::Body;
use crate::model::{Report, Tool};

/// The corpus has no log of this tool, which needs a GPU.
const COMPUTE_SANITIZER: &str = "\
========= COMPUTE-SANITIZER
========= Invalid __global__ write of size 4 bytes
=========     at fill(float *)+0x70 in /work/app/fill.cu:9
=========     by thread (32,0,0) in block (0,0,0)
=========     Address 0x7f0000000080 is out of bounds
=========     Saved host backtrace up to driver entry point at kernel launch time
=========         Host Frame: main in /work/app/fill.cu:20 [0x8d2e] in app
========= 
========= ERROR SUMMARY: 1 error
";

/// Prefixes that no grammar knows. `@` is a clock and `%` the name of a process.
const UNKNOWN: [&str; 5] = [
    "[%] ",
    "(% pid=4711) ",
    "I1225 @ launcher.cc:88] %: ",
    "ERROR    %:test_app.py:48 ",
    "@ \u{2502} % \u{2502} ",
];

/// The names of the logs under these topics, or under all of them.
fn names(topics: &[&str]) -> impl Strategy<Value = String> + use<> {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let files = WalkDir::new("corpus/logs").sort_by_file_name().into_iter();
        let paths = files.map(|file| file.unwrap().path().to_string_lossy().replace('\\', "/"));
        paths.filter_map(|path| Some(path.get(12..)?.strip_suffix(".log")?.to_owned())).collect()
    });
    let wanted = |name: &&String| topics.is_empty() || topics.iter().any(|t| name.starts_with(t));
    select(NAMES.iter().filter(wanted).cloned().collect::<Vec<_>>())
}

fn log(name: &str) -> String {
    fs::read_to_string(format!("corpus/logs/{name}.log")).unwrap()
}

/// The examples of the grammar's prefixes, each with the space that follows it.
fn known_prefixes() -> Vec<String> {
    let grammar: File = toml::from_str(include_str!("../../grammars/prefixes.toml")).unwrap();
    let examples = grammar.prefixes.iter().flat_map(|prefix| &prefix.examples);
    let spaced = |text: &String| if text.ends_with([' ', '\t']) { "" } else { " " };
    examples.map(|text| format!("{text}{}", spaced(text))).collect()
}

/// The lines of `log`, each behind `prefix` with its clock set.
fn with_prefix(prefix: &str, log: &str) -> Vec<String> {
    let clock = |n: usize| format!("09:00:{:02}.{:06}", n / 7 % 60, n * 37);
    let lines = log.lines().enumerate();
    lines.map(|(n, line)| format!("{}{line}\n", prefix.replace('@', &clock(n)))).collect()
}

/// What a person would compare of the findings.
fn summary(report: &Report) -> Vec<String> {
    let findings = report.findings.iter();
    let mut summary: Vec<_> = findings
        .map(|f| format!("{} {} {} {:?} {}", f.id, f.verdict, f.kind, f.location.line, f.count))
        .collect();
    summary.sort();
    summary
}

fn findings(log: &str) -> Vec<String> {
    summary(&triage(log.as_bytes()))
}

/// The stacks of the faults in `log`, as text, in no order.
fn stacks(log: &str) -> Vec<String> {
    let bodies = events(log.as_bytes(), usize::MAX, false).0.into_iter().map(|event| event.body);
    let mut stacks: Vec<_> = bodies
        .filter_map(|body| match body {
            Body::Fault(fault) => Some(format!("{:?} {}", fault.stacks, fault.garbled)),
            _ => None,
        })
        .collect();
    stacks.sort();
    stacks
}

#[test]
fn every_tool_is_read_behind_every_prefix() {
    let names = [
        "asan/use-after-free-gcc",
        "glibc/double-free-backtrace",
        "link/no-flag-make-bfd",
        "lsan/two-places-clang",
        "tsan/data-race-gcc",
        "ubsan/division-then-signal-clang",
        "valgrind/use-after-free",
    ];
    let unknown = UNKNOWN.map(|prefix| prefix.replace('%', "worker"));
    let mut differing = Vec::new();
    for log in names.map(log).into_iter().chain([COMPUTE_SANITIZER.to_owned()]) {
        let clean = triage(log.as_bytes());
        for prefix in known_prefixes().iter().chain(&unknown) {
            if findings(&with_prefix(prefix, &log).concat()) != summary(&clean) {
                differing.push(format!("{} behind {prefix:?}", clean.findings[0].tool));
            }
        }
    }
    assert!(differing.is_empty(), "{differing:#?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        max_shrink_iters: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_read_size_changes_nothing(name in names(&[]), size in prop_oneof![1..8_usize, 8..5000_usize]) {
        let log = log(&name).into_bytes();
        prop_assert_eq!(events(&log, size, false), events(&log, usize::MAX, false));
        prop_assert_eq!(triage(Trickle { log: &log, size }), triage(&log[..]));
    }

    #[test]
    fn a_repeat_counts_as_it_does_when_it_is_parsed(names in prop::collection::vec(names(&[]), 1..3)) {
        let pid = regex::Regex::new(r"==\d(\d+)==").unwrap();
        let once: String = names.iter().map(|name| log(name)).collect();
        let runs = (1..6).map(|run| pid.replace_all(&once, format!("=={run}${{1}}==")).into_owned());
        let log = runs.collect::<String>().into_bytes();
        // No report fits into so small a read, so none is recognised as a repeat.
        prop_assert_eq!(triage(&log[..]), triage(Trickle { log: &log, size: 16 }));
    }

    #[test]
    fn the_prefilter_changes_nothing(first in names(&[]), second in names(&[]), shift in 0..4_usize) {
        let log = (" ".repeat(shift) + &log(&first) + &log(&second)).into_bytes();
        prop_assert_eq!(events(&log, usize::MAX, true), events(&log, usize::MAX, false));
    }

    #[test]
    fn known_prefixes_stack_in_any_order(
        name in names(&[]),
        prefixes in prop::collection::vec(select(known_prefixes()), 1..4),
    ) {
        let log = log(&name);
        prop_assert_eq!(findings(&with_prefix(&prefixes.concat(), &log).concat()), findings(&log));
    }

    #[test]
    fn the_line_numbers_of_grep_are_no_streams(
        name in names(&["asan", "libraries", "lsan", "msan", "tsan", "valgrind"]),
        first in 1..9999_usize,
        separator in "[:-]",
    ) {
        let log = log(&name);
        let lines = (first..).zip(log.lines()).map(|(n, line)| format!("{n}{separator}{line}\n"));
        prop_assert_eq!(findings(&lines.collect::<String>()), findings(&log));
    }

    #[test]
    fn an_unknown_prefix_is_learned(
        name in names(&["asan", "libraries", "lsan", "msan", "tsan", "ubsan", "valgrind"]),
        known in select(known_prefixes()),
        unknown in select(&UNKNOWN[..]),
        process in "[a-z]{3,8}-[0-9]",
    ) {
        let (log, prefix) = (log(&name), known + &unknown.replace('%', &process));
        prop_assert_eq!(findings(&with_prefix(&prefix, &log).concat()), findings(&log));
    }

    #[test]
    fn interleaved_reports_are_separated(
        first in names(&["asan", "msan"]),
        second in names(&["asan", "tsan"]),
        prefix in select(&UNKNOWN[..]),
        turns in prop::collection::vec(1..6_usize, 1..20),
    ) {
        let logs = [("left", log(&first)), ("right", log(&second))];
        let mut apart: Vec<_> = logs.iter().flat_map(|(_, log)| stacks(log)).collect();
        apart.sort();
        let mut sides = logs.map(|(side, log)| with_prefix(&prefix.replace('%', side), &log).into_iter());
        let mut mixed = String::new();
        for (side, &lines) in (0..2).cycle().zip(turns.iter().cycle()).take(1000) {
            mixed.extend(sides[side].by_ref().take(lines));
        }
        prop_assert_eq!(stacks(&mixed), apart);
    }

    #[test]
    fn a_report_cut_after_its_header_is_still_reported(
        name in names(&["asan", "glibc", "libraries", "lsan", "msan", "tsan", "ubsan", "valgrind"]),
        cuts in prop::array::uniform4(any::<Index>()),
    ) {
        let log = log(&name);
        let events = events(log.as_bytes(), usize::MAX, false).0;
        let first = events.iter().find_map(|event| match &event.body {
            Body::Fault(fault) => Some((event.line, fault.tool)),
            Body::Leaks(leaks) => Some((event.line, leaks.tool)),
            _ => None,
        });
        let (line, tool): (u64, Tool) = first.ok_or_else(|| TestCaseError::reject("no report"))?;
        let header: usize = log.split_inclusive('\n').take(line as usize).map(str::len).sum();
        for end in cuts.map(|cut| header + cut.index(log.len() - header + 1)).into_iter().chain([header]) {
            let report = triage(&log.as_bytes()[..end]);
            prop_assert!(report.findings.iter().any(|f| f.tool == tool), "cut at byte {end}");
        }
    }
}
