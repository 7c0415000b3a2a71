//! The sanitizers' options for a command: ours, then the user's, then those that must win.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::Job;

/// Each variable, and the options of its own tool that make a report more useful without
/// changing what the program does.
const VARIABLES: [(&str, &str); 6] = [
    ("ASAN_OPTIONS", ""),
    ("LSAN_OPTIONS", ""),
    ("UBSAN_OPTIONS", "print_stacktrace=1:report_error_type=1"),
    ("TSAN_OPTIONS", "second_deadlock_stack=1"),
    ("MSAN_OPTIONS", ""),
    ("HWASAN_OPTIONS", ""),
];

/// The options that the user has set, in any variable or in the command itself.
pub(super) struct Options(Vec<(String, String)>);

impl Options {
    pub(super) fn of_user(command: &[String]) -> Self {
        let set = VARIABLES.iter().filter_map(|(variable, _)| env::var_os(variable));
        let inline = command.iter().filter_map(|word| word.split_once("SAN_OPTIONS="));
        let inline = inline.map(|(_, options)| options.trim_matches(['\'', '"']).into());
        Self(set.chain(inline).flat_map(|text| parse(&text.to_string_lossy())).collect())
    }

    /// The prefixes of the files to which the user has reports written.
    pub(super) fn log_paths(&self) -> Vec<PathBuf> {
        self.0.iter().filter(|(name, _)| name == "log_path").map(|(_, path)| path.into()).collect()
    }

    /// The variables for `job`, which also read the file `more` for as long as it exists.
    pub(super) fn environment(
        &self,
        job: &Job<'_>,
        more: &Path,
    ) -> anyhow::Result<Vec<(&'static str, OsString)>> {
        let mut shared = self.shared(job.accurate);
        shared.extend(option("include_if_exists", more.as_os_str()));
        let mut environment = Vec::new();
        for (variable, own) in VARIABLES {
            let mut parts = [&[own.into()], &shared[..]].concat();
            parts.extend(env::var_os(variable));
            for (_, name, value) in job.overrides.iter().filter(|(of, ..)| *of == variable) {
                let Some(option) = option(name, value) else {
                    bail!("{variable} cannot hold {}: it has both kinds of quote", value.display());
                };
                parts.push(option);
            }
            parts.retain(|part| !part.is_empty());
            environment.push((variable, parts.join(OsStr::new(":"))));
        }
        Ok(environment)
    }

    /// The options that all tools know. A runtime reads them from several variables and the last
    /// wins, so one that the user has set anywhere is left out everywhere.
    fn shared(&self, accurate: bool) -> Vec<OsString> {
        let mut wanted: Vec<(&str, OsString)> = Vec::new();
        wanted.extend(versioned_symbolizer().map(|path| ("external_symbolizer_path", path.into())));
        if accurate {
            wanted.push(("fast_unwind_on_malloc", "0".into()));
            wanted.push(("malloc_context_size", "64".into()));
        }
        wanted.retain(|(name, _)| self.0.iter().all(|(set, _)| set != name));
        wanted.iter().filter_map(|(name, value)| option(name, value)).collect()
    }
}

const SEPARATORS: [char; 6] = [':', ',', ' ', '\t', '\n', '\r'];

/// `name=value`, quoted where it must be. There is no escape for a value with both quotes.
pub(super) fn option(name: &str, value: &OsStr) -> Option<OsString> {
    let text = value.to_string_lossy();
    let is_plain = !text.contains(SEPARATORS) && !text.starts_with(['\'', '"']);
    let quote =
        if is_plain { "" } else { ["'", "\""].into_iter().find(|it| !text.contains(it))? };
    Some([name.as_ref(), "=".as_ref(), quote.as_ref(), value, quote.as_ref()].into_iter().collect())
}

/// The names and values in a variable, as the runtimes read them.
fn parse(mut text: &str) -> Vec<(String, String)> {
    let mut options = Vec::new();
    while let Some((name, rest)) = text.trim_start_matches(SEPARATORS).split_once('=') {
        let split = match rest.chars().next() {
            Some(quote @ ('\'' | '"')) => rest[1..].split_once(quote),
            _ => rest.split_once(SEPARATORS),
        };
        let (value, rest) = split.unwrap_or((rest, ""));
        options.push((name.to_owned(), value.to_owned()));
        text = rest;
    }
    options
}

/// The newest `llvm-symbolizer-N` on the path, unless the runtimes will find one by themselves.
fn versioned_symbolizer() -> Option<PathBuf> {
    const NAME: &str = "llvm-symbolizer";
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
    let is_chosen = |(variable, _): &(&str, _)| {
        env::var_os(variable.replace("OPTIONS", "SYMBOLIZER_PATH")).is_some()
    };
    if VARIABLES.iter().any(is_chosen) || folders.iter().any(|folder| folder.join(NAME).is_file()) {
        return None;
    }
    let programs = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versions = programs.filter_map(|program| {
        let name = program.file_name();
        let version: u32 = name.to_str()?.strip_prefix(NAME)?.strip_prefix('-')?.parse().ok()?;
        Some((version, std::path::absolute(program.path()).ok().filter(|path| path.is_file())?))
    });
    versions.max().map(|(_, path)| path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_they_were_written() {
        for value in ["1", "/a b/c:d.supp", "it's, here", "a=b"] {
            let written = option("log_path", value.as_ref()).unwrap();
            let parsed = parse(&format!("x=1 {},y=2", written.display()));
            assert_eq!(parsed[1], ("log_path".into(), value.into()));
            assert_eq!(parsed.len(), 3);
        }
        assert_eq!(option("log_path", "both ' and \"".as_ref()), None);
    }
}
