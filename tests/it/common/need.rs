//! What `#[needs(..)]` can list: the name of a program, or a call of a function in this module.
//!
//! POSIX `sh`, coreutils, `grep` and `sed` are taken for granted.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::Scratch;

/// A program, library or header that a test cannot run without.
pub(crate) struct Need {
    /// What follows "needs" in the reason.
    what: String,
    /// Succeeds if it is there. It finds an empty program in `a.c`.
    script: String,
    /// What the script itself needs, which is named instead if it is missing too.
    prerequisite: Option<Box<Need>>,
}

impl Need {
    fn new(what: &str, script: &str) -> Self {
        Self { what: plain_name(what), script: script.to_owned(), prerequisite: None }
    }

    fn after(self, prerequisite: Self) -> Self {
        Self { prerequisite: Some(Box::new(prerequisite)), ..self }
    }

    /// What is missing, if anything.
    pub(crate) fn missing(&self) -> Option<&str> {
        let first = self.prerequisite.as_deref().and_then(Self::missing);
        first.or_else(|| (!succeeds(&self.script)).then_some(&self.what))
    }
}

impl From<&str> for Need {
    fn from(program: &str) -> Self {
        Self::new(program, &format!("command -v {program}"))
    }
}

/// Replaces a script's variables with the names that people know: `$CLANG` becomes `clang`.
pub(crate) fn plain_name(text: &str) -> String {
    text.replace("$CLANGXX", "clang++").replace("$CLANG", "clang").replace("$LLVM_BIN/", "")
}

/// Each script runs once, however many tests ask.
fn succeeds(script: &str) -> bool {
    static KNOWN: Mutex<BTreeMap<String, bool>> = Mutex::new(BTreeMap::new());
    *KNOWN.lock().unwrap().entry(script.to_owned()).or_insert_with(|| {
        let scratch = Scratch::new();
        scratch.write("a.c", "int main(void) { return 0; }");
        scratch.shell(script).status.success()
    })
}

/// `what` is there if `command` succeeds with `arguments`.
fn probe(what: &str, command: &str, arguments: &str) -> Need {
    let program = command.split(' ').next().unwrap();
    Need::new(what, &format!("{command} {arguments}")).after(program.into())
}

/// A compiler that can link a program with these flags.
pub(crate) fn flags(compiler: &str, flags: &str) -> Need {
    probe(&format!("{compiler} {flags}"), compiler, &format!("a.c {flags}"))
}

pub(crate) fn asan(compiler: &str) -> Need {
    probe(&format!("{compiler}'s ASan runtime"), compiler, "a.c -fsanitize=address")
}

pub(crate) fn lsan(compiler: &str) -> Need {
    probe(&format!("{compiler}'s LSan runtime"), compiler, "a.c -fsanitize=leak")
}

pub(crate) fn tsan(compiler: &str) -> Need {
    probe(&format!("{compiler}'s TSan runtime"), compiler, "a.c -fsanitize=thread")
}

pub(crate) fn ubsan(compiler: &str) -> Need {
    probe(&format!("{compiler}'s UBSan runtime"), compiler, "a.c -fsanitize=undefined")
}

/// Clang's ASan runtime as a shared library, under the name that Debian gives it.
pub(crate) fn shared_asan() -> Need {
    const FILE: &str = "libclang_rt.asan-x86_64.so";
    probe(FILE, "$CLANG", &format!("-print-file-name={FILE} | grep ^/"))
}

/// The same, where the loader does not find it unless it is told to.
pub(crate) fn shared_asan_off_the_path() -> Need {
    let script = "$CLANG a.c -fsanitize=address -shared-libsan && ! ./a.out";
    Need::new("a clang whose shared runtime is off the loader's path", script).after(shared_asan())
}

/// Source lines in reports. GCC's runtimes find them alone, and clang's run a symbolizer.
pub(crate) fn symbolizer(compiler: &str) -> Need {
    if !compiler.starts_with("$CLANG") {
        return compiler.into();
    }
    let script = "echo 'int main(void) { __builtin_unreachable(); }' > a.c
        $CLANG -g -fsanitize=undefined a.c
        UBSAN_OPTIONS=print_stacktrace=1 ./a.out 2>&1 | grep ' in main '";
    Need::new("llvm-symbolizer", script).after(ubsan("$CLANG"))
}

/// A linker that `compiler` finds, by what follows `-fuse-ld=`.
pub(crate) fn links(compiler: &str, linker: &str) -> Need {
    probe(&format!("ld.{linker}"), compiler, &format!("a.c -fuse-ld={linker}"))
}

/// A header that g++ finds.
pub(crate) fn header(name: &str) -> Need {
    probe(&format!("<{name}>"), "g++", &format!("-M -include {name} a.c"))
}

/// A library that GCC finds, by what follows `-l`.
pub(crate) fn library(name: &str) -> Need {
    probe(&format!("-l{name}"), "gcc", &format!("a.c -l{name}"))
}

/// A library as pkg-config names it. A compiler with a sysroot of its own cannot link it.
pub(crate) fn package(compiler: &str, name: &str) -> Need {
    let installed = probe(&format!("{name}.pc"), "pkg-config", &format!("--exists {name}"));
    let link = format!("{compiler} a.c $(pkg-config --cflags --libs {name})");
    Need::new(&format!("{name} for {compiler}"), &link).after(installed)
}

pub(crate) fn objcopy_with_zstd() -> Need {
    probe("objcopy with zstd", "objcopy", "--help | grep zstd")
}

/// A release of clang from `version` on. `why` follows that in the reason.
pub(crate) fn clang_since(version: u32, why: &str) -> Need {
    let what = format!("clang {version} or later {why}");
    probe(&what, "$CLANG", &format!("--version && [ $CLANG_VERSION -ge {version} ]"))
}

/// A command that needs rights which not every user or container has.
pub(crate) fn succeeding(command: &str) -> Need {
    probe(&format!("the right to run `{command}`"), command, "")
}

/// A release of Meson from this one on, as `$NEW_MESON` or else on the path.
pub(crate) fn meson_since(major: u32, minor: u32) -> Need {
    let is_new =
        format!("awk -F. '{{ new = $1 * 1000 + $2 >= {major}{minor:03} }} END {{ exit !new }}'");
    let script = format!("${{NEW_MESON:-meson}} --version | {is_new}");
    Need::new(&format!("Meson {major}.{minor} or later"), &script)
}
