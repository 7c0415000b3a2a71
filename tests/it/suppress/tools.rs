//! Files for UBSan, TSan and ASan, given to the real runtimes.

use super::{assert_has, assert_lacks, rerun, rules, suppress};
use crate::common::{Scratch, clang, text};

/// Writes the file for all in `a.log` but the project's bugs, and gives what `./app` then prints.
fn silence(scratch: &Scratch, tool: &str) -> String {
    let findings = scratch.findings(&["triage", "a.log"]);
    let undecided = findings.iter().filter(|finding| finding["verdict"] == "needs-review");
    let mut args = vec!["--tool", tool, "a.log", "-o", "x.supp"];
    args.extend(undecided.flat_map(|finding| ["--include", finding["id"].as_str().unwrap()]));
    let account = suppress(scratch, &args, 0).stderr;
    assert_eq!(suppress(scratch, &["--tool", tool, "a.log", "--check", "x.supp"], 0).stdout, "");
    rerun(scratch, &account, RUN)
}

/// Without address randomisation, since older TSan runtimes fail under wide randomisation.
const RUN: &str = "if setarch -R true 2> /dev/null; then setarch -R ./app; else ./app; fi";

fn build_and_run(scratch: &Scratch, script: &str) -> String {
    scratch.build(script);
    let log = text(&scratch.shell(RUN));
    scratch.write("a.log", &log);
    log
}

const UNDEFINED: &str = r#"
#include <limits.h>
#include <string.h>
static volatile int big = INT_MAX, wide = 40, minus = -1, two = 2, sink;
static volatile double zero = 0, huge = 1e30;
static char *volatile nothing;
int *volatile odd;
void acme_run(void) {
    int cells[3][2] = {{0}};
    _Bool flag;
    sink = big + 1;
    sink = 1 << wide;
    sink = minus << 1;
    sink = cells[0][two];
    sink = (int)huge;
    huge = 1 / zero;
    odd = (int *)((char *)cells + 1);
    sink = *odd;
    memset(&flag, two, 1);
    sink = flag;
    memcpy(cells, nothing, two - 2);
    unsigned char small = big;
    sink = small;
}
"#;

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(ubsan(compiler), symbolizer(compiler))]
fn ubsan_is_silent_on_the_vendor_and_not_on_the_project(compiler: &str) {
    let scratch = &Scratch::new();
    scratch.write("vendor/acme/math.c", UNDEFINED);
    scratch.write(
        "app.c",
        "void acme_run(void);\nvolatile int n = 2147483647;\nint main(void) { acme_run(); n = n + 1; }",
    );
    let extra = if compiler == "gcc" { "float-cast-overflow" } else { "implicit-conversion" };
    let flags = format!("-g -fsanitize=undefined,float-divide-by-zero,{extra}");
    let before =
        build_and_run(scratch, &format!("{compiler} {flags} app.c vendor/acme/math.c -o app"));
    assert!(before.matches("runtime error").count() >= 10, "{before}");

    let after = silence(scratch, "ubsan");
    assert_eq!(after.matches("runtime error").count(), 1, "{after}");
    assert_has(&after, &["app.c:3"]);
    let file = scratch.read("x.supp");
    for kind in ["shift-base", "enum", "integer-divide-by-zero", "float-divide-by-zero"] {
        assert!(rules(&file).contains(&&*format!("{kind}:/acme/math.c$")), "{file}");
    }

    let verify = ["--tool", "ubsan", "--verify", "--", "./app"];
    assert_has(&suppress(scratch, &verify, 0).stdout, &["\nshift-base:/acme/math.c$\n"]);
    scratch.build(&format!(
        "{compiler} {flags} -fno-sanitize-recover=all app.c vendor/acme/math.c -o app"
    ));
    assert_has(&suppress(scratch, &verify, 2).stderr, &["-fno-sanitize-recover"]);
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(ubsan(compiler))]
fn every_ubsan_type_that_passes_the_check_is_accepted(compiler: &str) {
    let scratch = &Scratch::new();
    scratch.write("app.c", "volatile int n = 2147483647;\nint main(void) { n = n + 1; }");
    scratch.build(&format!("{compiler} -fsanitize=undefined app.c -o app"));
    let dies = |file: &str| {
        scratch.write("x.supp", file);
        text(&scratch.shell("UBSAN_OPTIONS=suppressions=x.supp ./app")).contains("failed to parse")
    };
    assert!(dies("zz:zzz\n"));
    let hint = suppress(scratch, &["--tool", "ubsan", "--check", "x.supp"], 1).stdout;
    let types: Vec<_> =
        hint.split_once("write ").unwrap().1.split('`').skip(1).step_by(2).collect();
    assert!(types.len() > 30, "{hint}");
    // The remark is about older runtimes. LLVM 22 accepts every type.
    let accepts_all = compiler == "$CLANG" && clang::installed().version >= 22;
    for kind in types {
        let died = dies(&format!("{kind}zzz\n"));
        let remarks = suppress(scratch, &["--tool", "ubsan", "--check", "x.supp"], 0).stdout;
        assert_eq!(remarks.contains("die on it") && !accepts_all, died, "{kind} {remarks}");
    }
}

const THREADS: &str = r#"
#include <pthread.h>
#include <unistd.h>
static int counter;
static void *acme_count(void *unused) { counter++; return unused; }
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static void acme_lock_both(pthread_mutex_t *a, pthread_mutex_t *b) {
    pthread_mutex_lock(a); pthread_mutex_lock(b); pthread_mutex_unlock(b); pthread_mutex_unlock(a);
}
static void *acme_work(void *task) { return ((void *(*)(void *))task)(0); }
void acme_twice(void *(*task)(void *)) {
    pthread_t a, b;
    pthread_create(&a, 0, acme_work, task); usleep(50000); pthread_create(&b, 0, acme_work, task);
    pthread_join(a, 0); pthread_join(b, 0);
}
void acme_run(void) {
    acme_twice(acme_count);
    acme_lock_both(&first, &second); acme_lock_both(&second, &first);
}
"#;

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(tsan(compiler), symbolizer(compiler))]
fn tsan_is_silent_on_the_vendor_and_not_on_a_task_in_its_pool(compiler: &str) {
    let scratch = &Scratch::new();
    scratch.write("vendor/acme/pool.c", THREADS);
    scratch.write(
        "app.c",
        "void acme_run(void), acme_twice(void *(*)(void *));\nlong total;\n\
         void *add(void *unused) { total++; return unused; }\n\
         int main(void) { acme_run(); acme_twice(add); }",
    );
    let build = format!("{compiler} -g -fsanitize=thread app.c vendor/acme/pool.c -o app");
    assert_eq!(build_and_run(scratch, &build).matches("WARNING: ").count(), 3);

    let after = silence(scratch, "tsan");
    assert_eq!(after.matches("WARNING: ").count(), 1, "{after}");
    assert_has(&after, &["'total'"]);
    let file = scratch.read("x.supp");
    assert_has(&file, &["\nrace_top:^acme_count$\n", "\ndeadlock:^acme_lock_both$\n"]);
}

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs("gcc", asan(compiler), symbolizer(compiler))]
fn asan_rules_come_only_on_request(compiler: &str) {
    let scratch = &Scratch::new();
    scratch.write(
        "vendor/acme/copy.c",
        "#include <stdlib.h>\n#include <string.h>\nchar out[64];\n\
         void acme_copy(void) { char *in = calloc(1, 8); memcpy(out, in, 9); free(in); }",
    );
    scratch.write("app.c", "void acme_copy(void);\nint main(void) { acme_copy(); }");
    let build = format!(
        "gcc -w -fno-builtin -shared -fPIC vendor/acme/copy.c -o vendor/libacme.so
         {compiler} -g -fsanitize=address app.c $PWD/vendor/libacme.so -o app"
    );
    assert_has(&build_and_run(scratch, &build), &["heap-buffer-overflow"]);
    assert_eq!(rules(&suppress(scratch, &["a.log"], 0).stdout), [""; 0]);

    assert_lacks(&silence(scratch, "asan"), &["Sanitizer"]);
    assert_eq!(rules(&scratch.read("x.supp")), ["interceptor_via_fun:^acme_copy$"]);
}
