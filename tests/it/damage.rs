//! Logs that are too long, too wide or not text. Nothing in them may cost a report.

use serde_json::{Value, json};

use crate::common::{Scratch, json};

const HEADER: &str = "\
==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 at pc 0x5510 bp 0x10 sp 0x8
READ of size 4 at 0x602000000010 thread T0
";
const REST: &str = "    #0 0x5510 in sum /work/app/sum.c:9
    #1 0x5520 in main /work/app/main.c:3

SUMMARY: AddressSanitizer: heap-use-after-free /work/app/sum.c:9 in sum
";

fn triage(parts: &[&[u8]]) -> Value {
    let scratch = Scratch::new();
    scratch.write("log", parts.concat());
    let output = scratch.sanlog(&["triage", "log", "--format", "json"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    json(&output)
}

/// The result for the report after `damage`, which must be found whole.
#[track_caller]
fn report_after(damage: &[u8]) -> Value {
    let result = triage(&[damage, HEADER.as_bytes(), REST.as_bytes()]);
    assert_eq!(first_finding(&result), json!(["user-bug", "heap-use-after-free", "sum", 9]));
    result
}

fn first_finding(result: &Value) -> Value {
    let finding = &result["findings"][0];
    let place = &finding["location"];
    json!([finding["verdict"], finding["kind"], place["function"], place["line"]])
}

fn note(result: &Value) -> &str {
    result["problems"][0]["message"].as_str().unwrap()
}

#[apply(test!)]
fn a_report_may_start_at_the_end_of_an_overlong_line() {
    // The second length puts the header across the place where the line is cut.
    for length in [5 << 20, (4 << 20) - 20] {
        let result = report_after(&vec![b'x'; length]);
        assert!(note(&result).contains("line 1 is longer than 4 MiB"), "{result}");
    }
}

#[apply(test!)]
fn a_report_after_binary_noise_is_found() {
    let step = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let states = std::iter::successors(Some(1), step).take(500_000);
    report_after(&states.map(|state| state.to_be_bytes()[0]).collect::<Vec<_>>());
    report_after(&vec![0; 500_000]);
}

#[apply(test!)]
fn a_flood_of_deadly_signals_is_one_finding() {
    let flood = "AddressSanitizer:DEADLYSIGNAL\n".repeat(20_000);
    assert_eq!(triage(&[flood.as_bytes()])["findings"].as_array().unwrap().len(), 1);
    report_after(flood.as_bytes());
}

#[apply(test!)]
fn an_endless_stack_is_cut_and_said_to_be() {
    let frame = |n| format!("    #{n} 0x5510 in walk /work/app/tree.c:5\n");
    let stack = HEADER.to_owned() + &(0..20_000).map(frame).collect::<String>();
    let result = triage(&[stack.as_bytes()]);
    assert_eq!(first_finding(&result), json!(["user-bug", "heap-use-after-free", "walk", 5]));
    assert!(note(&result).contains("cut at 1024 frames"), "{result}");

    let result = triage(&[stack.as_bytes(), HEADER.as_bytes(), REST.as_bytes()]);
    assert_eq!(result["findings"].as_array().unwrap().len(), 2);
}
