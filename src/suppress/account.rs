//! Tells the user what becomes of each finding, and what a log could not show.

use std::fmt;

use strum::VariantArray;

use super::coverage::{Coverage, Fate, Forecast};
use super::dialect::Dialect;
use super::plan::{Objection, Plan};
use super::rule::{Reach, Rule};
use super::testbed::{Intent, Item, Testbed};
use crate::model::{Finding, Symbol, Verdict};

const VERIFY: &str = "`sanlog suppress -o FILE --verify -- COMMAND`";
pub(super) const KEEP_LOADED: &str = "Keep the library loaded, so that its variables still hold their \
    blocks: open it with RTLD_NODELETE, or add `int dlclose(void *h) { return 0; }` to the test program.";
pub(super) const USE_BASELINE: &str = "A vendor's leak passes the gate, and a baseline \
    (--report baseline=FILE) records it without hiding anything.";

/// The fate of each finding under some rules, with warnings.
#[derive(Default)]
pub(crate) struct Account {
    rows: Vec<(Forecast, String)>,
    /// Whole lines, each with its own label.
    notices: Vec<String>,
}

impl Account {
    /// What the logs say that `rules` will do.
    pub(crate) fn forecast(testbed: &Testbed<'_>, rules: &[&Rule]) -> Self {
        let coverage = Coverage::new(testbed, rules);
        let mut account = Self::of(testbed.items.iter().map(|i| (i.finding, coverage.forecast(i))));
        let at_risk = |item: &&Item<'_>| {
            let mut cases = testbed.cases[item.cases.clone()].iter();
            item.intent == Intent::Keep && coverage.any() && cases.any(|case| case.record.indirect)
        };
        account.warn_of(testbed.items.iter().filter(at_risk), |ids| {
            format!(
                "indirect leaks must stay in {ids}. The runtime also hides every block that is \
                 reachable from a suppressed one, and a log does not show what points where. To \
                 be sure, run {VERIFY}."
            )
        });
        let is_cut = |item: &&Item<'_>| item.finding.cut && !item.cases.is_empty();
        account.warn_of(testbed.items.iter().filter(is_cut), |ids| {
            format!("the report of {ids} is cut, so the rules were not tried on what followed.")
        });
        account.explain_leftovers(&coverage);
        account
    }

    pub(super) fn of<'a>(rows: impl Iterator<Item = (&'a Finding, Forecast)>) -> Self {
        let rows = rows.map(|(finding, forecast)| (forecast, describe(finding))).collect();
        Self { rows, notices: Vec::new() }
    }

    /// Adds the way out for findings that no rule could be made for.
    pub(super) fn explain_leftovers(&mut self, coverage: &Coverage<'_>) {
        let testbed = coverage.testbed;
        let dialect = testbed.dialect;
        let (mut unloaded, mut short, mut garbled, mut nameless) = (vec![], vec![], vec![], vec![]);
        for item in &testbed.items {
            let wanted = item.intent.wants_rule();
            let undecided =
                item.intent == Intent::Keep && item.finding.verdict == Verdict::NeedsReview;
            let mut left: Vec<_> = coverage.left(item).iter().map(|&c| testbed.cases[c]).collect();
            if left.len() < item.cases.len() {
                left.retain(|case| !case.record.indirect);
            }
            if left.is_empty() || !(wanted || undecided) {
                continue;
            }
            let mut frames = left.iter().flat_map(|case| case.frames(dialect));
            if left.iter().any(|case| case.record.garbled) {
                garbled.push(item);
            } else if dialect == Dialect::Lsan && frames.any(|f| *f.printed() == Symbol::default())
            {
                unloaded.push(item);
            } else if dialect == Dialect::Lsan && left.iter().any(|case| case.record.truncated) {
                short.push(item);
            } else if wanted {
                nameless.push(item);
            }
        }
        self.warn_of(unloaded, |ids| {
            format!(
                "a library was unloaded before the leak check, so no rule can name the \
                 <unknown module> frames of {ids}. {KEEP_LOADED} `sanlog run --prove -- COMMAND` \
                 shows whose leak it is."
            )
        });
        self.warn_of(short, |ids| {
            format!(
                "the stacks of {ids} stop too early to show whose leak it is, or a narrow rule. \
                 Run again with fast_unwind_on_malloc=0, as {VERIFY} does."
            )
        });
        self.warn_of(garbled, |ids| {
            format!(
                "no rule is built from {ids}: its report is mixed with another. Give each process \
                 its own log with `sanlog run -- COMMAND`."
            )
        });
        self.warn_of(nameless, |ids| {
            format!(
                "no safe rule hides all of {ids}. A rule never names an allocator, the C library, \
                 `main` or the executable, nor matches a finding that must stay. {USE_BASELINE}"
            )
        });
    }

    /// Adds what `plan` held back, and the broad rules that it had to take.
    pub(crate) fn explain(&mut self, plan: &Plan) {
        let withheld = plan.withheld.iter().map(|(rule, objection)| match objection {
            Objection::Hides(id) => {
                format!("withheld: {rule} would also hide finding {id}, which must stay.")
            }
            Objection::Called(giver) => {
                format!(
                    "withheld: {rule} would also hide what your code gets from {giver} and forgets."
                )
            }
        });
        let broad = plan.additions.iter().filter(|a| a.reach == Reach::Library).map(|addition| {
            format!(
                "warning: {} is broad: it covers the whole library, and will hide your own \
                 misuse of it too. Longer stacks or debug symbols may show a narrower rule.",
                addition.rule
            )
        });
        self.notices.splice(..0, withheld.chain(broad));
    }

    pub(crate) fn add(&mut self, notice: String) {
        self.notices.push(notice);
    }

    fn warn_of<'a, 'b: 'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a Item<'b>>,
        message: impl FnOnce(&str) -> String,
    ) {
        let ids: Vec<&str> = items.into_iter().map(|item| &*item.finding.id).collect();
        if !ids.is_empty() {
            self.notices.push(format!("warning: {}", message(&abridge(&ids))));
        }
    }

    /// `2 hidden, 1 kept, 0 cannot tell`.
    pub(crate) fn totals(&self) -> String {
        let count = |fate: &Fate| self.rows.iter().filter(|((own, _), _)| own == fate).count();
        let totals = Fate::VARIANTS.iter().map(|fate| format!("{} {fate}", count(fate)));
        totals.collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((fate, why), finding) in &self.rows {
            writeln!(f, "{:<11}  {finding}", fate.to_string())?;
            why.iter().try_for_each(|why| writeln!(f, "{:<11}  {why}", ""))?;
        }
        self.notices.iter().try_for_each(|notice| writeln!(f, "{notice}"))
    }
}

/// A finding on one line: its id, verdict, title and place.
pub(super) fn describe(finding: &Finding) -> String {
    let Finding { id, verdict, title, location, vendor, .. } = finding;
    let function = location.function.as_deref().map(crate::names::qualified_name);
    let file = location.path.as_ref().or(location.file.as_ref()).map(|file| match location.line {
        Some(line) => format!("{file}:{line}"),
        None => file.clone(),
    });
    let own: Vec<String> = function.into_iter().chain(file).collect();
    let place = match vendor {
        Some(vendor) if *verdict >= Verdict::VendorBug || own.is_empty() => vendor.name.clone(),
        _ if own.is_empty() => location.module.clone().unwrap_or_default(),
        _ => own.join(" "),
    };
    let place = if title.contains(&place) { String::new() } else { format!(", {place}") };
    format!("{id} {verdict}: {title}{place}")
}

/// The first few of `names`, and how many more there are.
pub(super) fn abridge(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<&str> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
