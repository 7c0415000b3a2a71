//! Real libraries that leak, in programs that leak too.

use super::acme::HEADER;
use super::{assert_has, assert_lacks, rerun, rules, suppress};
use crate::common::{Scratch, text};

struct Program {
    /// As pkg-config names the library.
    package: &'static str,
    /// Its function `forget` leaks.
    source: &'static str,
    /// A rule that people write, and whether it hides the program's leak too.
    usual: (&'static str, bool),
}

const FONTCONFIG: Program = Program {
    package: "fontconfig",
    source: r#"
#include <fontconfig/fontconfig.h>
void forget(void) { sink = FcPatternCreate(); FcPatternAddInteger(sink, FC_WEIGHT, 80); }
int main(void) { FcInit(); forget(); scrub(); }"#,
    usual: ("leak:libfontconfig.so", true),
};

const OPEN_MPI: Program = Program {
    package: "ompi-c",
    source: r#"
#include <mpi.h>
void forget(void) { void *buffer; MPI_Alloc_mem(4096, MPI_INFO_NULL, &buffer); }
int main(void) { MPI_Init(0, 0); forget(); MPI_Finalize(); scrub(); }"#,
    usual: ("leak:libmpi.so", true),
};

const MESA: &str = r#"
#include <EGL/egl.h>
#include <EGL/eglext.h>
void forget(EGLDisplay display) {
    EGLint count;
    eglGetConfigs(display, sink = malloc(8 * sizeof(EGLConfig)), 8, &count);
}
int main(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, 0, 0);
    if (!eglInitialize(display, 0, 0)) return 9;
    forget(display);
    eglTerminate(display);
    scrub();
}"#;

/// Open MPI stays inside this one process, and may be started by root.
const RUN: &str = "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self OMPI_ALLOW_RUN_AS_ROOT=1 \
                   OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ./app";

/// How many leak records in `log` have `forget` in their stack, and how many do not.
fn count(log: &str) -> (usize, usize) {
    let records = log.split("\n\n").filter(|record| record.contains(" leak of "));
    let (own, others): (Vec<_>, Vec<_>) =
        records.partition(|record| record.contains(" in forget "));
    (own.len(), others.len())
}

fn only_the_librarys_leak_goes(program: &Program, compiler: &str) {
    let package = program.package;
    let scratch = &Scratch::new();
    scratch.write("app.c", format!("{HEADER}{}", program.source));
    scratch.build(&format!(
        "{compiler} -g -fsanitize=address app.c -o app $(pkg-config --cflags --libs {package})"
    ));
    let before = text(&scratch.shell(&format!("LSAN_OPTIONS=fast_unwind_on_malloc=0 {RUN}")));
    let (own, others) = count(&before);
    assert!(own > 0 && others > 0, "both must leak:\n{before}");
    scratch.write("a.log", before);

    let account = suppress(scratch, &["a.log", "-o", "l.supp"], 0).stderr;
    let after = rerun(scratch, &account, RUN);
    assert_eq!(count(&after), (own, 0), "{account}\n{after}");

    let args = ["-o", "proven.supp", "--verify", "--", "sh", "-c", RUN];
    assert_has(&suppress(scratch, &args, 0).stderr, &["Verified"]);
    let (usual, hides) = program.usual;
    assert_lacks(&rules(&scratch.read("proven.supp")).concat(), &[usual]);
    scratch.write("usual.supp", usual);
    suppress(scratch, &["--check", "usual.supp", "a.log"], hides.into());
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), symbolizer(compiler), package(compiler, FONTCONFIG.package))]
fn fontconfig(compiler: &str) {
    only_the_librarys_leak_goes(&FONTCONFIG, compiler);
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), symbolizer(compiler), package(compiler, OPEN_MPI.package))]
fn open_mpi(compiler: &str) {
    only_the_librarys_leak_goes(&OPEN_MPI, compiler);
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(
    asan(compiler),
    symbolizer(compiler),
    package(compiler, "egl"),
    library(":libEGL_mesa.so.0")
)]
fn mesa_gets_no_rule_and_the_way_out_works(compiler: &str) {
    let scratch = &Scratch::new();
    let run = |more: &str| {
        scratch.write("app.c", format!("{HEADER}{MESA}\n{more}"));
        scratch.build(&format!("{compiler} -g -fsanitize=address app.c -o app -lEGL"));
        text(&scratch.shell("LSAN_OPTIONS=fast_unwind_on_malloc=0 ./app"))
    };
    let before = run("");
    assert!(count(&before).1 > 0, "Mesa must leak:\n{before}");
    scratch.write("a.log", before);
    let account = suppress(scratch, &["a.log", "-o", "l.supp"], 0).stderr;
    assert_eq!(rules(&scratch.read("l.supp")), [""; 0]);

    let advised = account.split('`').find(|part| part.contains("dlclose")).unwrap();
    assert_eq!(count(&run(advised)), (1, 0));
}
