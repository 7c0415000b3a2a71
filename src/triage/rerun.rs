//! The command that runs one test again. It is only ever shown.

use std::sync::Arc;

use super::collect::Test;
use crate::knowledge::{RERUNS, template};
use crate::scan::TestNotes;
use crate::shell::quoted;

/// For a test of the log called `input`, whose report came from `program`.
pub(super) fn command(
    (test, case): &Test,
    program: Option<&str>,
    notes: &TestNotes,
    input: &str,
) -> Option<String> {
    [test, case].into_iter().flatten().find_map(|name| by_its_runner(name, program, notes, input))
}

fn by_its_runner(
    test: &Arc<str>,
    program: Option<&str>,
    notes: &TestNotes,
    input: &str,
) -> Option<String> {
    let runner = notes.runners.get(test)?;
    let rerun = RERUNS.get(runner)?;
    // Meson prints a test's suites before its name.
    let name = test.rsplit(" / ").next().filter(|_| runner == "meson").unwrap_or(test);
    // The name is the log's text. It must not become a flag, or something that make expands.
    (!name.starts_with('-') && !name.contains(['$', '`']) && !name.contains(char::is_control))
        .then_some(())?;
    let program = program.filter(|path| path.contains('/') && !path.starts_with('-'));
    (program.is_some() || rerun.command[0] != "{program}").then_some(())?;

    let escaped = name
        .chars()
        .flat_map(|it| "\\^.[]()|*+?".contains(it).then_some('\\').into_iter().chain([it]));
    let regex = format!("^{}$", String::from_iter(escaped));
    let function = name.split('[').next().and_then(|it| it.rsplit('.').next());
    let value = |hole: &str| match hole {
        "name" => Some(name),
        "regex" => Some(&*regex),
        "function" => function,
        _ => program,
    };
    let mut words: Vec<_> = rerun.command.iter().map(|word| template::fill(word, value)).collect();
    let beside_log = || input.split_once(rerun.logs.as_deref()?)?.0.strip_suffix('/');
    let folder = notes.folders.get(runner).and_then(Option::as_deref).or_else(beside_log);
    words.extend(
        rerun
            .folder
            .as_deref()
            .zip(folder)
            .into_iter()
            .flat_map(|(flag, folder)| [flag.into(), folder.into()]),
    );
    quoted(words)
}
