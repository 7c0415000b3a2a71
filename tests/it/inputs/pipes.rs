//! Standard input, live pipes, `--tee` and Ctrl-C.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};

use serde_json::Value;

use super::{Triaged, report, triage, two_logs};
use crate::common::{Scratch, text};

/// Starts sanlog on a pipe that has given `log` so far, and stays open.
fn start(scratch: &Scratch, args: &[&str], log: &str) -> Child {
    let mut command = scratch.command(env!("CARGO_BIN_EXE_sanlog"));
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(log.as_bytes()).unwrap();
    child
}

#[track_caller]
fn expect(stream: &mut impl Read, expected: &str) {
    let mut shown = vec![0; expected.len()];
    stream.read_exact(&mut shown).unwrap();
    assert_eq!(String::from_utf8_lossy(&shown), expected);
}

#[apply(test!)]
fn pipes_are_read_however_they_are_named() {
    let scratch = two_logs();
    triage(&scratch, "cat a.log | triage - b.log -").assert_whole(&[1, 2]);
    triage(&scratch, "cat a.log | triage /dev/stdin").assert_whole(&[1]);
    triage(&scratch, "mkfifo p; (sleep 0.2; cat a.log > p) & triage p").assert_whole(&[1]);
    let found = triage(&scratch, "triage < a.log");
    assert_eq!(found.findings()[0]["seen"][0]["input"], "<stdin>");
}

#[apply(test!)]
#[needs("script")]
fn without_a_path_or_a_pipe_it_prints_help() {
    let on_terminal = r#"script -qec '"$SANLOG" parse' /dev/null"#;
    for (script, usage) in [(on_terminal, "parse"), (r#""$SANLOG" triage < /dev/null"#, "triage")] {
        let output = Scratch::new().shell(script);
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output).contains(&format!("Usage: sanlog {usage}")), "{}", text(&output));
    }
}

#[apply(test!)]
#[needs("script")]
fn progress_shows_only_for_a_long_input_on_a_terminal() {
    let scratch = two_logs();
    let shows_progress = |script: &str| text(&scratch.shell(script)).contains("reading");
    let slow = r#"(cat a.log; sleep 1.5) | TERM=xterm "$SANLOG" triage"#;
    assert!(shows_progress(&format!("script -qec '{slow}' /dev/null")));
    assert!(!shows_progress(slow));
    assert!(!shows_progress(r#"TERM=xterm script -qec '"$SANLOG" triage a.log' /dev/null"#));
}

#[apply(test!)]
fn tee_passes_a_partial_line_at_once() {
    let scratch = Scratch::new();
    let mut child = start(&scratch, &["triage", "--tee"], "50%\r");
    expect(child.stdout.as_mut().unwrap(), "50%\r");
    child.stdin.take().unwrap().write_all(format!("\n{}", report(1)).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(text(&output).starts_with(&format!("\n{}", report(1))));
    assert!(text(&output).contains("user bug"), "{}", text(&output));
}

#[apply(test!)]
fn tee_passes_even_what_cannot_be_read() {
    let log = [b"BZh91AY&SY", &[0xff; 300_000][..]].concat();
    let scratch = Scratch::new();
    let mut command = scratch.sanlog(&["triage", "--tee", "--format", "json"]);
    let output = command.write_stdin(log.clone()).output().unwrap();
    assert!(output.stderr.starts_with(&log));
    Triaged::from(output).assert_partial(&[], "<stdin>", "bzip2");
}

#[apply(test!)]
fn a_closed_tee_is_quiet_and_keeps_the_status() {
    let script = r#"(seq 200000; cat a.log) | ("$SANLOG" triage --tee; echo $? >&2) | head -n 1"#;
    assert_eq!(text(&two_logs().shell(script)), "1\n1\n");
}

#[apply(test!)]
fn a_signal_still_prints_what_was_found() {
    for signal in ["INT", "TERM"] {
        let scratch = Scratch::new();
        let mut child = start(&scratch, &["triage", "--tee", "--format", "json"], &report(1));
        let _still_open = child.stdin.take();
        expect(child.stderr.as_mut().unwrap(), &report(1));
        scratch.build(&format!("kill -{signal} {}", child.id()));
        let found = Triaged::from(child.wait_with_output().unwrap());
        found.assert_partial(&[1], "<input>", "interrupted");
    }
}

#[apply(test!)]
fn parse_prints_events_while_the_pipe_is_open() {
    // What follows a report tells that it has ended.
    let log = report(1) + &report(2);
    let scratch = Scratch::new();
    let mut child = start(&scratch, &["parse"], &log);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let event: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!((&event["input"], &event["line"]), (&"<stdin>".into(), &1.into()));
    drop(child.stdin.take());
    assert_eq!(lines.count(), 1);
    assert!(child.wait().unwrap().success());
}

#[apply(test!)]
fn parse_stops_when_nobody_listens() {
    let script = r#"yes "$(cat a.log)" | ("$SANLOG" parse; echo $? >&2) | head -n 1 > /dev/null"#;
    assert_eq!(text(&two_logs().shell(script)), "0\n");
}
