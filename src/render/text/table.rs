//! The summary: one line for each finding.

use comfy_table::{CellAlignment, Table, presets};
use textwrap::core::display_width;

use super::page::{DIM, PLAIN, Page, flat, verdict_style};
use crate::model::Finding;
use crate::names::file_name;
use crate::render::story::{self, Site, spread, standing};
use crate::render::words::{head, tail};

const HEADER: [&str; 6] = ["#", "verdict", "what", "where", "seen", "id"];
const WHAT: usize = 2;
const WHERE: usize = 3;
const GAP: usize = 2;
/// The columns after `where` are dropped before `what` and `where` get less than this together.
const LEAST_SHARED: usize = 44;

/// Adds the table. `findings` are numbered from 1; those that are `gone` have no number.
pub(super) fn write(page: &mut Page, findings: &[&Finding], gone: &[Finding]) {
    let numbered = findings.iter().zip(1..).map(|(&finding, n)| Row::new(n.to_string(), finding));
    let gone = gone.iter().map(|finding| Row::new("-".to_owned(), finding));
    let rows: Vec<Row<'_>> = numbered.chain(gone).collect();
    let widths = fit(&rows, page.width);

    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(HEADER[..widths.len()].iter().map(|title| page.paint(DIM, title)));
    for row in &rows {
        table.add_row(row.paint(page, &widths));
    }
    for column in table.column_iter_mut() {
        column.set_padding((if column.index == 0 { 0 } else { GAP as u16 }, 0));
        if column.index == 0 {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().for_each(|line| page.painted(&line));
}

/// The width of each column that there is room for.
fn fit(rows: &[Row<'_>], screen: usize) -> Vec<usize> {
    let widest = |column: usize| {
        let cells = rows.iter().map(|row| display_width(&row.cells[column]));
        cells.fold(HEADER[column].len(), usize::max)
    };
    let mut widths: Vec<usize> = (0..HEADER.len()).map(widest).collect();
    let (what, place) = (widths[WHAT], widths[WHERE]);
    let shared = loop {
        let others = widths.iter().sum::<usize>() - what - place + GAP * (widths.len() - 1);
        let shared = screen.saturating_sub(others);
        if shared >= LEAST_SHARED.min(what + place) || widths.len() == WHERE + 1 {
            break shared;
        }
        widths.pop();
    };
    // Each may have its share, and whatever the other leaves. `where` has more ways to shrink.
    widths[WHAT] = what.min(shared - place.min(shared / 3));
    widths[WHERE] = shared - widths[WHAT];
    if widths[WHERE] < HEADER[WHERE].len() * 2 && widths[WHERE] < place {
        widths[WHAT] = shared + GAP;
        widths.truncate(WHERE);
    }
    widths
}

struct Row<'a> {
    finding: &'a Finding,
    cells: [String; 6],
    name: String,
    position: String,
}

impl<'a> Row<'a> {
    fn new(number: String, finding: &'a Finding) -> Self {
        let Site { name, position } = Site::to_change(finding);
        let [name, position] = [name, position].map(|part| flat(&part.unwrap_or_default()));
        let (what, place) = (flat(&story::what(finding)), join(&name, &position));
        let cells =
            [number, standing(finding), what, place, spread(finding), flat(finding.group())];
        Self { finding, cells, name, position }
    }

    fn paint(&self, page: &Page, widths: &[usize]) -> Vec<String> {
        let verdict = verdict_style(self.finding.verdict);
        let fresh = [PLAIN, verdict, PLAIN, PLAIN, PLAIN, DIM];
        let styles = if self.finding.is_new() { fresh } else { [DIM; 6] };
        let cell = |(column, &width): (usize, &usize)| match column {
            WHERE => page.paint(styles[column], &self.place(width)),
            _ => page.paint(styles[column], &head(&self.cells[column], width)),
        };
        widths.iter().enumerate().map(cell).collect()
    }

    /// The fullest way to say where that fits: folders go first, then scopes, then the name.
    fn place(&self, width: usize) -> String {
        let file = file_name(&self.position);
        let unscoped = self.name.rsplit("::").next().unwrap_or_default();
        let unscoped = unscoped.split(" (").next().unwrap_or_default();
        let choices = [(&*self.name, &*self.position), (&self.name, file), (unscoped, file)];
        let mut choices = choices.into_iter().map(|(name, position)| join(name, position));
        choices.find(|choice| display_width(choice) <= width).unwrap_or_else(|| {
            if file.is_empty() { head(file_name(unscoped), width) } else { tail(file, width) }
                .into()
        })
    }
}

fn join(name: &str, position: &str) -> String {
    format!("{name}  {position}").trim().to_owned()
}
