//! Files that hold one thing after another.

use super::{report, triage, two_logs};
use crate::common::text;

#[apply(test!)]
fn a_log_after_sanlogs_own_output_is_read() {
    let scratch = two_logs();
    for format in ["text", "json", "sarif", "junit", "markdown", "gitlab", "html"] {
        scratch.shell(&format!(
            r#"mkdir -p job; "$SANLOG" triage a.log --format {format} | cat - b.log > job/out"#
        ));
        triage(&scratch, "triage job").assert_whole(&[2]);
    }
    scratch.shell(r#""$SANLOG" parse a.log | cat - b.log > job/out"#);
    triage(&scratch, "triage job").assert_whole(&[2]);
    triage(&scratch, "triage job/out").assert_partial(&[2], "job/out", "sanlog wrote");
}

#[apply(test!)]
#[needs("zip")]
fn whatever_follows_a_zip_is_named() {
    let scratch = two_logs();
    scratch.build("zip -q a a.log; echo remark | zip -qz b b.log");
    triage(&scratch, "cat a.zip b.zip > c.zip; triage c.zip").assert_partial(
        &[1, 2],
        "c.zip",
        "joined",
    );
    triage(&scratch, "cat b.zip a.log | triage").assert_partial(&[2], "<stdin>", "joined");
    triage(&scratch, "head -c 900 /dev/zero | cat b.zip - | triage").assert_whole(&[2]);
}

#[apply(test!)]
fn a_change_of_encoding_is_named() {
    let scratch = two_logs();
    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
    };
    let forms = |line| {
        let text = report(line);
        [wide(&text, u16::to_le_bytes), wide(&text, u16::to_be_bytes), text.into_bytes()]
    };
    for (i, first) in forms(1).into_iter().enumerate() {
        for (j, second) in forms(2).into_iter().enumerate() {
            // The first lines decide the encoding.
            scratch.write("c.log", [first.repeat(20), second].concat());
            let found = triage(&scratch, "triage c.log");
            match i == j {
                true => assert_eq!((found.status, found.findings().len()), (1, 2)),
                false => found.assert_partial(&[1; 20], "c.log", "changes its encoding"),
            }
        }
    }
    let prose = "\u{6d4b}\u{8bd5}\u{5931}\u{8d25}\u{4e86}\u{3002}".repeat(40) + "\n" + &report(1);
    scratch.write("c.log", wide(&prose, u16::to_le_bytes));
    triage(&scratch, "triage c.log").assert_whole(&[1]);
}

#[apply(test!)]
fn a_report_never_replaces_a_log_that_it_is_made_from() {
    let scratch = two_logs();
    let inputs = ["a.log", "./b.log a.log", ".", "< a.log", "link"];
    for (command, input) in
        ["triage", "show 0"].iter().flat_map(|it| inputs.map(|input| (it, input)))
    {
        let script =
            format!(r#"ln -sf a.log link; "$SANLOG" {command} --report json=a.log {input}"#);
        let output = scratch.shell(&script);
        assert!(text(&output).contains("would replace the input a.log"), "{}", text(&output));
        assert_eq!((output.status.code(), scratch.read("a.log")), (Some(2), report(1)));
    }
    for _ in 0..2 {
        let reports = "--report json=r.json --report text=r.txt --report github=r.out";
        triage(&scratch, &format!("triage . {reports}")).assert_whole(&[1, 2]);
    }
}
