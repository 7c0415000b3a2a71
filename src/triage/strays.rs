//! Takes from a test the reports that only stand after it. Where a runner's output is cut off, as in
//! a terminal's history, the next report may be that of any program.

use foldhash::HashSet;

use super::collect::Reports;
use crate::knowledge::PROGRAMS;
use crate::names::{file_name, words};
use crate::scan::Unclosed;

/// A test that prints a report seldom prints more lines than this before it.
const NEAR_LINES: u64 = 20;

pub(super) fn disown(reports: &mut Reports, unclosed: &[Unclosed]) {
    if unclosed.is_empty() {
        return;
    }
    let mut unclosed = Vec::from_iter(unclosed);
    unclosed.sort_by_key(|output| output.lines.start);
    // The reports in each of those outputs, and the programs that other tests are seen to run.
    let (mut doubtful, mut tested) = (vec![Vec::new(); unclosed.len()], HashSet::default());
    for (index, (signature, report)) in reports.iter().enumerate() {
        let program = signature.program().map(|path| file_name(path).to_owned());
        for (test, &line) in &report.tests {
            let before =
                unclosed.partition_point(|output| output.lines.start <= line).checked_sub(1);
            let within = |&at: &usize| {
                unclosed[at].lines.contains(&line) && test.0.as_ref() == Some(&unclosed[at].test)
            };
            match before.filter(within) {
                Some(at) => doubtful[at].push((line, index, test.clone(), program.clone())),
                None => tested.extend(program.clone()),
            }
        }
    }
    for (output, mut inside) in unclosed.into_iter().zip(doubtful) {
        inside.sort();
        let mut own = None;
        let first_stray = inside.iter().position(|(line, _, _, program)| {
            // An interpreter runs any test, so its name tells nothing.
            let Some(program) = program.as_ref().filter(|it| !PROGRAMS.runs_scripts(it)) else {
                return false;
            };
            let may_be_first = || {
                line - output.lines.start <= NEAR_LINES
                    || tested.contains(program)
                    || are_alike(program, &output.test)
            };
            let is_own = own.map_or_else(may_be_first, |own| {
                own == program || are_alike(program, &output.test)
            });
            own.get_or_insert(program);
            !is_own || was_typed(program, *line, output)
        });
        // Once something else has printed, the test has ended.
        for (_, index, test, _) in inside.drain(first_stray.unwrap_or(inside.len())..) {
            reports[index].tests.remove(&test);
        }
    }
}

/// Whether one name has all the words of the other, as `pool_test` has those of `pool`.
fn are_alike(program: &str, test: &str) -> bool {
    let telling = |name| {
        words(name)
            .into_iter()
            .filter(|word| !["test", "tests", "exe"].contains(&&**word))
            .collect()
    };
    let (program, test): (HashSet<_>, HashSet<_>) = (telling(program), telling(test));
    !program.is_empty()
        && !test.is_empty()
        && (program.is_subset(&test) || test.is_subset(&program))
}

/// Whether a shell's prompt and a command with `program` stand shortly before the report on `line`.
fn was_typed(program: &str, line: u64, output: &Unclosed) -> bool {
    let Some((_, text)) = output.preludes.iter().find(|(at, _)| *at == line) else { return false };
    let text = String::from_utf8_lossy(text);
    let lines = text.lines().rev().take((line - output.lines.start) as usize);
    let mut commands = lines.filter_map(|line| {
        ["$ ", "# ", "% ", "\u{276f} "].iter().find_map(|prompt| Some(line.split_once(prompt)?.1))
    });
    commands.any(|command| {
        command
            .split(' ')
            .find(|word| !word.contains('='))
            .is_some_and(|word| file_name(word) == program)
    })
}
