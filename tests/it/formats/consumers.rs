//! JUnit, annotations, Code Quality and Markdown, each read as its consumer reads it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::assert_inert;
use super::logs::{self, HOSTILE, TRIAGE};
use crate::common::{Scratch, text};

/// What libxml2 finds in the JUnit report of `args` for each XPath expression.
fn xpaths<const N: usize>(scratch: &Scratch, args: &[&str], paths: [&str; N]) -> [String; N] {
    let xml = scratch.rendered(args, "junit");
    assert_inert(&xml);
    scratch.write("junit.xml", xml);
    paths.map(|path| {
        let output = scratch.command("xmllint").args(["--xpath", path, "junit.xml"]).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", text(&output));
        text(&output).trim().to_owned()
    })
}

const COUNTS: &str =
    "concat(count(//testcase), count(//failure), count(//error), count(//skipped))";
const TOTALS: &str =
    "concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors, //testsuite/@skipped)";

#[apply(test!)]
#[needs("xmllint")]
fn junit_fails_exactly_when_the_gate_does() {
    let scratch = logs::with(&logs::ctest());
    scratch.write("clean.log", "all good\n");
    for (args, counts) in [
        (TRIAGE, "5401"),
        (&["triage", "build.log", "--fail-on", "none"], "5005"),
        (&["triage", "clean.log"], "1000"),
        (&["triage", "clean.log", "missing.log"], "1010"),
    ] {
        assert_eq!(xpaths(&scratch, args, [COUNTS, TOTALS]), [counts; 2], "{args:?}");
    }
    let (scratch, args) = logs::against_baseline();
    let [counts, failure] = xpaths(&scratch, &args, [COUNTS, "string(//failure)"]);
    assert_eq!(counts, "2101");
    assert!(failure.contains("in added at src/queue.c:30"), "{failure}");
}

#[apply(test!)]
#[needs("xmllint")]
fn junit_keeps_hostile_text_as_text() {
    let paths = [COUNTS, "count(//* | //comment())", "string(//failure)"];
    let [counts, nodes, failure] = xpaths(&logs::hostile(), HOSTILE, paths);
    assert_eq!([counts, nodes], ["5401", "12"]);
    assert!(failure.contains("<script>pwned=1</script>"), "{failure}");
}

/// A workflow command's level, properties and message.
type Annotation = (String, BTreeMap<String, String>, String);

/// The commands in `output`, as the runner parses them. All else must be inert.
fn annotations(output: &str) -> Vec<Annotation> {
    let unescape = |text: &str| {
        let escapes = [("%0A", "\n"), ("%3A", ":"), ("%2C", ","), ("%25", "%")];
        escapes.iter().fold(text.to_owned(), |text, (escape, plain)| text.replace(escape, plain))
    };
    let parse = |line: &str| {
        let command = line.strip_prefix("::");
        assert_inert(command.unwrap_or(line));
        let (head, message) = command?.split_once("::").unwrap();
        let (level, properties) = head.split_once(' ').unwrap();
        let properties = properties.split(',').map(|property| property.split_once('=').unwrap());
        let properties = properties.map(|(name, value)| (name.to_owned(), unescape(value)));
        Some((level.to_owned(), properties.collect(), unescape(message)))
    };
    output.lines().filter_map(parse).collect()
}

#[apply(test!)]
fn annotations_sit_on_the_source_line_if_there_is_one() {
    let found = annotations(&logs::with(&logs::ctest()).rendered(TRIAGE, "github"));
    let levels: Vec<_> = found.iter().map(|(level, ..)| level).collect();
    assert_eq!(levels, ["error", "error", "error", "error", "notice"]);
    let (_, bug, message) = found.iter().find(|(_, at, _)| at["title"].contains("drain")).unwrap();
    assert_eq!([&bug["file"], &bug["line"]], ["src/queue.c", "14"]);
    assert!(message.contains("queue_close"), "{message}");
    assert_eq!(found[3].1.keys().collect::<Vec<_>>(), ["title"]);
}

#[apply(test!)]
fn annotations_past_the_limit_are_counted_and_listed() {
    let output = logs::with(&logs::many(25)).rendered(TRIAGE, "github");
    let found = annotations(&output);
    assert_eq!(found.len(), 10);
    assert!(found[9].2.starts_with("16 more findings"), "{output}");
    assert!((1..=25).all(|n| output.contains(&format!(" step_{n} "))), "{output}");
}

#[apply(test!)]
fn known_findings_get_no_annotation() {
    let (scratch, args) = logs::against_baseline();
    let found = annotations(&scratch.rendered(&args, "github"));
    assert!(matches!(&found[..], [(_, at, _)] if at["line"] == "30"), "{found:?}");
}

#[apply(test!)]
fn hostile_text_adds_no_annotation_or_property() {
    let found = annotations(&logs::hostile().rendered(HOSTILE, "github"));
    assert_eq!(found.len(), 5);
    for (_, properties, message) in found {
        assert!(properties.keys().all(|name| ["file", "line", "title"].contains(&&**name)));
        assert!(message.contains("%0A,col=9"), "{message}");
        assert!(message.encode_utf16().count() <= 4096);
    }
}

/// The issues of a Code Quality report that has every field that GitLab requires.
fn code_quality(scratch: &Scratch, args: &[&str]) -> Vec<Value> {
    let output = scratch.rendered(args, "gitlab");
    assert_inert(&output);
    let issues: Vec<Value> = serde_json::from_str(&output).unwrap();
    for issue in &issues {
        let path = issue["location"]["path"].as_str().unwrap();
        assert!(!path.is_empty() && !path.starts_with(['/', '.']), "{issue}");
        assert!(issue["location"]["lines"]["begin"].as_u64().unwrap() >= 1);
        assert!(!issue["check_name"].as_str().unwrap().is_empty());
        assert_inert(issue["description"].as_str().unwrap());
    }
    let fingerprints = issues.iter().map(|issue| issue["fingerprint"].as_str().unwrap());
    assert_eq!(fingerprints.collect::<BTreeSet<_>>().len(), issues.len());
    issues
}

#[apply(test!)]
fn code_quality_gives_every_finding_a_place_and_its_own_fingerprint() {
    let log = logs::use_after_free("drain", 14) + &logs::use_after_free("drain", 19);
    let issues = code_quality(&logs::with(&(logs::NO_PTRACE.to_owned() + &log)), TRIAGE);
    let summary = |issue: &Value| json!([issue["severity"], issue["location"]]);
    let expected = [
        ("critical", "src/queue.c", 14),
        ("critical", "src/queue.c", 19),
        ("major", "build.log", 1),
    ]
    .map(|(level, path, line)| json!([level, {"path": path, "lines": {"begin": line}}]));
    assert_eq!(issues.iter().map(summary).collect::<Vec<_>>(), expected);
    assert!(code_quality(&logs::with("all good\n"), TRIAGE).is_empty());
}

#[apply(test!)]
fn code_quality_keeps_hostile_text_as_text() {
    assert_eq!(code_quality(&logs::hostile(), HOSTILE).len(), 5);
}

/// The HTML that GitHub's own parser makes of the Markdown, with raw HTML let through.
fn markdown_as_html(scratch: &Scratch, args: &[&str]) -> String {
    let markdown = scratch.rendered(args, "markdown");
    assert_inert(&markdown);
    assert!(markdown.len() <= 65_536);
    scratch.write("summary.md", markdown);
    text(&scratch.shell("cmark-gfm --unsafe -e table -e autolink -e strikethrough summary.md"))
}

#[apply(test!)]
#[needs("cmark-gfm")]
fn markdown_has_a_table_a_section_each_and_the_account() {
    let html = markdown_as_html(&logs::with(&logs::ctest()), TRIAGE);
    assert_eq!([html.matches("<tr>").count(), html.matches("<h3>").count()], [6, 5], "{html}");
    for part in [
        "<td><code>queue_close</code> <code>src/close_drain.c:7</code></td>",
        "<li>1 with no sanitizer report: <code>io_timeout</code></li>",
        "sanlog suppress build.log --project-root /ci/app -o lsan.supp\n</code></pre>",
    ] {
        assert!(html.contains(part), "no {part} in {html}");
    }
}

#[apply(test!)]
#[needs("cmark-gfm")]
fn markdown_says_what_did_not_fit() {
    let html = markdown_as_html(&logs::with(&logs::many_short(999)), TRIAGE);
    let rows = html.matches("<tr>").count() - 1;
    assert!(html.contains(&format!("{} more rows did not fit", 999 - rows)), "{html}");
    assert!(html.contains("more sections did not fit") && html.contains("999 user bugs"));
}

#[apply(test!)]
#[needs("cmark-gfm")]
fn markdown_keeps_hostile_text_as_text() {
    let html = markdown_as_html(&logs::hostile(), HOSTILE);
    assert_eq!([html.matches("<td").count(), html.matches("<h3>").count()], [30, 5], "{html}");
    assert!(html.contains("&lt;script&gt;"), "{html}");
    let ours = "h2 h3 p ul li strong code pre table thead tbody tr th td";
    for part in html.split('<').skip(1) {
        let tag = part.split([' ', '>']).next().unwrap();
        assert!(ours.split(' ').any(|known| known == tag.trim_start_matches('/')), "<{part}");
        assert!(tag == "code" || !part.contains('@'), "a mention in <{part}");
    }
}
