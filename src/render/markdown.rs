//! GitHub-flavoured Markdown, for a job summary or an issue.
//!
//! Backslashes do not stop GitHub from linking `@name`, `#12` or an address. Code does, so
//! whatever is not a plain word is set as code.

use super::story::{self, Site, Step, account, closing, spread, standing};
use super::words::{count, head, tail};
use super::{View, escape_controls, text};
use crate::model::Finding;

/// An issue or a comment holds 65,536 characters, and a job summary 1 MiB.
const MOST_BYTES: usize = 64_000;
const MOST_TESTS: usize = 8;
const MOST_PROBLEMS: usize = 10;
const TABLE_HEADER: &str =
    "| # | verdict | what | where | seen | id |\n| --: | --- | --- | --- | --- | --- |\n";

pub(super) fn render(view: &View<'_>) -> String {
    let mut page = escape_controls(&opening(view)).into_owned();
    let findings = view.rows();
    let numbered = || findings.iter().copied().zip(1..);
    if !findings.is_empty() || !view.report.gone.is_empty() {
        page += TABLE_HEADER;
        let present = numbered().map(|(finding, number)| row(&format!("{number}"), finding));
        let rows = present.chain(view.report.gone.iter().map(|finding| row("", finding)));
        let left = findings.len() + view.report.gone.len() - fill(&mut page, rows, MOST_BYTES / 2);
        page += &left_out(left, "more row");
    }
    let fresh = numbered().filter(|(finding, _)| finding.is_new());
    let sections = fresh.clone().map(|(finding, n)| section(n, finding, view));
    let left = fresh.count() - fill(&mut page, sections, MOST_BYTES);
    page + &left_out(left, "more section")
}

/// Adds `parts` until the page would pass `most` bytes, and says how many it took.
fn fill(page: &mut String, parts: impl Iterator<Item = String>, most: usize) -> usize {
    let mut add = |part: &String| {
        let part = escape_controls(part);
        (page.len() + part.len() <= most).then(|| page.push_str(&part)).is_some()
    };
    parts.take_while(|part| add(part)).count()
}

fn left_out(how_many: usize, noun: &str) -> String {
    match how_many {
        0 => String::new(),
        _ => format!("\n*{} did not fit. The HTML report has them all.*\n", count(how_many, noun)),
    }
}

/// The tally, the tests' account and the problems come first, where no limit can cut them.
fn opening(view: &View<'_>) -> String {
    let mut items = String::new();
    for entry in account::entries(view.report, MOST_TESTS) {
        let indent = if entry.nested { "  " } else { "" };
        let item = format!("{}: {}", entry.label, prose(&head(&entry.names, 400)));
        items += &format!("{indent}- {}\n", item.trim_end());
    }
    let problems = &view.report.problems;
    for problem in problems.iter().take(MOST_PROBLEMS) {
        let (input, message) = (tail(&problem.input, 100), head(&problem.message, 200));
        items += &format!("- **Problem** with {}: {}\n", code(&input), prose(&message));
    }
    items += &left_out(problems.len().saturating_sub(MOST_PROBLEMS), "more problem");
    let gap = if items.is_empty() { "" } else { "\n" };
    format!("## sanlog\n\n{}\n\n{items}{gap}", prose(&closing::tally(view)))
}

fn row(number: &str, finding: &Finding) -> String {
    let Site { name, position } = Site::to_change(finding);
    let place = [name, position].into_iter().flatten().map(|part| code(&tail(&part, 100)));
    let place = place.collect::<Vec<_>>().join(" ");
    let emphasis = if finding.is_new() { "**" } else { "" };
    let verdict = format!("{emphasis}{}{emphasis}", standing(finding));
    let what = prose(&head(&story::what(finding), 100));
    let cells = [number, &verdict, &what, &place, &spread(finding), &code(finding.group())];
    // A bar ends a cell even inside code, and parsers differ on one that follows a backslash.
    let cells = cells.map(|cell| cell.replace("\\|", "\\ |").replace('|', "\\|"));
    format!("| {} |\n", cells.join(" | "))
}

fn section(number: usize, finding: &Finding, view: &View<'_>) -> String {
    let mut section = format!(
        "\n### {number}. {}\n\n{}\n\n{}",
        prose(&story::headline(finding)),
        prose(&story::reasoning(finding)),
        block(&text::evidence(finding, view)),
    );
    let steps = story::steps(finding, view);
    let runs = steps.chunk_by(|a, b| matches!((a, b), (Step::Command(_), Step::Command(_))));
    for (index, run) in runs.enumerate() {
        let label = if index == 0 { "**Fix:** " } else { "" };
        section += &match run {
            [Step::Advice(advice)] => format!("\n{label}{}\n", prose(&head(advice, 2000))),
            commands => {
                let lines = commands.iter().map(Step::text);
                format!("\n{}", block(&lines.map(|line| format!("{line}\n")).collect::<String>()))
            }
        };
    }
    section
}

/// Running text on one line. What stands between backticks stays code.
fn prose(text: &str) -> String {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let quoted =
            rest.strip_prefix('`').and_then(|after| after.find('`')).map_or(0, |at| at + 2);
        let end = rest[quoted..].find(char::is_whitespace).map_or(rest.len(), |at| quoted + at);
        words.push(word(&rest[..end]));
        rest = rest[end..].trim_start();
    }
    words.join(" ")
}

fn word(word: &str) -> String {
    let bare = word.trim_end_matches(['.', ',', ':', ';']);
    let punctuation = &word[bare.len()..];
    let plain = |next: char| next.is_alphanumeric() || ".,'\"()-".contains(next);
    let linked = bare.to_lowercase().contains("www.");
    if bare.chars().all(plain) && !bare.starts_with('-') && !linked {
        return word.to_owned();
    }
    let quoted = bare.strip_prefix('`').and_then(|bare| bare.strip_suffix('`'));
    code(quoted.unwrap_or(bare)) + punctuation
}

fn code(text: &str) -> String {
    let text = text.replace('\n', " ");
    let ticks = "`".repeat(longest_run_of_ticks(&text) + 1);
    let padding = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// Whole `lines` in a fence that none of them can close.
fn block(lines: &str) -> String {
    let fence = "`".repeat(longest_run_of_ticks(lines).max(2) + 1);
    format!("{fence}text\n{lines}{fence}\n")
}

fn longest_run_of_ticks(text: &str) -> usize {
    text.split(|next| next != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_but_plain_words_become_code() {
        for (text, markdown) in [
            (
                "Link with -fsanitize=address, as `cc -g` does.",
                "Link with `-fsanitize=address`, as `cc -g` does.",
            ),
            ("ask @root about #1\nat www.x.org", "ask `@root` about `#1` at `www.x.org`"),
            ("reference to `f' in <b>", "reference to `` `f' `` in `<b>`"),
        ] {
            assert_eq!(prose(text), markdown);
        }
    }
}
