//! How a process was started, so that it can be started again.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone)]
pub(super) struct Launch {
    pub(super) program: OsString,
    /// The name that the program is given comes first.
    pub(super) arguments: Vec<OsString>,
    pub(super) folder: PathBuf,
    /// All of them.
    pub(super) variables: BTreeMap<OsString, OsString>,
}

impl Launch {
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        #[cfg(unix)]
        if let Some(name) = self.arguments.first() {
            std::os::unix::process::CommandExt::arg0(&mut command, name);
        }
        command.args(self.arguments.iter().skip(1)).current_dir(&self.folder);
        command.env_clear().envs(&self.variables);
        command
    }

    /// Adds `part` to the list in a variable, after what is there.
    pub(super) fn append(&mut self, variable: &str, part: impl Into<OsString>) {
        let list = self.variables.entry(variable.into()).or_default();
        list.extend([if list.is_empty() { "" } else { ":" }.into(), part.into()]);
    }
}
