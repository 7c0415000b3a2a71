//! Reports that share no context give the same findings in any order, and in any split into files.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::fuzzing::triage;
use crate::model::Report;

/// Few stacks, so that many reports differ only in what else they say.
const STACKS: [&[&str]; 4] = [
    &["in fill /work/app/src/fill.c:12"],
    &["in grid_copy (/usr/lib/libgrid.so.1+0x2a10)"],
    &["in clGetDeviceInfo (/opt/rocm/lib/libamdocl64.so+0x1b20)"],
    &["in FcInit (/usr/lib/libfontconfig.so.1+0x1c30)"],
];

/// Where the address lies. `ALLOCATION` stands for a stack.
const PLACES: [&str; 6] = [
    "0x602000000020 is located 0 bytes after global variable 'title' defined in '/work/app/src/main.c:3:6' (0x602000000010) of size 16",
    "0x602000000020 is located 0 bytes after global variable 'table' defined in '/usr/src/debug/grid/copy.c:3:6' (0x602000000010) of size 16",
    "0x602000000020 is located 0 bytes after 16-byte region [0x602000000010,0x602000000020)\nallocated by thread T0 here:\nALLOCATION",
    "0x602000000020 is located 4 bytes after 12-byte region [0x602000000010,0x60200000001c)\nallocated by thread T0 here:\nALLOCATION",
    "Address 0x602000000020 is located in the shadow gap area.",
    "Address 0x602000000020 is a wild pointer inside of access range of size 0x000000000001.",
];

/// Every stack ends in the same `main`, so that no report tells another where the project lies.
fn stack(first: &str) -> impl Strategy<Value = String> {
    select(&STACKS[..]).prop_map(move |frames| {
        let first = format!("in {first} (/usr/lib/libasan.so.8+0x4814a)");
        let frames = [&[&*first], frames, &["in main /work/app/src/main.c:9"]].concat();
        frames.iter().enumerate().map(|(n, frame)| format!("    #{n} 0x7f4a10 {frame}\n")).collect()
    })
}

fn bad_access() -> impl Strategy<Value = String> {
    let access = select(&["READ of size 1", "WRITE of size 1", "WRITE of size 4"][..]);
    (access, stack("memcpy"), select(&PLACES[..]), stack("malloc")).prop_map(
        |(access, stack, place, allocation)| {
            format!(
                "==7==ERROR: AddressSanitizer: unknown-crash on address 0x602000000020 at pc 0x7f4a10 \
                 bp 0x7ffc40 sp 0x7ffc38\n{access} at 0x602000000020 thread T0\n{stack}\n{}\n\
                 SUMMARY: AddressSanitizer: unknown-crash\n==7==ABORTING\n",
                place.replace("ALLOCATION", &allocation)
            )
        },
    )
}

fn crash() -> impl Strategy<Value = String> {
    (select(&[0x8_u64, 0x7f00_0000_1000][..]), stack("strlen")).prop_map(|(address, stack)| {
        format!(
            "==7==ERROR: AddressSanitizer: SEGV on unknown address {address:#014x} (pc 0x7f4a10 bp \
             0x7ffc40 sp 0x7ffc38 T0)\n{stack}\nSUMMARY: AddressSanitizer: SEGV\n==7==ABORTING\n"
        )
    })
}

fn leak() -> impl Strategy<Value = String> {
    let loss = select(&["Direct", "Indirect"][..]);
    (loss, 1..3_u64, stack("malloc")).prop_map(|(loss, blocks, stack)| {
        let bytes = 16 * blocks;
        format!(
            "==7==ERROR: LeakSanitizer: detected memory leaks\n\n{loss} leak of {bytes} byte(s) in \
             {blocks} object(s) allocated from:\n{stack}\nSUMMARY: AddressSanitizer: {bytes} byte(s) \
             leaked in {blocks} allocation(s).\n"
        )
    })
}

/// The findings, without what they quote of one report and where in the logs they stand.
fn verdicts(report: Report) -> Vec<String> {
    let findings = report.findings.into_iter().map(|it| {
        let judgement = (it.verdict, it.rule, it.confidence, it.facts, it.reason, it.fix);
        let amount = (it.count, it.leaked, it.records);
        format!("{:?}", (it.id, it.fingerprint, it.title, it.location, judgement, amount))
    });
    findings.collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn order_and_split_change_no_finding(
        (reports, shuffled) in prop::collection::vec(prop_oneof![3 => bad_access(), 1 => crash(), 1 => leak()], 2..24)
            .prop_flat_map(|reports| (Just(reports.clone()), Just(reports).prop_shuffle())),
        per_file in 1..6_usize,
    ) {
        let together = verdicts(triage(reports.concat().as_bytes()));
        prop_assert!(!together.is_empty());
        prop_assert_eq!(&verdicts(triage(shuffled.concat().as_bytes())), &together);
        let files = shuffled.chunks(per_file).map(|file| triage(file.concat().as_bytes()));
        prop_assert_eq!(&verdicts(Report::merge(files)), &together);
    }
}
