//! What must hold of every log in the corpus, however it is read, prefixed, mixed or cut.

use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use walkdir::WalkDir;

use crate::fuzzing::{Trickle, events, triage, triage_plainly};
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

const CHECKERS: [&str; 7] = ["asan", "glibc", "helgrind", "lsan", "tsan", "ubsan", "valgrind"];

/// What ctest and GoogleTest print, and a whole report. `%` is a number.
const RUNNER_LINES: [&str; 12] = [
    "[ RUN      ] Pool.Case%",
    "[ RUN      ] Pool.Case%",
    "[ RUN      ] Pool.Case%",
    "[       OK ] Pool.Case% (0 ms)",
    "[       OK ] Pool.Case% (0 ms)",
    "[       OK ] Pool.Case% (0 ms)",
    "[  FAILED  ] Pool.Case% (3 ms)",
    "    Start %: pool_%",
    "%/9 Test #%: pool_% ....   Passed    0.01 sec",
    "%/9 Test #%: pool_% ....***Failed    0.01 sec",
    "[ RUN      ] Pool.Hangs%/9 Test #%: pool_% ....***Timeout   9.00 sec",
    "a.c:%:1: runtime error: division by zero\nSUMMARY: UndefinedBehaviorSanitizer: undefined-behavior a.c:%:1",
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

/// `log` with `digit` as the first of each process id, and in each long address.
fn in_process(digit: usize, log: &str) -> String {
    static VARYING: LazyLock<regex::Regex> = LazyLock::new(|| {
        regex::Regex::new("(==)[0-9]([0-9]+==)|(0x[5-7][0-9a-f]{3})[0-9a-f]([0-9a-f]{7})").unwrap()
    });
    VARYING.replace_all(log, format!("${{1}}${{3}}{digit}${{2}}${{4}}")).into_owned()
}

/// The examples of the grammar's prefixes, each with the space that follows it.
fn known_prefixes() -> Vec<String> {
    let grammar: File = toml::from_str(include_str!("../../grammars/prefixes.toml")).unwrap();
    let examples = grammar.prefixes.iter().flat_map(|prefix| &prefix.examples);
    let spaced = |text: &String| if text.ends_with([' ', '\t']) { "" } else { " " };
    examples.map(|text| format!("{text}{}", spaced(text))).collect()
}

/// The examples of all the runners' markers.
fn marker_lines() -> Vec<String> {
    let grammar: File = toml::from_str(include_str!("../../grammars/runners.toml")).unwrap();
    grammar.markers.into_iter().flat_map(|marker| marker.examples).collect()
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

#[test]
fn a_links_command_is_found_across_blocks_and_quoted_messages() {
    let other = |kilobytes: usize| "other output of the build, thirty\n".repeat(30 * kilobytes);
    let message = "==7==ASan runtime does not come first in initial library list";
    let quoted =
        format!("\"==8==ERROR: AddressSanitizer: SEGV\\n    #0 0x1 in f a.c:1\\n{message}\"\n");
    let (command, error) =
        ("cc main.o -o app", "/usr/bin/ld: main.o: undefined reference to `__asan_init'");
    for before in (0..300).step_by(25) {
        let log = format!("{}{message}\n{command}\n{}{quoted}{error}\n", other(before), other(120));
        let commands =
            events(log.as_bytes(), usize::MAX, false).0.into_iter().filter_map(|event| {
                if let Body::Link(link) = event.body { link.command } else { None }
            });
        assert_eq!(Vec::from_iter(commands), [command], "after {before} KB");
    }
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
    fn a_repeat_counts_as_it_does_when_it_is_parsed(
        names in prop::collection::vec(names(&[]), 1..3),
        prefix in prop_oneof![Just(String::new()), select(known_prefixes()), select(&UNKNOWN[..]).prop_map(String::from)],
        line_break in select(&["\n", "\r\n", " \n"][..]),
        size in prop_oneof![Just(usize::MAX), 16..5000_usize],
    ) {
        let once: String = names.iter().map(|name| log(name)).collect();
        let runs: String = (1..5).map(|run| in_process(run, &once)).collect();
        let log = with_prefix(&prefix, &runs).concat().replace('\n', line_break).into_bytes();
        prop_assert_eq!(triage(Trickle { log: &log, size }), triage_plainly(&log[..]));
    }

    #[test]
    fn a_report_may_stop_repeating_at_any_line(
        (name, other) in (names(&CHECKERS), names(&CHECKERS)),
        damages in prop::collection::vec((any::<Index>(), any::<Index>(), 0..4_usize), 1..4),
    ) {
        let (once, other) = (log(&name), in_process(9, &log(&other)));
        let other = Vec::from_iter(other.split_inclusive('\n').chain(["other text\n"]));
        let mut log: String = (1..4).map(|run| in_process(run, &once)).collect();
        for (run, (place, foreign, dropped)) in (4..).zip(damages) {
            let report = in_process(run, &once);
            let mut lines = Vec::from_iter(report.split_inclusive('\n'));
            let at = place.index(lines.len());
            lines.splice(at..lines.len().min(at + dropped), [*foreign.get(&other)]);
            log += &lines.concat().repeat(3);
        }
        prop_assert_eq!(triage(log.as_bytes()), triage_plainly(log.as_bytes()));
    }

    #[test]
    fn repeats_may_interleave(
        names in prop::array::uniform2(names(&CHECKERS)),
        clock in select(&["", "2026-01-05T@Z "][..]),
        is_numbered in any::<bool>(),
        turns in prop::collection::vec((0..3_usize, 1..9_usize), 1..20),
    ) {
        let mut jobs = [0, 1, 2].map(|job| {
            let tests = (1..4).map(|run| 3 * run + job).flat_map(|n| {
                let prefix = if is_numbered { format!("{n}: ") } else { String::new() };
                let output = with_prefix(&prefix, &in_process(n % 9 + 1, &log(&names[n % 2])));
                let result = format!("1/9 Test #{n}: t{n} ....***Failed    0.01 sec\n");
                [format!("    Start {n}: t{n}\n")].into_iter().chain(output).chain([result])
            });
            Vec::from_iter(tests).into_iter()
        });
        let mut mixed = String::new();
        for &(job, lines) in turns.iter().cycle().take(1000) {
            mixed.extend(jobs[job].by_ref().take(lines));
        }
        let log = with_prefix(clock, &mixed).concat();
        prop_assert_eq!(triage(log.as_bytes()), triage_plainly(log.as_bytes()));
    }

    #[test]
    fn passing_cases_may_be_skipped(
        lines in prop::collection::vec((select(&RUNNER_LINES[..]), 1..4_u8, 0..12_u8), 1..80),
        prefix in select(&["", "2026-01-05T@Z ", "2: "][..]),
    ) {
        let line = |(line, number, stream): &(&str, u8, u8)| {
            let prefix = if *stream == 0 { "1: " } else { "" };
            format!("{prefix}{}\n", line.replace('%', &number.to_string()))
        };
        let log = with_prefix(prefix, &String::from_iter(lines.iter().map(line))).concat();
        prop_assert_eq!(events(log.as_bytes(), usize::MAX, false), events(log.as_bytes(), usize::MAX, true));
    }

    /// The runs of passing cases are long, so that each stream has markers between its ends.
    #[test]
    fn passing_cases_may_interleave(
        lines in prop::collection::vec((
            prop_oneof![20 => select(&RUNNER_LINES[..6]), 3 => select(&RUNNER_LINES[6..]), 1 => Just(RUNNER_LINES[11])],
            any::<Index>(),
        ), 1..300),
        clock in select(&["", "2026-01-05T@Z "][..]),
    ) {
        let streams = ["", "1: ", "1:  ", "2: ", "12: ", "[1,0] 1: ", "web | @ ", "unknown "];
        let line = |(number, (line, stream)): (usize, &(&str, Index))| {
            let number = if line.starts_with('[') { number } else { number % 2 + 1 };
            let prefix = stream.get(&streams).replace('@', &format!("09:00:{:02}", number % 60));
            with_prefix(&prefix, &line.replace('%', &number.to_string())).concat()
        };
        let log = with_prefix(clock, &String::from_iter(lines.iter().enumerate().map(line))).concat();
        prop_assert_eq!(events(log.as_bytes(), usize::MAX, false), events(log.as_bytes(), usize::MAX, true));
    }

    #[test]
    fn markers_may_be_skimmed(
        markers in prop::collection::vec(select(marker_lines()), 1..6),
        prefixes in prop::collection::vec(select(known_prefixes()), 2),
        lines in prop::collection::vec((any::<Index>(), any::<Index>(), "[0-9]"), 1..80),
    ) {
        let markers = [markers, RUNNER_LINES[7..].iter().map(|it| it.replace('%', "1")).collect()].concat();
        let prefixes = ["", "", "", "7:", &prefixes[0], &prefixes[1], &prefixes.concat()];
        let line = |(marker, prefix, digit): &(Index, Index, String)| {
            format!("{}{}\n", prefix.get(&prefixes), marker.get(&markers).replace(char::is_numeric, digit))
        };
        let log = String::from_iter(lines.iter().map(line)).into_bytes();
        prop_assert_eq!(events(&log, usize::MAX, false), events(&log, usize::MAX, true));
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
