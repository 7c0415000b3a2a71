//! The sanitizers' options for a command: ours, then the user's, then those that must win.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::error::Reason;
use super::routing::Routing;
use super::settings::prefixes;
use crate::evidence::Environment;
use crate::evidence::options::{Variables, assignment, assignments};
use crate::knowledge::{RUNTIMES, Sanitizer};
use crate::model::Tool;

/// An option that a job asks for.
#[derive(Clone, Debug)]
pub(super) struct Override {
    /// The sanitizer in whose variable it goes.
    pub(super) tool: Tool,
    pub(super) name: &'static str,
    pub(super) value: OsString,
    /// Whether it wins over the user's own.
    pub(super) wins: bool,
}

/// The options that the user has set, in any variable or in the command itself.
pub(super) struct Options<'e> {
    environment: &'e Environment,
    set: Vec<(String, String)>,
}

impl<'e> Options<'e> {
    pub(super) fn of_user(environment: &'e Environment, command: &[String]) -> Self {
        let variables = RUNTIMES.sanitizers.iter().filter_map(|it| environment.text(&it.variable));
        let inline = command.iter().filter_map(|word| word.split_once("SAN_OPTIONS="));
        let inline = inline.map(|(_, options)| without_shell_quotes(options).to_owned());
        let texts: Vec<_> = variables.chain(inline).collect();
        let set = texts.iter().flat_map(|text| assignments(text)).flatten();
        let mut set: Vec<_> = set.map(|(name, value)| (name.into(), value.into())).collect();
        let included = Variables::of(environment).0.into_values().flat_map(|it| it.values);
        set.extend(included);
        Self { environment, set }
    }

    /// The prefixes of the files to which the user has reports written.
    pub(super) fn log_paths(&self) -> Vec<PathBuf> {
        let paths = self.set.iter().filter(|(name, _)| name == "log_path");
        let anywhere = self.environment.clone().in_folder(None);
        paths.flat_map(|(_, path)| prefixes(path, &anywhere, None)).collect()
    }

    pub(super) fn has(&self, option: &str) -> bool {
        self.set.iter().any(|(name, _)| name == option)
    }

    pub(super) fn is_unset(&self, variable: &str) -> bool {
        self.environment.variable(variable).is_none_or(OsStr::is_empty)
    }

    /// The variables for the command, which also read the files of any `routing` while those exist.
    pub(super) fn variables(
        &self,
        accurate: bool,
        overrides: &[Override],
        routing: Option<&Routing<'_>>,
    ) -> Result<Vec<(&'static str, OsString)>, Reason> {
        let shared = self.shared(accurate);
        let mut variables = Vec::new();
        for Sanitizer { tool, variable, run_options, .. } in &RUNTIMES.sanitizers {
            let [before, after] =
                routing.map(|it| it.includes(variable)).unwrap_or_default().map(|files| {
                    Vec::from_iter(
                        files.iter().filter_map(|it| assignment("include_if_exists", it.as_ref())),
                    )
                });
            let asked = |winning: bool| {
                let own = overrides.iter().filter(|it| it.tool == *tool && it.wins == winning);
                let unquotable =
                    |it: &OsStr| Reason::Unquotable { variable, value: it.display().to_string() };
                own.map(|it| assignment(it.name, &it.value).ok_or_else(|| unquotable(&it.value)))
                    .collect::<Result<Vec<_>, _>>()
            };
            let users = Vec::from_iter(self.environment.variable(variable).map(OsStr::to_owned));
            let ours = [vec![run_options.into()], shared.clone(), before, asked(false)?];
            let mut parts = [ours.concat(), users, asked(true)?, after].concat();
            parts.retain(|part| !part.is_empty());
            variables.push((&**variable, parts.join(OsStr::new(":"))));
        }
        Ok(variables)
    }

    /// The options that all tools know. A runtime reads them from several variables and the last
    /// wins, so one that the user has set anywhere is left out everywhere.
    fn shared(&self, accurate: bool) -> Vec<OsString> {
        let symbolizer = versioned_symbolizer(self.environment);
        let mut wanted =
            Vec::from_iter(symbolizer.map(|it| ("external_symbolizer_path", it.into())));
        if accurate {
            wanted.push(("fast_unwind_on_malloc", OsString::from("0")));
            wanted.push(("malloc_context_size", "64".into()));
        }
        wanted.retain(|(name, _)| !self.has(name));
        wanted.iter().filter_map(|(name, value)| assignment(name, value)).collect()
    }
}

/// `a=1` for the `'a=1'` in `sh -c "ASAN_OPTIONS='a=1' ./test"`.
fn without_shell_quotes(word: &str) -> &str {
    let inside = |mark| word.strip_prefix(mark).map(|rest: &str| rest.trim_end_matches(mark));
    inside('\'').or_else(|| inside('"')).unwrap_or(word)
}

/// The newest `llvm-symbolizer-N` on the path, unless the runtimes will find one by themselves.
fn versioned_symbolizer(environment: &Environment) -> Option<PathBuf> {
    const NAME: &str = "llvm-symbolizer";
    let is_chosen = |it: &Sanitizer| environment.variable(&it.symbolizer_variable()).is_some();
    if RUNTIMES.sanitizers.iter().any(is_chosen) || environment.has_program(NAME) {
        return None;
    }
    let programs =
        environment.search_path().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versions = programs.filter_map(|program| {
        let name = program.file_name();
        let version: u32 = name.to_str()?.strip_prefix(NAME)?.strip_prefix('-')?.parse().ok()?;
        Some((version, std::path::absolute(program.path()).ok().filter(|path| path.is_file())?))
    });
    versions.max().map(|(_, path)| path)
}
