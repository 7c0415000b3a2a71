//! What the tests share: the binary, scratch folders and outside tools.

pub(crate) mod clang;
pub(crate) mod need;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// A path in the repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder that lives as long as one test.
pub(crate) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::Builder::new().prefix("sanlog-test").tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command that runs in this folder, without the caller's sanitizer or colour settings.
    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("SANLOG", env!("CARGO_BIN_EXE_sanlog"));
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        for tool in ["ASAN", "LSAN", "UBSAN", "TSAN", "MSAN"] {
            command.env_remove(format!("{tool}_OPTIONS"));
        }
        for name in ["NO_COLOR", "CLICOLOR_FORCE", "COLUMNS", "GITHUB_WORKSPACE", "CI"] {
            command.env_remove(name);
        }
        command
    }

    /// `sanlog ARGS`, in this folder.
    pub(crate) fn sanlog(&self, args: &[&str]) -> assert_cmd::Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_sanlog"));
        command.args(args);
        command.into()
    }

    /// The findings of `sanlog ARGS --format json`.
    pub(crate) fn findings(&self, args: &[&str]) -> Vec<Value> {
        let output = self.sanlog(args).args(["--format", "json"]).output().unwrap();
        json(&output)["findings"].as_array().unwrap().clone()
    }

    /// Runs a shell script in this folder. `$SANLOG` is the binary. For `$CLANG` and its
    /// companions, see [`clang::Clang::variables`].
    pub(crate) fn shell(&self, script: &str) -> Output {
        self.command("sh")
            .args(["-c", script])
            .envs(clang::installed().variables())
            .output()
            .unwrap()
    }

    /// Runs a shell script that must succeed at every step.
    pub(crate) fn build(&self, script: &str) {
        let output = self.shell(&format!("set -e\n{script}"));
        assert!(output.status.success(), "{script}\n{}", text(&output));
    }
}

/// Standard output, then standard error.
pub(crate) fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr[..]].concat()).into_owned()
}

/// Standard output as JSON.
pub(crate) fn json(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|e| panic!("{e}: {}", text(output)))
}
