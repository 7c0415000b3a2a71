//! Checks what surrounds a program: its options, its symbolizer and its GPU's needs.

use std::path::{Path, PathBuf};

use super::examiner::Examiner;
use super::runtimes::preload_command;
use crate::evidence::Environment;
use crate::evidence::binary::{Build, FileKind, Process, file};
use crate::evidence::options::text_of;
use crate::judge::Inspection;
use crate::knowledge::{Gpu, RUNTIMES, Sanitizer, is_among};
use crate::model::Basis;
use crate::suppress::{self, Dialect, Severity};

impl Examiner<'_> {
    pub(super) fn check_surroundings(&mut self, process: &Process) {
        let root = process.root();
        for file in process.files().filter(|file| !file.sanitizers().is_empty()) {
            if !file.has_debug_info {
                self.note(
                    file,
                    "no debug information, so reports will lack lines; compile with -g",
                );
            }
        }
        if root.opaque_members > 0 {
            let count = root.opaque_members;
            self.note(root, format!("members that are not ELF files were not inspected: {count}"));
        }
        if root.kind == FileKind::Library {
            self.advise_on_host(root);
        }
        for runtime in process.files().filter(|file| file.by_clang()) {
            self.check_symbolizer(runtime);
        }
        self.check_gpus(process);
    }

    fn advise_on_host(&mut self, library: &Build) {
        if let Some(sanitizer) = library.sanitizers().into_iter().find(|s| s.exclusive) {
            let (flag, runtime) =
                (&sanitizer.flag, preload_command(library, sanitizer, self.environment));
            let need =
                format!("must be linked with -fsanitize={flag}, or run with LD_PRELOAD={runtime}");
            self.note(library, format!("a program that loads this library {need}"));
        }
    }

    fn check_gpus(&mut self, process: &Process) {
        let uses = |gpu: &Gpu| process.files().any(|file| file.uses(gpu));
        let is_asan = |sanitizer: &Sanitizer| sanitizer.flag == "address";
        if !process.files().any(|f| f.runtime().into_iter().chain(f.sanitizers()).any(is_asan)) {
            return;
        }
        if uses(&RUNTIMES.cuda) && !self.options.is("ASAN_OPTIONS", "protect_shadow_gap", false) {
            self.note(
                "ASAN_OPTIONS",
                "under ASan, CUDA calls fail as out of memory without protect_shadow_gap=0",
            );
        }
        if uses(&RUNTIMES.rocm)
            && self.environment.variable("HSA_XNACK").is_none_or(|value| value != "1")
        {
            self.note("HSA_XNACK", "ASan checks ROCm device code only with HSA_XNACK=1");
        }
    }

    /// GCC's runtimes need none: they have their own.
    fn check_symbolizer(&mut self, runtime: &Build) {
        let Some(sanitizer @ Sanitizer { variable, .. }) = runtime.runtime() else { return };
        if self.options.is(variable, "symbolize", false) {
            return;
        }
        let own = sanitizer.symbolizer_variable();
        let option = self.options.get(variable, "external_symbolizer_path");
        let named = option.map(|path| (variable, path.to_owned()));
        let advice = "reports will have bare frames, which `sanlog symbolize` can resolve";
        match named.or_else(|| Some((&own, self.environment.text(&own)?))) {
            Some((source, path)) if !path.is_empty() && !is_among(&path, &RUNTIMES.symbolizers) => {
                let inspection = Inspection::new("doctor-symbolizer-misnamed", source);
                self.find_once(
                    inspection
                        .because(Basis::Knowledge, format!("{source} names {path}"))
                        .with("path", path),
                );
            }
            Some((source, path))
                if self.environment.reaches(path.as_ref()) && !Path::new(&path).is_file() =>
            {
                self.note(source, format!("the symbolizer `{path}` does not exist; {advice}"));
            }
            None if !finds_symbolizer(runtime, self.environment) => {
                self.note(&own, format!("unset, and clang's llvm-symbolizer is missing; {advice}"));
            }
            _ => {}
        }
    }

    pub(super) fn check_options(&mut self, processes: &[Process]) {
        let mut programs = Vec::new();
        for sanitizer in &RUNTIMES.sanitizers {
            let name = sanitizer.variable.as_str();
            let Some(variable) = self.options.0.remove(name) else { continue };
            variable.warnings.iter().for_each(|warning| self.note(name, warning));
            let reads = |file: &Build| {
                file.defines.contains(&sanitizer.marker) || file.sanitizers().contains(&sanitizer)
            };
            programs.clear();
            programs.extend(processes.iter().filter(|p| p.files().any(reads)).map(Process::root));

            let (rule, mistake) = match (variable.fatal, variable.values.get("suppressions")) {
                (Some(mistake), _) => ("doctor-bad-options", Some(mistake)),
                (None, file) => {
                    let mistake = file.and_then(|file| {
                        suppression_mistake(sanitizer, file, &programs, self.environment)
                    });
                    ("doctor-bad-suppressions", mistake)
                }
            };
            match mistake {
                Some(mistake) if programs.is_empty() => self.note(name, mistake),
                Some(mistake) => {
                    let evidence = format!("{name}={}", variable.text);
                    self.find(
                        Inspection::new(rule, name)
                            .because(Basis::Knowledge, evidence)
                            .with("mistake", mistake),
                    );
                }
                None => {}
            }
        }
    }

    /// For a fault of the environment, which every program meets.
    fn find_once(&mut self, inspection: Inspection) {
        let target = Some(&inspection.target);
        if !self.findings.iter().any(|f| f.rule == inspection.rule && f.target.as_ref() == target) {
            self.find(inspection);
        }
    }
}

/// Why the runtime would refuse the suppression file `name`.
fn suppression_mistake(
    sanitizer: &Sanitizer,
    name: &str,
    programs: &[&Build],
    environment: &Environment,
) -> Option<String> {
    let dialect = Dialect::of(sanitizer.tool).filter(|_| environment.reaches(Path::new(name)))?;
    // A relative path is also tried beside the program.
    let beside = programs.iter().map(|program| program.path.with_file_name(name));
    let path = [PathBuf::from(name)].into_iter().chain(beside).find(|path| path.exists());
    match text_of(path.as_deref().unwrap_or(Path::new(name))) {
        _ if name.is_empty() => None,
        Err(error) => Some(format!("{name} {error}")),
        Ok(text) => {
            let mut remarks = suppress::read(&text, dialect).remarks.into_iter();
            let fatal = remarks.find(|remark| remark.severity == Severity::Error)?;
            Some(format!("{name}:{}: {}", fatal.line, fatal.message.trim_end_matches('.')))
        }
    }
}

/// Whether one of clang's runtimes finds a symbolizer without being told of one.
fn finds_symbolizer(runtime: &Build, environment: &Environment) -> bool {
    // Debian builds a path into its runtimes, which then look nowhere else.
    let bytes = file::map(&runtime.path).ok();
    let built_in = bytes.as_deref().and_then(|bytes| {
        let start = memchr::memmem::find(bytes, b"/usr/bin/llvm-symbolizer-")?;
        bytes[start..].split(|&byte| byte == 0).next().map(file::path_from)
    });
    built_in.map_or_else(|| environment.has_program("llvm-symbolizer"), |path| path.is_file())
}
