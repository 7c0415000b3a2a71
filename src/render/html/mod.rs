//! One HTML page that needs no other file. It reads without its script, which filters and copies.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use askama::Template;

use super::group::{ALSO, Group};
use super::story::frames::{self, Root};
use super::story::{self, Site, Step, access, account, closing, shadow};
use super::{View, escape_controls, words};
use crate::knowledge::ShadowClass;
use crate::model::{Finding, Novelty, OwnedFrame, Report, Shadow, ShadowRow, Verdict};
use crate::names::file_name;

/// How many frames of a stack are listed. Only recursion goes deeper.
const MOST_FRAMES: usize = 64;

pub(super) fn write(view: &View<'_>, out: &mut dyn Write) -> io::Result<()> {
    let report = view.report;
    let tests: BTreeSet<&str> = (report.findings.iter().chain(&report.gone))
        .flat_map(|finding| finding.tests.iter().map(String::as_str))
        .collect();
    let tests: Vec<&str> = tests.into_iter().collect();
    let gone = Vec::from_iter(report.gone.iter().map(|finding| Group::new(vec![finding])));
    let groups = view.groups.iter().chain(&gone);
    let verdicts = groups.clone().map(|group| group.whole.verdict).collect();
    let novelties = groups.clone().filter_map(|group| group.whole.baseline).collect();

    // In pieces, so that the page is never in memory as a whole.
    let mut put = |piece: askama::Result<String>| {
        writeln!(out, "{}", escape_controls(&piece.map_err(io::Error::other)?))
    };
    put(Top { view, verdicts, novelties, tests: &tests, leaks: leaks_by_owner(report) }.render())?;
    for group in groups {
        put(Card::new(group, &tests, view).render())?;
    }
    writeln!(out, "</main>\n<script>\n{}</script>\n</body>\n</html>", include_str!("page.js"))
}

/// Everything above the findings.
#[derive(Template)]
#[template(path = "top.html", config = "src/render/html/askama.toml")]
struct Top<'a> {
    view: &'a View<'a>,
    verdicts: BTreeSet<Verdict>,
    novelties: BTreeSet<Novelty>,
    tests: &'a [&'a str],
    leaks: Vec<Bar>,
}

/// One owner's leaked bytes.
struct Bar {
    owner: String,
    verdict: Verdict,
    bytes: u64,
    /// Of the longest bar.
    percent: f64,
}

fn leaks_by_owner(report: &Report) -> Vec<Bar> {
    let mut totals: BTreeMap<(Verdict, &str), u64> = BTreeMap::new();
    for finding in &report.findings {
        let Some(leaked) = finding.leaked else { continue };
        let owner = match (finding.verdict, &finding.vendor) {
            (Verdict::UserBug, _) => "your project",
            (Verdict::VendorLeak | Verdict::VendorBug, Some(vendor)) => &vendor.name,
            _ => "undecided",
        };
        let total = totals.entry((finding.verdict, owner)).or_default();
        *total = total.saturating_add(leaked.bytes);
    }
    let most = totals.values().copied().fold(1, u64::max) as f64;
    let bar = |((verdict, owner), bytes): ((_, &str), u64)| Bar {
        owner: owner.to_owned(),
        verdict,
        bytes,
        percent: bytes as f64 / most * 100.0,
    };
    let mut bars: Vec<Bar> = totals.into_iter().map(bar).collect();
    bars.sort_by_key(|bar| Reverse(bar.bytes));
    bars
}

/// One finding, or one group.
#[derive(Template)]
#[template(path = "card.html", config = "src/render/html/askama.toml")]
struct Card<'a> {
    finding: &'a Finding,
    members: &'a [&'a Finding],
    view: &'a View<'a>,
    site: Site,
    root: Root,
    steps: Vec<Step<'a>>,
    /// The places of its tests in the page's list of tests.
    tests: Vec<usize>,
    shadow: Option<&'a Shadow>,
}

impl<'a> Card<'a> {
    fn new(
        Group { whole: finding, members }: &'a Group<'a>,
        tests: &[&str],
        view: &'a View<'_>,
    ) -> Self {
        let place = |test: &String| tests.binary_search(&test.as_str()).ok();
        Self {
            finding,
            members,
            view,
            site: Site::to_change(finding),
            root: Root::of(finding),
            steps: story::steps(finding, view),
            tests: finding.tests.iter().filter_map(place).collect(),
            shadow: finding.memory.as_ref().and_then(|memory| memory.shadow.as_ref()),
        }
    }

    /// Whether the verdict or the diagnosis rests on a frame.
    fn is_telling(&self, frame: &OwnedFrame) -> bool {
        self.is_evidence(&frame.symbol.to_string())
    }

    /// The same for a line of the report. The evidence has a frame without its address.
    fn is_evidence(&self, line: &str) -> bool {
        let has = |text: &str| {
            line.match_indices(text)
                .any(|(at, _)| !line[at + text.len()..].starts_with(|it: char| it.is_ascii_digit()))
        };
        let quoted = self.finding.evidence.iter().map(|it| {
            it.strip_prefix('#').and_then(|it| it.split_once(' ')).map_or(&**it, |(_, frame)| frame)
        });
        let mut marks = story::marks(self.finding)
            .iter()
            .filter(|mark| mark.role != ALSO && mark.line.is_some());
        quoted.filter(|it| !it.is_empty()).any(has)
            || marks.any(|mark| has(file_name(&story::mark_position(mark))))
    }
}

/// One shadow byte of the memory map.
struct Cell {
    value: u8,
    class: ShadowClass,
    marked: bool,
}

impl Cell {
    fn new(value: u8, marked: bool) -> Self {
        Self { value, class: shadow::class(value), marked }
    }
}

fn cells(row: &ShadowRow) -> impl Iterator<Item = Cell> {
    row.bytes.into_iter().zip(0..).map(|(value, at)| Cell::new(value, row.marked == Some(at)))
}

/// Each value that a dump holds, and what it means.
fn legend(dump: &Shadow) -> impl Iterator<Item = (Cell, &str)> {
    let values: BTreeSet<u8> = dump.rows.iter().flat_map(|row| row.bytes).collect();
    values.into_iter().map(|value| (Cell::new(value, false), shadow::meaning(dump, value)))
}
