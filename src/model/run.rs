//! What `sanlog run` knows of a command besides its reports.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which sanitizers were in the programs that ran, by the names that `-fsanitize=` takes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Checked {
    /// Those that checked at least one program.
    pub sanitizers: BTreeSet<String>,
    /// Those that had to check every program.
    pub required: BTreeSet<String>,
    /// The project's programs, and the interpreters that loaded its instrumented libraries.
    pub programs: Vec<Program>,
}

/// A program that ran.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Program {
    /// Its path, from the working folder if it lies below.
    pub path: String,
    /// How often it was seen to start.
    pub runs: u64,
    /// The sanitizers that checked every one of those runs.
    pub sanitizers: BTreeSet<String>,
    /// The required ones that did not.
    pub lacks: BTreeSet<String>,
    /// True when nothing is required of it.
    pub exempt: bool,
}

impl Checked {
    /// The programs of two jobs together.
    pub(crate) fn with(mut self, mut other: Self) -> Self {
        self.sanitizers.append(&mut other.sanitizers);
        self.required.append(&mut other.required);
        self.programs.append(&mut other.programs);
        self.programs.sort();
        self
    }

    /// The programs that `sanitizer` checked in no job, but for the exempt ones.
    pub(crate) fn missed_by(&self, sanitizer: &str) -> impl Iterator<Item = &str> {
        let builds = self.programs.chunk_by(|a, b| a.path == b.path);
        let is_missed = move |it: &Program| !it.exempt && !it.sanitizers.contains(sanitizer);
        builds.filter(move |builds| builds.iter().all(is_missed)).map(|builds| &*builds[0].path)
    }
}

/// A command that ran, and how it ended.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Command {
    /// The program and its arguments.
    pub words: Vec<String>,
    /// Its exit status; null when a signal ended it.
    pub status: Option<i32>,
    /// The number of that signal.
    pub signal: Option<i32>,
    /// True when it ran with `--excuse` and failed only where a sanitizer stopped a program. Its
    /// findings then decide whether the job fails.
    pub excused: bool,
    /// Under `--excuse`, the failures that no sanitizer's report accounts for, in plain words.
    pub unexcused: Vec<String>,
}

impl Command {
    /// Whether it fails the job, whatever the findings are.
    pub fn fails(&self) -> bool {
        self.status != Some(0) && !self.excused
    }

    pub(crate) fn worse(self, other: Self) -> Self {
        let rank = |command: &Self| (command.fails(), command.excused);
        std::cmp::max_by(self, other, |a, b| rank(a).cmp(&rank(b)).then_with(|| a.cmp(b)))
    }
}
