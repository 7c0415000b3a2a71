//! The text format.

use super::logs::{self, TRIAGE, VENDOR_LEAK};
use super::{assert_inert, unwrapped};
use crate::common::{Scratch, text};

const FULL: &[&str] = &["triage", "build.log", "--project-root", "/ci/app", "--full"];

fn shown(scratch: &Scratch, args: &[&str], variables: &[(&str, &str)]) -> String {
    text(&scratch.sanlog(args).envs(variables.iter().copied()).output().unwrap())
}

fn assert_has(output: &str, parts: &[&str]) {
    for part in parts {
        assert!(unwrapped(output).contains(part), "no {part:?} in\n{output}");
    }
}

#[apply(test!)]
fn the_table_is_worst_first_and_has_every_id() {
    let scratch = logs::with(&logs::ctest());
    let output = scratch.rendered(FULL, "text");
    let findings = scratch.findings(TRIAGE);
    assert_eq!(findings.len(), 5);
    for (row, finding) in output.lines().skip(1).zip(&findings) {
        let verdict = finding["verdict"].as_str().unwrap().replace('-', " ");
        assert!(row.contains(&verdict) && row.ends_with(finding["id"].as_str().unwrap()), "{row}");
    }
    assert_has(
        &output,
        &[
            "at drain src/queue.c:14 main tests/queue_test.c:31",
            "freed free (sanitizer) queue_close src/close_drain.c:7",
            "queue_open src/queue.c:3",
            "seen build.log:6 tests queue_drain",
        ],
    );
    assert!(!output.contains("__libc_start_main"), "{output}");
}

#[apply(test!)]
fn it_closes_with_the_tests_account() {
    let output = logs::with(&logs::ctest()).rendered(TRIAGE, "text");
    let account = "\
5 findings: 3 user bugs, 1 toolchain mismatch, 1 vendor leak. 4 fail the gate.
6 tests failed:
  - 2 on your bug: queue_drain and table_load
  - 1 on a toolchain mismatch: traced
  - 2 only on a vendor leak: gpu_copy and gpu_start
  - 1 with no sanitizer report: io_timeout
1 test passed although it printed a report: sum_wraps
";
    assert!(output.ends_with(account), "{output}");
}

#[apply(test!)]
fn a_clean_log_takes_one_line() {
    let output = logs::with("one\ntwo\n").rendered(TRIAGE, "text");
    assert_eq!(output, "No sanitizer findings in build.log (2 lines).\n");
}

#[apply(test!)]
fn an_unread_input_is_never_called_clean() {
    let output = logs::with("one\n").rendered(&["triage", "build.log", "missing.log"], "text");
    assert_has(&output, &["findings may be missing"]);
}

#[apply(test!)]
fn the_source_line_is_shown_and_template_noise_is_not() {
    let scratch = Scratch::new();
    scratch.write("src/queue.c", "int head(void) {\n\treturn slots[0];\n}\n");
    let function = "int Ring<std::pair<int, int>, std::allocator<int> >::head<long>(long) const";
    let root = scratch.path("").display().to_string();
    scratch.write("build.log", logs::use_after_free(function, 2).replace("/ci/app/", &root));
    let output =
        scratch.rendered(&["triage", "build.log", "--project-root", ".", "--full"], "text");
    assert_has(&output, &["Ring::head src/queue.c:2 > 2 | return slots[0];"]);
    assert!(!output.contains("allocator"), "{output}");
}

#[apply(test!)]
fn only_commands_pass_the_width() {
    let name = format!("{}日本語", "very_long_".repeat(30));
    let scratch = logs::with(&(logs::ctest() + &logs::use_after_free(&name, 90)));
    let fixes: String = scratch.findings(TRIAGE).iter().map(|f| f["fix"].to_string()).collect();
    for (width, args) in [(40, FULL), (60, TRIAGE), (60, FULL), (80, TRIAGE), (132, FULL)] {
        let output = shown(&scratch, args, &[("COLUMNS", &width.to_string())]);
        for line in output.lines().filter(|line| line.chars().count() > width) {
            let command = line.trim();
            assert!(fixes.contains(command) || command.contains("sanlog "), "{width}: {line}");
        }
        assert_has(&output, &["heap-use-after-free", "queue.c:14"]);
    }
}

#[apply(test!)]
fn colour_is_only_added_and_only_on_request() {
    let scratch = logs::with(&logs::ctest());
    let plain = shown(&scratch, TRIAGE, &[]);
    let coloured = shown(&scratch, TRIAGE, &[("CLICOLOR_FORCE", "1")]);
    assert!(plain.is_ascii() && !plain.contains('\x1b') && coloured.contains("\x1b[31m"));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert_eq!(shown(&scratch, TRIAGE, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), plain);
}

#[apply(test!)]
fn hostile_text_stays_text_wherever_lines_break() {
    let scratch = logs::hostile();
    for width in (32..120).step_by(11) {
        let output = shown(&scratch, logs::HOSTILE, &[("COLUMNS", &width.to_string())]);
        assert!(output.contains(r"\x1b[2J"), "{output}");
        assert_inert(&output);
    }
}

#[cfg(unix)]
#[apply(test!)]
fn the_suppress_line_can_be_pasted() {
    let scratch = Scratch::new();
    let name = "-it's a $log.txt";
    scratch.write(name, VENDOR_LEAK);
    let output = shown(&scratch, &["triage", "--", name], &[("COLUMNS", "40")]);
    let command = output.lines().find_map(|line| line.trim().strip_prefix("sanlog suppress "));
    scratch.build(&format!("\"$SANLOG\" suppress {}", command.expect(&output)));
    assert!(scratch.read("lsan.supp").contains("\nleak:"));

    let piped = scratch.sanlog(&["triage"]).write_stdin(VENDOR_LEAK).output().unwrap();
    assert_has(&text(&piped), &["pipe the same output into: sanlog suppress -o lsan.supp"]);
}

#[apply(test!)]
fn new_findings_come_before_known_and_gone_ones() {
    let (scratch, args) = logs::against_baseline();
    let output = scratch.rendered(&args, "text");
    let rows = [("new user bug", "added"), ("known user bug", "kept"), ("gone user bug", "mended")];
    for (row, (standing, function)) in output.lines().skip(1).zip(rows) {
        assert!(row.contains(standing) && row.contains(function), "{output}");
    }
    assert_has(
        &output,
        &["used src/queue.c:30 in added", "1 new, 1 known, 1 gone. 1 fails the gate."],
    );
    assert!(!unwrapped(&output).contains("in kept"), "{output}");
}

#[apply(test!)]
fn a_merged_finding_names_its_jobs() {
    let scratch = logs::with(&logs::use_after_free("drain", 14));
    for job in ["gcc.json", "clang.json"] {
        scratch.write(job, scratch.rendered(TRIAGE, "json"));
    }
    let output = scratch.rendered(&["merge", "gcc.json", "clang.json"], "text");
    let jobs = output.lines().find(|line| line.trim().starts_with("jobs")).expect(&output);
    assert!(
        jobs.contains("gcc") && jobs.contains("clang") && output.contains("2 jobs"),
        "{output}"
    );
}

#[apply(test!)]
fn two_thousand_findings_are_all_in_the_table() {
    let output = logs::with(&(logs::many_short(2000) + VENDOR_LEAK)).rendered(TRIAGE, "text");
    assert_eq!(output.lines().take_while(|line| !line.is_empty()).count(), 1 + 2001);
    assert_has(&output, &["1,950 more findings", "2,000 user bugs", "sanlog suppress build.log"]);
}

#[apply(test!)]
fn recursion_is_folded_and_frames_left_out_are_counted() {
    let frames = (0..40).map(|n| {
        let function = if n < 30 { "descend".to_owned() } else { format!("outer_{n}") };
        format!("    #{n} 0x55d1 in {function} /ci/app/src/tree.c:5:3\n")
    });
    let header = "==9==ERROR: AddressSanitizer: stack-overflow on address 0x7ffe0000 \
        (pc 0x55d1 bp 0x7ffe0010 sp 0x7ffe0000 T0)\n";
    let output =
        logs::with(&(header.to_owned() + &String::from_iter(frames))).rendered(FULL, "text");
    assert_has(
        &output,
        &["at descend src/tree.c:5 ... 29 more times outer_30", "... 8 more frames"],
    );
}

/// The command that `args` advise for a vendor's leak, which must be the same in text and in HTML.
fn suppress_line(scratch: &Scratch, args: &[&str]) -> Option<String> {
    let output = scratch.rendered(args, "text");
    let line = output.lines().map(str::trim).find(|line| line.starts_with("sanlog suppress "));
    let page = scratch.rendered(args, "html");
    assert!(line.map_or(!page.contains("sanlog suppress"), |line| page.contains(line)), "{page}");
    line.map(str::to_owned)
}

#[apply(test!)]
fn the_suppress_line_has_the_paths_and_the_flags_that_were_given() {
    let scratch = Scratch::new();
    let leak = VENDOR_LEAK
        .replace("/opt/rocm-6.3.0/lib/libhsa-runtime64", "/opt/acme/lib/libacme")
        .replace("hsa_init", "acme_boot");
    for rank in 0..9 {
        scratch.write(&format!("out/ranks/{rank}/test.log"), &leak);
    }
    scratch.write(
        "acme.toml",
        "[[vendor]]\nid = 'acme'\nmodules = ['libacme.so*']\none-time = ['acme_boot']\n",
    );
    scratch.write("ci.toml", "");
    let flags = "--project-root /ci/app --rules acme.toml --config ci.toml";
    let args = Vec::from_iter(["triage", "out/ranks"].into_iter().chain(flags.split(' ')));
    let line = suppress_line(&scratch, &args).unwrap();
    assert_eq!(line, format!("sanlog suppress out/ranks {flags} -o lsan.supp"));
    scratch.build(&line.replacen("sanlog", "$SANLOG", 1));
    assert!(scratch.read("lsan.supp").contains("leak:^acme_boot$"));

    // The logs of merged jobs are elsewhere, but their results will do.
    for job in ["a.json", "b.json"] {
        scratch.write(job, scratch.rendered(&args, "json"));
    }
    let line = suppress_line(&scratch, &["merge", "a.json", "b.json"]).unwrap();
    scratch.build(&format!("rm -r out lsan.supp; {}", line.replacen("sanlog", "$SANLOG", 1)));
    assert!(scratch.read("lsan.supp").contains("leak:^acme_boot$"));
}

#[apply(test!)]
fn no_suppress_line_is_offered_where_it_cannot_work() {
    let scratch = logs::with(VENDOR_LEAK);
    scratch.write("old.json", scratch.rendered(TRIAGE, "json"));
    scratch.write("gone.log", logs::use_after_free("drain", 14));
    assert_eq!(suppress_line(&scratch, &["triage", "gone.log", "--baseline", "old.json"]), None);

    scratch.write(
        "valgrind.log",
        "==5== 40 bytes in 1 blocks are definitely lost in loss record 1 of 1
==5==    at 0x48: malloc (vg_replace_malloc.c:381)
==5==    by 0x49: PMPI_Init (in /usr/lib/libmpi.so.40)
==5==    by 0x10: main (main.c:3)\n",
    );
    assert_eq!(scratch.findings(&["triage", "valgrind.log"])[0]["verdict"], "vendor-leak");
    assert_eq!(suppress_line(&scratch, &["triage", "valgrind.log"]), None);

    // The project's callback leaks below the same set-up, so every rule would hide that too.
    let own = VENDOR_LEAK.replace(
        "#1 0x7f04  (/opt/rocm-6.3.0/lib/libhsa-runtime64.so.1+0x4a1b2)",
        "#1 0x55 in on_agent /ci/app/src/gpu.c:4:3",
    );
    scratch.write("both.log", VENDOR_LEAK.to_owned() + &own);
    assert_eq!(suppress_line(&scratch, &["triage", "both.log"]), None);
    assert_has(
        &scratch.rendered(&["triage", "both.log"], "text"),
        &["1 vendor leak", "has to stay in the log"],
    );
}

#[apply(test!)]
fn an_empty_input_is_called_empty() {
    let scratch = logs::with("");
    assert_eq!(scratch.rendered(TRIAGE, "text"), "No sanitizer findings: build.log is empty.\n");
    assert!(scratch.rendered(TRIAGE, "html").contains("build.log is empty"));
}
