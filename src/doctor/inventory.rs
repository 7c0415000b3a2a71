//! The table of which files are instrumented, by which compiler and for which sanitizer.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::rc::Rc;

use crate::escape::escape_controls;
use crate::evidence::binary::{Build, FileKind, Process};
use crate::knowledge::RUNTIMES;

const HEADINGS: [&str; 6] =
    ["file", "kind", "compiler", "instrumented for", "runtime", "debug info"];

/// More objects than this, all built alike, share one row.
const MOST_OBJECTS: usize = 8;

const UNSEEN: &str = "\
Not visible here: libraries opened at run time with dlopen, programs that these start, options
compiled into a program, and variables that a test runner sets.";

type Row = [String; HEADINGS.len()];

/// How some files were built. It displays as a table.
#[derive(Debug)]
pub struct Inventory {
    rows: Vec<Row>,
    /// Libraries that get loaded, but were not asked about and have no sanitizer.
    plain_libraries: usize,
    any_instrumented: bool,
}

impl Inventory {
    pub(super) fn of(given: &[Rc<Build>], processes: &[Process]) -> Self {
        let mut files: Vec<&Build> = given.iter().map(|build| &**build).collect();
        let mut seen: HashSet<_> = given.iter().map(|file| &file.real_path).collect();
        let loaded =
            processes.iter().flat_map(Process::files).filter(|file| seen.insert(&file.real_path));
        let (plain, sanitized): (Vec<_>, Vec<_>) =
            loaded.partition(|file| file.sanitizers().is_empty() && file.runtime().is_none());
        files.extend(sanitized);
        files.sort_by_key(|file| (file.kind, file.is_shared_runtime()));

        let (mut rows, mut objects) = (Vec::new(), BTreeMap::<_, Vec<Row>>::new());
        for file in &files {
            let row = row(file);
            match file.kind {
                FileKind::Object => objects.entry(row[1..].to_vec()).or_default().push(row),
                _ => rows.push(row),
            }
        }
        for mut alike in objects.into_values() {
            if alike.len() > MOST_OBJECTS {
                alike[0][0] = format!("{} and {} more", alike[0][0], alike.len() - 1);
                alike.truncate(1);
            }
            rows.append(&mut alike);
        }
        let any_instrumented = files.iter().any(|file| !file.sanitizers().is_empty());
        Self { rows, plain_libraries: plain.len(), any_instrumented }
    }
}

fn row(file: &Build) -> Row {
    let list = |items: Vec<&str>, none: &str| {
        if items.is_empty() { none.to_owned() } else { items.join(", ") }
    };
    let sanitizers = file.sanitizers().into_iter().map(|s| format!("{} ({})", s.flag, s.name));
    let sanitizers: Vec<_> = sanitizers.collect();
    let needed = file.links.needed.iter().filter(|name| RUNTIMES.owner_of_library(name).is_some());
    let linked_in = file.runtime().filter(|_| !file.is_shared_runtime()).map(|_| "linked in");
    [
        file.to_string(),
        if file.is_shared_runtime() { "runtime".to_owned() } else { file.kind.to_string() },
        list(file.compilers(), "unknown"),
        list(sanitizers.iter().map(String::as_str).collect(), "nothing"),
        list(linked_in.into_iter().chain(needed.map(String::as_str)).collect(), "-"),
        if file.has_debug_info { "yes" } else { "no" }.to_owned(),
    ]
}

impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::NOTHING).set_header(HEADINGS);
        for row in &self.rows {
            table.add_row(row.iter().map(|cell| cell.replace(char::is_control, "?")));
        }
        table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
        writeln!(f, "{}\n", escape_controls(&table.trim_fmt()))?;
        if !self.any_instrumented {
            writeln!(f, "None of these files is instrumented.")?;
        }
        if self.plain_libraries > 0 {
            writeln!(f, "Other libraries loaded, none instrumented: {}.", self.plain_libraries)?;
        }
        writeln!(f, "{UNSEEN}\n")
    }
}
