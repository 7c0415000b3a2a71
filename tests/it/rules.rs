//! Users' rules, `sanlog.toml`, `sanlog rules` and `sanlog explain`.

use crate::common::{Scratch, repository, text};

const LEAK: &str = "\
Direct leak of 8 byte(s) in 1 object(s) allocated from:
    #0 0x1 in malloc (/src/app/app+0x1)
    #1 0x2 in acme_boot (/opt/acme/lib/libacme.so.1+0x2)
    #2 0x3 in main /src/app/main.c:9
SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).
";
const VENDOR: &str = "[[vendor]]\nid = 'acme'\nmodules = ['libacme.so*']\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("leak.log", LEAK);
    scratch
}

/// The verdict and the rule of the one finding.
fn judged(scratch: &Scratch, flags: &[&str]) -> String {
    let findings = scratch.findings(&[&["triage", "leak.log"], flags].concat());
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    format!("{} {}", finding["verdict"].as_str().unwrap(), finding["rule"].as_str().unwrap())
}

#[apply(test!)]
fn a_users_vendor_changes_the_verdict() {
    let scratch = scratch();
    assert_eq!(judged(&scratch, &[]), "user-bug result-not-released");
    scratch.write("once.toml", format!("{VENDOR}one-time = ['acme_boot']"));
    assert_eq!(judged(&scratch, &["--rules", "once.toml"]), "vendor-leak vendor-one-time");
    scratch.write("own.toml", format!("{VENDOR}role = 'project'"));
    assert_eq!(judged(&scratch, &["--rules", "own.toml"]), "user-bug leak-in-project");
}

#[apply(test!)]
fn a_users_rule_comes_first_and_may_replace_a_built_in_one() {
    let scratch = scratch();
    let rule = |id| {
        format!(
            "[[rule]]\nid = '{id}'\nwhen.function = ['acme_*']\nverdict = 'needs-review'\nreason = 'r'\nfix = 'f'"
        )
    };
    for id in ["mine", "result-not-released"] {
        scratch.write("rules.toml", rule(id));
        assert_eq!(judged(&scratch, &["--rules", "rules.toml"]), format!("needs-review {id}"));
    }
}

#[apply(test!)]
fn the_project_root_overrides_what_the_log_suggests() {
    assert_eq!(judged(&scratch(), &["--project-root", "/opt/acme"]), "user-bug leak-in-project");
}

#[apply(test!)]
fn sanlog_toml_holds_flags_and_entries_and_is_found_from_below() {
    let scratch = scratch();
    scratch.write("sanlog.toml", format!("\u{feff}fail-on = ['vendor-leak']\r\nreport = 'json=out.json'\r\n{VENDOR}one-time = ['acme_boot']"));
    scratch.write("build/leak.log", LEAK);
    scratch.sanlog(&["triage", "leak.log"]).current_dir(scratch.path("build")).assert().code(1);
    assert!(scratch.read("out.json").contains("vendor-one-time"));
    scratch.sanlog(&["triage", "leak.log", "--fail-on", "user-bug"]).assert().code(0);
    assert_eq!(judged(&scratch, &["--no-config"]), "user-bug result-not-released");
}

#[apply(test!)]
fn a_mistake_gets_its_file_line_and_a_hint() {
    let scratch = scratch();
    let rule = "[[rule]]\nid = 'a'\nreason = 'r'\nfix = 'f'\n";
    for (file, content, expected) in [
        ("r.toml", format!("{VENDOR}one-tme = []"), "r.toml:4: unknown field `one-tme`"),
        ("r.toml", format!("{VENDOR}one-tme = []"), "did you mean `one-time`?"),
        ("r.toml", format!("{rule}verdict = 'vendor-lek'"), "did you mean `vendor-leak`?"),
        (
            "r.toml",
            format!("{rule}verdict = 'vendor-leak'"),
            "r.toml:2: this rule would decide every",
        ),
        (
            "r.toml",
            format!("{rule}verdict = 'user-bug'\nwhen.vendor = ['mesaa']"),
            "r.toml:6: unknown vendor",
        ),
        (
            "r.toml",
            format!("{rule}verdict = 'user-bug'\nline = {{ literals = ['x'], pattern = '(' }}"),
            "r.toml:6: bad pattern",
        ),
        ("r.toml", format!("{VENDOR}{VENDOR}"), "r.toml:5: `acme` is defined twice"),
        ("r.toml", "\n[[vendor]\n".to_owned(), "r.toml:2: "),
        ("sanlog.toml", "\nformat = 'xml'".to_owned(), "sanlog.toml:2: `xml` is not a format"),
        ("sanlog.toml", "project_root = '.'".to_owned(), "did you mean `project-root`?"),
    ] {
        scratch.write(file, content);
        let output = scratch.sanlog(&["triage", "leak.log", "--rules", "r.toml"]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output).contains(expected), "{expected}: {}", text(&output));
    }
}

#[apply(test!)]
fn checking_a_file_runs_its_examples() {
    let scratch = scratch();
    let rule = "[[rule]]\nid = 'pool'\nline.literals = ['pool is corrupt']\nverdict = 'user-bug'\nreason = 'r'\nfix = 'f'\n";
    scratch.write("r.toml", format!("{rule}examples = ['the pool is corrupt']"));
    scratch.sanlog(&["rules", "--check", "r.toml"]).assert().code(0);
    scratch.write("r.toml", format!("{rule}examples = ['the pool is fine']"));
    let output = scratch.sanlog(&["rules", "--check", "r.toml"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output).contains("example 1 of rule pool"), "{}", text(&output));
}

#[apply(test!)]
fn explain_knows_every_rule_kind_and_cause_in_the_corpus() {
    let scratch = Scratch::new();
    let findings = scratch.findings(&["triage", repository("corpus/logs").to_str().unwrap()]);
    let names = findings
        .iter()
        .flat_map(|finding| ["rule", "kind", "cause"].map(|key| finding[key].as_str()));
    let names: std::collections::BTreeSet<_> = names.flatten().collect();
    assert!(names.len() > 80, "{}", names.len());
    for name in names {
        scratch.sanlog(&["explain", name]).assert().success();
    }
    let output = scratch.sanlog(&["explain", "heap-use-after-fre"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output).contains("did you mean `heap-use-after-free`?"));
}

#[apply(test!)]
fn the_format_that_explain_shows_loads() {
    let scratch = Scratch::new();
    let shown = text(&scratch.sanlog(&["explain", "rules"]).output().unwrap());
    let example = shown.lines().skip(1).take_while(|line| line.is_empty() || line.starts_with(' '));
    scratch.write("r.toml", example.collect::<Vec<_>>().join("\n"));
    let listed = scratch.sanlog(&["rules", "r.toml"]).output().unwrap();
    assert!(listed.status.success() && text(&listed).contains("acme-cache"), "{}", text(&listed));
}

#[apply(test!)]
fn the_rule_reference_is_current() {
    let output = Scratch::new().sanlog(&["rules", "--markdown"]).output().unwrap();
    let page = std::fs::read(repository("docs/rule-reference.md")).unwrap();
    assert!(output.stdout == page, "run: cargo run -- rules --markdown > docs/rule-reference.md");
}

#[apply(test!)]
fn settings_of_format_1_still_load() {
    let stored = repository("tests/data/format-1/sanlog.toml");
    let flags = ["--config", stored.to_str().unwrap()];
    let scratch = scratch();
    scratch.sanlog(&["rules", "--check"]).args(flags).assert().success();
    assert_eq!(judged(&scratch, &flags), "vendor-leak vendor-one-time");
}

#[apply(test!)]
fn the_examples_in_the_manual_load_and_hold() {
    let page = std::fs::read_to_string(repository("docs/rules.md")).unwrap();
    let blocks = page.split("```toml\n").skip(1).map(|block| block.split("```").next().unwrap());
    let scratch = Scratch::new();
    scratch.write("sanlog.toml", blocks.collect::<String>());
    scratch.write("ci/acme.toml", "");
    scratch.sanlog(&["rules", "--check"]).assert().success();
}
