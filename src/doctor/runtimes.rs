//! Checks that a process has the runtimes that its files need, once each and in their place.

use std::path::PathBuf;

use super::examiner::Examiner;
use crate::evidence::Environment;
use crate::evidence::binary::{Build, FileKind, Missing, Process, matching};
use crate::judge::Inspection;
use crate::knowledge::{LoadOrder, RUNTIMES, Sanitizer};
use crate::model::Basis;
use crate::names::file_name;

impl Examiner<'_> {
    pub(super) fn check_runtimes(&mut self, process: &Process) {
        let mut complete = true;
        for missing in &process.missing {
            complete &= !self.check_missing(process, missing);
        }
        // Whatever else is wrong follows from a runtime too few or too many.
        if self.check_conflict(process) || !complete {
            return;
        }
        if process.root().kind == FileKind::Executable {
            self.check_order(process);
        }
        for sanitizer in &RUNTIMES.sanitizers {
            process.files().for_each(|user| self.check_symbols(process, user, sanitizer));
        }
    }

    /// True if it is a runtime.
    fn check_missing(&mut self, process: &Process, missing: &Missing) -> bool {
        let (root, name) = (process.root(), &missing.name);
        let user = process.file(missing.parent.unwrap_or(0));
        if RUNTIMES.owner_of_library(name).is_none() {
            self.note(user, format!("{name} cannot be found, so it was not inspected"));
            return false;
        }
        let folder = runtime_folder(file_name(name), user, self.environment);
        if root.kind != FileKind::Executable {
            let advice = format!("unless the program has loaded it, link with -Wl,-rpath,{folder}");
            self.note(user, format!("{name} is not on the library path; {advice}"));
            return true;
        }
        let (rule, asked) = match missing.parent {
            Some(_) => ("doctor-runtime-not-found", format!("{user} needs {name}")),
            None => ("doctor-preload-not-found", format!("{name} is preloaded")),
        };
        let inspection =
            Inspection::new(rule, root).because(Basis::Binary, asked).with("folder", folder);
        self.find(
            inspection.with("runtime", name).with("name", file_name(name)).with("user", user),
        );
        true
    }

    fn check_conflict(&mut self, process: &Process) -> bool {
        let loaded = process.loaded.iter().filter_map(|file| {
            let (build, name) = (&file.build, &file.build.runtime().filter(|s| s.exclusive)?.name);
            Some(match file.parent {
                _ if !build.is_shared_runtime() => {
                    format!("the {name} runtime linked into {build}")
                }
                Some(parent) => format!("{} (needed by {})", short(build), process.file(parent)),
                None => format!("{} (preloaded)", short(build)),
            })
        });
        let missing = process.missing.iter().filter_map(|Missing { name, parent }| {
            RUNTIMES.owner_of_library(name).filter(|sanitizer| sanitizer.exclusive)?;
            Some(format!("{name} (needed by {})", process.file((*parent)?)))
        });
        let runtimes: Vec<_> = loaded.chain(missing).collect();
        let [first, second, ..] = &runtimes[..] else { return false };
        let inspection = Inspection::new("doctor-runtimes-conflict", process.root());
        let inspection = inspection.with("first", first).with("second", second);
        self.find(runtimes.iter().fold(inspection, |it, line| it.because(Basis::Binary, line)));
        true
    }

    fn check_order(&mut self, process: &Process) {
        let runtimes = process.files().enumerate().filter_map(|(i, f)| Some((i, f.runtime()?)));
        let placed = runtimes.filter(|(_, sanitizer)| sanitizer.place != LoadOrder::Anywhere);
        let Some((index, sanitizer)) = placed.min_by_key(|(_, s)| !s.exclusive) else { return };
        let mut ahead = process.files().take(index).skip(1);
        let (rule, ahead) = match sanitizer.place {
            LoadOrder::First => ("doctor-runtime-not-first", ahead.next()),
            _ => ("doctor-runtime-after-libc", ahead.find(|f| short(f).starts_with("libc.so"))),
        };
        let (Some(ahead), root, runtime) = (ahead, process.root(), process.file(index)) else {
            return;
        };
        if self.options.is(&sanitizer.variable, "verify_asan_link_order", false) {
            let risk = "a library that replaces malloc would go unchecked";
            return self
                .note(root, format!("{} is loaded before the runtime; {risk}", short(ahead)));
        }
        let order: Vec<_> = process.files().skip(1).map(short).collect();
        let user = process.loaded[index].parent.map(|parent| process.file(parent).to_string());
        self.find(
            Inspection::new(rule, root)
                .because(Basis::Binary, format!("load order: {}", order.join(", ")))
                .about(sanitizer)
                .with("ahead", short(ahead))
                .with("runtime", short(runtime))
                .with("user", user.as_deref().unwrap_or("LD_PRELOAD"))
                .with("preload", runtime),
        );
    }

    fn check_symbols(&mut self, process: &Process, user: &Build, sanitizer: &Sanitizer) {
        let needed = user.imports.iter().filter(|name| name.starts_with(&sanitizer.prefix));
        let unmet = needed.filter(|name| !process.files().any(|file| file.exports.contains(*name)));
        let unmet: Vec<&String> = unmet.collect();
        if unmet.is_empty() || user.is_shared_runtime() {
            return;
        }
        let root = process.root();
        let runtime = process.files().find(|file| file.defines.contains(&sanitizer.marker));
        let rule = match runtime {
            // A library may leave the runtime to the program, as clang's always do.
            None if root.kind != FileKind::Executable => return,
            None => "doctor-runtime-absent",
            Some(runtime) if unmet.iter().all(|name| runtime.defines.contains(*name)) => {
                "doctor-runtime-not-exported"
            }
            Some(_) if unmet.iter().all(|name| RUNTIMES.cxx_symbols.contains(name)) => {
                "doctor-runtime-without-cxx"
            }
            Some(_) => "doctor-runtime-lacks-symbol",
        };
        let inspection = undefined(Inspection::new(rule, root), user, sanitizer, &unmet);
        self.find(match runtime {
            Some(runtime) => inspection.with("runtime", runtime),
            None => inspection.with("preload", preload_command(user, sanitizer, self.environment)),
        });
    }

    /// Checks a file that no inspected program loads against the runtimes of those programs.
    pub(super) fn check_version(&mut self, user: &Build, runtimes: &[&Build]) {
        for symbol in user.imports.iter().filter(|name| name.contains("_version_mismatch_check")) {
            let Some(sanitizer) = RUNTIMES.owner_of_symbol(symbol) else { continue };
            let runtime = runtimes.iter().find(|file| file.runtime() == Some(sanitizer));
            let met = runtimes.iter().any(|file| file.defines.contains(symbol));
            if let (Some(runtime), false) = (runtime, met) {
                let inspection = Inspection::new("doctor-runtime-lacks-symbol", user);
                self.find(
                    undefined(inspection, user, sanitizer, &[symbol]).with("runtime", runtime),
                );
            }
        }
    }
}

fn undefined(
    start: Inspection,
    user: &Build,
    sanitizer: &Sanitizer,
    unmet: &[&String],
) -> Inspection {
    let symbols = unmet.iter().map(ToString::to_string).collect();
    let evidence = format!("{user}: undefined symbol: {}", unmet[0]);
    start.about(sanitizer).because(Basis::Binary, evidence).with("user", user).undefined(symbols)
}

/// The name that the loader knows a library by.
pub(super) fn short(file: &Build) -> String {
    file.links.soname.clone().unwrap_or_else(|| file_name(&file.to_string()).to_owned())
}

/// The folder of the installed runtime `name`, or a shell expression that finds it.
fn runtime_folder(name: &str, user: &Build, environment: &Environment) -> String {
    let folders = RUNTIMES.runtime_folders.iter().flat_map(|pattern| matching(pattern));
    let folders: Vec<PathBuf> = folders.filter(|folder| folder.join(name).is_file()).collect();
    let major = user.compiler_version();
    let same_version = |folder: &&PathBuf| {
        folder.iter().any(|part| part.to_string_lossy().split('.').next() == major)
    };
    match folders.iter().find(same_version).or(folders.first().filter(|_| major.is_none())) {
        Some(folder) => folder.display().to_string(),
        None => format!("$(dirname {})", ask_compiler(name, user, environment)),
    }
}

/// The shared runtime of the compiler that built `user`.
pub(super) fn preload_command(
    user: &Build,
    sanitizer: &Sanitizer,
    environment: &Environment,
) -> String {
    let (name, architecture) = (&sanitizer.name.to_lowercase(), std::env::consts::ARCH);
    if !user.by_clang() {
        return ask_compiler(&format!("lib{name}.so"), user, environment);
    }
    let standalone = if sanitizer.place == LoadOrder::Anywhere { "_standalone" } else { "" };
    let name = format!("libclang_rt.{name}{standalone}-{architecture}.so");
    match runtime_folder(&name, user, environment) {
        folder if folder.starts_with('/') => format!("{folder}/{name}"),
        _ => ask_compiler(&name, user, environment),
    }
}

/// A shell expression for the path of `runtime`. Debian may have `clang-19` and no `clang`.
fn ask_compiler(runtime: &str, user: &Build, environment: &Environment) -> String {
    let plain = if runtime.starts_with("libclang_rt") { "clang" } else { "gcc" };
    let versioned = user.compiler_version().map(|major| format!("{plain}-{major}"));
    let versioned =
        versioned.filter(|name| !environment.has_program(plain) && environment.has_program(name));
    format!("$({} -print-file-name={runtime})", versioned.as_deref().unwrap_or(plain))
}
