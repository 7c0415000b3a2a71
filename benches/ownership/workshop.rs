//! Builds a case as a small project:
//!
//! ```text
//! project/       a git repository: main.c, the project's own library in lib/, and the program
//! build/         the project's own library, built out of tree
//! opt/include/   the headers of an installed library
//! opt/lib/       an installed library and its plug-ins
//! ```

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::manifest::{Case, Library, Origin, Set};
use crate::process::output;
use crate::variant::Variant;

const VENDOR_BUILD: &str = "gcc -O2 -fomit-frame-pointer";
const NO_UNLOADING: &str = "#include <dlfcn.h>\nint dlclose(void *library) { return !library; }\n";
const MARK: &str = "project/.git/ownership-case";

pub(crate) struct Workshop<'a> {
    set: &'a Set,
    store: TempDir,
    /// The prefix of each made-up library that is built, by its name and whether it is mended.
    prefixes: Mutex<HashMap<(String, bool), PathBuf>>,
}

impl<'a> Workshop<'a> {
    pub(crate) fn new(set: &'a Set) -> Result<Self> {
        Ok(Self { set, store: tempfile::tempdir()?, prefixes: Mutex::default() })
    }

    /// The compiler or a package that the case needs and this machine lacks.
    pub(crate) fn missing(&self, case: &Case) -> Option<String> {
        let library = self.set.library(case);
        for build in [&case.build].into_iter().chain(&library.build) {
            let compiler = build.split(' ').next()?;
            if output(Command::new(compiler).arg("--version")).is_err() {
                return Some(compiler.to_owned());
            }
        }
        let installed = |package: &str| {
            output(Command::new("dpkg-query").args(["-Wf", "${db:Status-Status}\n", package]))
                .is_ok_and(|states| states.lines().any(|state| state == "installed"))
        };
        library.packages.iter().find(|package| !installed(package)).cloned()
    }

    /// Builds `folder/project/program`, in place of an earlier build, and gives its folder.
    pub(crate) fn build(&self, case: &Case, variant: Variant, folder: &Path) -> Result<PathBuf> {
        if folder.exists() {
            ensure!(folder.join(MARK).exists(), "{} is in the way", folder.display());
            fs::remove_dir_all(folder)?;
        }
        let project = folder.join("project");
        fs::create_dir_all(&project)?;
        git(&project, &["init", "-q"])?;
        fs::write(folder.join(MARK), "")?;

        let original = ["c", "cpp"]
            .map(|language| self.set.folder.join(format!("programs/{}.{language}", case.name)))
            .into_iter()
            .find(|path| path.exists())
            .context("it has no program")?;
        let source = project.join("main").with_extension(original.extension().unwrap());
        fs::write(&source, variant.program(&fs::read_to_string(&original)?))?;
        fs::write(project.join(".gitignore"), "/program\n")?;
        let flags = self.provide_library(case, variant, folder)?;
        git(&project, &["add", "."])?;
        git(&project, &["commit", "-qm", "Add the program"])?;

        let mut compile = compiler(&case.build, &source);
        compile.args(["-g", "-o", "program"]).current_dir(&project);
        if variant.kept_loaded {
            let stub = source.with_file_name("keep").with_extension(source.extension().unwrap());
            fs::write(&stub, NO_UNLOADING)?;
            compile.arg(stub).arg("-Wl,--export-dynamic-symbol=dlclose");
        }
        output(compile.args(flags))?;
        Ok(project)
    }

    /// Puts the case's library in its place, and gives the flags for a program that uses it.
    fn provide_library(&self, case: &Case, variant: Variant, folder: &Path) -> Result<Vec<String>> {
        let library = self.set.library(case);
        let (own, opt) = (folder.join("project/lib"), folder.join("opt"));
        let mut flags = library.flags.clone();
        let (headers, binaries) = match library.origin {
            Origin::Debian => {
                for module in &library.pkg_config {
                    let words =
                        output(Command::new("pkg-config").args(["--cflags", "--libs", module]))?;
                    flags.extend(words.split_whitespace().map(str::to_owned));
                }
                return Ok(flags);
            }
            Origin::MadeUp => {
                let prefix = self.made_up(library, variant)?;
                output(Command::new("cp").arg("-R").arg(prefix).arg(&opt))?;
                (opt.join("include"), opt.join("lib"))
            }
            Origin::OwnInstalled => {
                self.write_sources(library, variant, &own)?;
                install(library, &own, &opt)?;
                (opt.join("include"), opt.join("lib"))
            }
            Origin::OwnBuilt => {
                self.write_sources(library, variant, &own)?;
                compile_library(library, &case.build, &own, &folder.join("build"))?;
                (own, folder.join("build"))
            }
        };
        let (headers, binaries) = (headers.display(), binaries.display());
        flags.push(format!("-I{headers}"));
        if library.loaded {
            flags.push(format!("-DLIBDIR=\"{binaries}\""));
        } else {
            flags.extend([format!("-L{binaries}"), format!("-Wl,-rpath,{binaries}")]);
            flags.push(format!("-l{}", library.name));
        }
        Ok(flags)
    }

    /// The prefix that holds a made-up library, which is built at its first use.
    fn made_up(&self, library: &Library, variant: Variant) -> Result<PathBuf> {
        let mut prefixes = self.prefixes.lock().unwrap();
        let key = (library.name.clone(), variant.mended_library);
        if let Some(prefix) = prefixes.get(&key) {
            return Ok(prefix.clone());
        }
        let sources = self.store.path().join(format!("{}-1.0", library.name));
        let prefix = self.store.path().join(prefixes.len().to_string());
        self.write_sources(library, variant, &sources)?;
        install(library, &sources, &prefix)?;
        fs::remove_dir_all(sources)?;
        prefixes.insert(key, prefix.clone());
        Ok(prefix)
    }

    fn write_sources(&self, library: &Library, variant: Variant, to: &Path) -> Result<()> {
        fs::create_dir_all(to)?;
        let from = self.set.folder.join("libraries").join(&library.name);
        for file in files(&from, &["c", "cpp", "h"])? {
            let text = variant.library(&fs::read_to_string(&file)?);
            fs::write(to.join(file.file_name().unwrap()), text)?;
        }
        Ok(())
    }

    /// Whether the case's mend is in the library, not in the program.
    pub(crate) fn is_own_library(&self, case: &Case) -> bool {
        matches!(self.set.library(case).origin, Origin::OwnBuilt | Origin::OwnInstalled)
    }
}

fn install(library: &Library, sources: &Path, prefix: &Path) -> Result<()> {
    let include = prefix.join("include");
    fs::create_dir_all(&include)?;
    for header in files(sources, &["h"])? {
        fs::copy(&header, include.join(header.file_name().unwrap()))?;
    }
    let build = library.build.as_deref().unwrap_or(VENDOR_BUILD);
    compile_library(library, build, sources, &prefix.join("lib"))
}

fn compile_library(library: &Library, build: &str, sources: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for source in files(sources, &["c", "cpp"])? {
        let name = format!("lib{}.so", source.file_stem().unwrap().display());
        let mut compile = compiler(build, &source);
        compile.args(["-shared", "-fPIC", if library.debug { "-g" } else { "-s" }]);
        output(compile.arg(format!("-Wl,-soname,{name}")).args(["-o", &name]).current_dir(to))?;
    }
    Ok(())
}

/// The command that compiles `source`, for a C compiler and its flags in `build`.
fn compiler(build: &str, source: &Path) -> Command {
    let mut words = build.split_whitespace();
    let mut name = words.next().unwrap_or_default().to_owned();
    if source.extension() == Some(OsStr::new("cpp")) {
        name = name.replace("gcc", "g++").replace("clang", "clang++");
    }
    let mut command = Command::new(name);
    command.args(words).args(["-pthread", "-Werror=implicit-function-declaration"]).arg(source);
    command
}

fn files(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if extensions.iter().any(|extension| path.extension() == Some(OsStr::new(extension))) {
            found.push(path);
        }
    }
    Ok(found)
}

fn git(project: &Path, words: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(project);
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    output(git.args(["-c", "user.name=Example", "-c", "user.email=dev@example.org"]).args(words))
}
