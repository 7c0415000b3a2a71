//! Finds clang, whose name and folder differ between systems.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

pub(crate) struct Clang {
    /// What starts it, such as `clang-19`.
    name: String,
    /// The major version.
    pub(crate) version: u32,
    /// The folder that has this release's tools under their plain names.
    bin: PathBuf,
}

/// The clang that the variable `CLANG` names, or else the best one on the path.
///
/// Without any, its variables name no program, and the tests that need one are ignored.
pub(crate) fn installed() -> &'static Clang {
    static CLANG: OnceLock<Clang> = OnceLock::new();
    CLANG.get_or_init(|| match env::var("CLANG") {
        Ok(name) if !name.is_empty() => {
            Clang::named(&name).unwrap_or_else(|| panic!("CLANG={name} is no working clang"))
        }
        _ => best_on_path().unwrap_or_else(Clang::absent),
    })
}

/// The newest that has sanitizer runtimes, or else the newest.
fn best_on_path() -> Option<Clang> {
    let mut all: Vec<_> = names_on_path().iter().filter_map(|name| Clang::named(name)).collect();
    all.sort_by_key(|clang| Reverse(clang.version));
    let best = if all.len() > 1 { all.iter().position(Clang::has_runtimes) } else { None };
    all.into_iter().nth(best.unwrap_or(0))
}

/// Names like `clang`, `clang-19` and `clang19`.
fn names_on_path() -> BTreeSet<String> {
    let is_clang = |name: &String| {
        matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "clang" | "clang-")
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let files = env::split_paths(&path).flat_map(|folder| folder.read_dir()).flatten();
    files.filter_map(|file| file.ok()?.file_name().into_string().ok()).filter(is_clang).collect()
}

impl Clang {
    fn named(name: &str) -> Option<Self> {
        // The name may be a link or ccache's wrapper. A dry run prints the real compiler:
        //   clang version 19.1.7
        //    "/usr/lib/llvm-19/bin/clang" "-cc1" ...
        let output = Command::new(name).args(["-###", "-c", "-xc", "/dev/null"]).output().ok()?;
        let said = String::from_utf8(output.stderr).ok()?;
        let version = said.split_once("clang version ")?.1.split('.').next()?.parse().ok()?;
        let compiler = said.split_once("\" \"-cc1\"")?.0.rsplit('"').next()?;
        Some(Self { name: name.to_owned(), version, bin: Path::new(compiler).parent()?.to_owned() })
    }

    fn absent() -> Self {
        Self { name: "/nonexistent/clang".into(), version: 0, bin: "/nonexistent".into() }
    }

    fn has_runtimes(&self) -> bool {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.c"), "int main(void) { return 0; }").unwrap();
        let mut link = Command::new(&self.name);
        link.args(["-fsanitize=address", "a.c"]).current_dir(&folder);
        link.output().is_ok_and(|output| output.status.success())
    }

    /// The C++ driver, such as `clang++-19`.
    pub(crate) fn cxx(&self) -> String {
        match self.name.rsplit_once("clang") {
            Some((before, after)) => format!("{before}clang++{after}"),
            None => self.bin.join("clang++").display().to_string(),
        }
    }

    /// The environment by which a script names this clang and its tools.
    pub(crate) fn variables(&self) -> [(&'static str, String); 4] {
        [
            ("CLANG", self.name.clone()),
            ("CLANGXX", self.cxx()),
            ("CLANG_VERSION", self.version.to_string()),
            ("LLVM_BIN", self.bin.display().to_string()),
        ]
    }
}
