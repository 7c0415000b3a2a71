//! Text for a terminal or a CI log: a table, each finding in plain words, and the tests' account.

mod detail;
mod labelled;
mod page;
mod stacks;
mod table;

use std::collections::BTreeMap;

use self::detail::Detail;
use self::page::{BOLD, COMMAND, DIM, PLAIN, Page, verdict_style};
use super::group::Group;
use super::story::{self, Site, account, closing, standing};
use super::words::{count, head, list};
use super::{Depth, Screen, View};
use crate::model::{Finding, Verdict};

/// How many findings of one verdict are told in full. The table has every one.
const MOST_TOLD: usize = 50;
/// How many tests each line of the account names.
const MOST_TESTS: usize = 8;
const MORE: &str = "For stacks and facts:";

pub(super) fn render(view: &View<'_>) -> String {
    let mut page = Page::new(view.screen);
    if view.depth == Depth::Whole {
        whole(&mut page, view);
        return page.finish();
    }
    let findings = view.rows();
    if !findings.is_empty() || !view.report.gone.is_empty() {
        table::write(&mut page, &findings, &view.report.gone);
        page.line(&[]);
        details(&mut page, &findings, view);
    }
    old_findings(&mut page, &findings, view);
    close(&mut page, view);
    page.finish()
}

/// Each finding by itself, after what its group has in common.
fn whole(page: &mut Page, view: &View<'_>) {
    for Group { whole, members } in &view.groups {
        if members.len() > 1 {
            let lead = format!(
                "Group {}: one change would mend these {} findings.",
                whole.group(),
                members.len()
            );
            page.paragraph((PLAIN, ""), BOLD, &lead);
            page.paragraph((PLAIN, "  "), PLAIN, &story::reasoning(whole));
            Detail::new(page, whole, view, 2).write_brief();
            page.line(&[]);
        }
        members.iter().for_each(|finding| told_whole(page, finding, view));
    }
    view.report.gone.iter().for_each(|finding| told_whole(page, finding, view));
}

fn told_whole(page: &mut Page, finding: &Finding, view: &View<'_>) {
    heading(page, "", finding);
    Detail::new(page, finding, view, 2).write_whole();
    page.line(&[]);
}

/// One finding without its headline, for a format that holds plain text.
pub(super) fn body(finding: &Finding, view: &View<'_>) -> String {
    let mut page = Page::new(Screen::default());
    Detail::new(&mut page, finding, view, 0).write_all();
    page.finish()
}

/// The part of [`body`] between the reason and the fix.
pub(super) fn evidence(finding: &Finding, view: &View<'_>) -> String {
    let mut page = Page::new(Screen::default());
    Detail::new(&mut page, finding, view, 0).write_evidence();
    page.finish()
}

/// The tally and the tests' account.
pub(super) fn ending(view: &View<'_>) -> String {
    let mut page = Page::new(Screen::default());
    close(&mut page, view);
    page.finish()
}

fn details(page: &mut Page, findings: &[&Finding], view: &View<'_>) {
    let indent = findings.len().to_string().len() + 2;
    let mut met: BTreeMap<Verdict, usize> = BTreeMap::new();
    for (&finding, number) in findings.iter().zip(1..).filter(|(finding, _)| finding.is_new()) {
        let met = met.entry(finding.verdict).or_default();
        *met += 1;
        if *met <= MOST_TOLD {
            let number = format!("{number:<indent$}");
            if view.depth == Depth::Brief {
                page.paragraph((BOLD, &number), PLAIN, &story::reasoning(finding));
                Detail::new(page, finding, view, indent).write_brief();
            } else {
                heading(page, &number, finding);
                Detail::new(page, finding, view, indent).write_all();
            }
            page.line(&[]);
        }
    }
    let untold: usize = met.values().map(|met| met.saturating_sub(MOST_TOLD)).sum();
    if untold > 0 {
        let untold = count(untold, "more finding");
        let hint = format!("The table has {untold}. `--report html=FILE` tells each one in full.");
        page.paragraph((PLAIN, ""), PLAIN, &hint);
        page.line(&[]);
    }
    if let Some(first) = findings.first().filter(|it| it.is_new() && view.depth == Depth::Brief) {
        match &view.show {
            Some(arguments) => {
                let command = format!("sanlog show {} {arguments}", first.group());
                page.line(&[(DIM, MORE), (PLAIN, " "), (COMMAND, command.trim_end())]);
            }
            None => page.line(&[(DIM, MORE), (PLAIN, " add "), (COMMAND, "--full")]),
        }
        page.line(&[]);
    }
}

/// Why the baseline's findings count as known, or as not checked. Most share their reason.
fn old_findings(page: &mut Page, findings: &[&Finding], view: &View<'_>) {
    let known = findings.iter().zip(1..).filter(|(finding, _)| !finding.is_new());
    let known = known.map(|(&finding, number)| ("Known", format!("#{number}"), finding));
    let unchecked = view.report.unchecked.iter().map(|finding| {
        let place = Site::of(finding).name.map(|name| format!(" in {name}")).unwrap_or_default();
        ("Not checked", format!("{}{place}", finding.kind), finding)
    });
    let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (standing, name, finding) in known.chain(unchecked) {
        groups.entry((standing, finding.baseline_reason.as_deref())).or_default().push(name);
    }
    for ((standing, reason), names) in groups.iter().take(MOST_TOLD) {
        let text =
            format!("{standing}: {}. {}", list(names, MOST_TESTS), reason.unwrap_or_default());
        page.paragraph((PLAIN, ""), DIM, &head(&text, 1000));
    }
    if groups.len() > MOST_TOLD {
        page.paragraph((PLAIN, ""), DIM, "`--report json=FILE` has the reasons for the others.");
    }
    if !groups.is_empty() {
        page.line(&[]);
    }
}

fn heading(page: &mut Page, number: &str, finding: &Finding) {
    let verdict = (verdict_style(finding.verdict), format!("{}: ", standing(finding)));
    let title = page::flat(&finding.title);
    let names = format!("id {}, rule {}", finding.id, finding.rule);
    if number.len() + verdict.1.len() + title.len() + names.len() + 4 <= page.width {
        let names = format!("  ({names})");
        page.line(&[(BOLD, number), (verdict.0, &verdict.1), (BOLD, &title), (DIM, &names)]);
    } else {
        page.paragraph((BOLD, number), verdict.0, &format!("{}{}", verdict.1, head(&title, 200)));
        page.paragraph((PLAIN, &" ".repeat(number.len())), DIM, &names);
    }
}

fn close(page: &mut Page, view: &View<'_>) {
    closing::paragraphs(view).for_each(|text| page.paragraph((PLAIN, ""), BOLD, &text));
    for entry in account::entries(view.report, MOST_TESTS) {
        let lead = if entry.nested { "  - " } else { "" };
        page.paragraph((PLAIN, lead), PLAIN, &format!("{}: {}", entry.label, entry.names));
    }
}
