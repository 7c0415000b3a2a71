//! Failed links, by real compilers and each of the four linkers.

use serde_json::Value;

use crate::common::Scratch;

const PROGRAM: &str = "static int first(char **words) { return words[0][0]; }\n\
    int (*pick)(char **) = first;\n\
    int main(int argc, char **argv) { return pick(argv) + argc; }\n";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("main.c", PROGRAM);
    scratch
}

/// The findings in the output of `script`, which must fail.
fn triage(scratch: &Scratch, script: &str) -> Vec<Value> {
    let output = scratch.shell(&format!("{script} > build.log 2>&1"));
    assert!(!output.status.success(), "{}", scratch.read("build.log"));
    scratch.findings(&["triage", "build.log"])
}

/// Checks the findings when `make` runs the link `command` with `linker`, after `compile`.
fn with_linker(linker: &str, compile: &str, command: &str, check: impl Fn(&[Value], &str)) {
    let scratch = project();
    scratch.write("Makefile", format!("out:\n\t{compile}\n\t{command} -fuse-ld={linker}\n"));
    check(&triage(&scratch, "make"), &scratch.read("build.log"));
}

fn assert_one_link(findings: &[Value], cause: &str, symbol: &str, log: &str) {
    let [finding] = findings else { panic!("{} findings in\n{log}", findings.len()) };
    assert_eq!(finding["cause"], cause, "{log}");
    assert_eq!(finding["confidence"] == "high", cause != "compiler-mix", "{log}");
    assert_eq!(
        (&finding["tool"], &finding["kind"]),
        (&"linker".into(), &"undefined-symbol".into())
    );
    assert!(finding["symbols"].as_array().unwrap().contains(&symbol.into()), "{log}");
}

/// The target and cause of each finding, sorted.
fn causes(findings: &[Value]) -> Vec<(&str, &str)> {
    let mut causes: Vec<_> = (findings.iter())
        .map(|f| (f["target"].as_str().unwrap_or_default(), f["cause"].as_str().unwrap()))
        .collect();
    causes.sort_unstable();
    causes
}

fn findings_in(log: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write("build.log", log);
    scratch.findings(&["triage", "build.log"])
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), "make")]
fn a_link_without_the_flag(linker: &str) {
    with_linker(
        linker,
        "$(CLANG) -fsanitize=address -c main.c",
        "$(CLANG) main.o -o app",
        |f, log| {
            assert_one_link(f, "runtime-not-linked", "__asan_init", log);
            assert!(f[0]["fix"].as_str().unwrap().starts_with("Add -fsanitize=address to"));
        },
    );
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), "make")]
fn a_shared_library_with_z_defs(linker: &str) {
    with_linker(
        linker,
        "$(CLANG) -fsanitize=thread -fPIC -c main.c",
        "$(CLANG) -fsanitize=thread -shared -Wl,-z,defs main.o -o libmain.so",
        |findings, log| assert_one_link(findings, "no-undefined", "__tsan_init", log),
    );
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(
    clang_since(17, "for -fsanitize=function in C"),
    ubsan("gcc"),
    links("gcc -B$LLVM_BIN/", linker),
    "make"
)]
fn objects_of_clang_linked_by_gcc(linker: &str) {
    // GCC looks for lld under its plain name only.
    with_linker(
        linker,
        "$(CLANG) -fsanitize=function -c main.c",
        "gcc -B$(LLVM_BIN)/ -fsanitize=undefined main.o -o app",
        |f, log| assert_one_link(f, "compiler-mix", "__ubsan_handle_function_type_mismatch", log),
    );
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(asan("$CLANG"), links("$CLANG", linker), "make")]
fn an_ordinary_undefined_symbol_is_no_finding(linker: &str) {
    with_linker(
        linker,
        "$(CLANG) -fsanitize=address -Dmain=asan_main -c main.c",
        "$(CLANG) -fsanitize=address main.o -o app",
        |findings, log| assert!(findings.is_empty() && log.contains("undefined"), "{log}"),
    );
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), "make")]
fn a_missing_runtime_is_one_finding_without_its_symbols(linker: &str) {
    with_linker(
        linker,
        "$(CLANG) -fsanitize=address -c main.c",
        "$(CLANG) -fsanitize=address -resource-dir=usr/lib/llvm-$(CLANG_VERSION)/none main.o -o app",
        |findings, log| assert_eq!(causes(findings), [("", "runtime-not-installed")], "{log}"),
    );
}

#[apply(test!)]
#[needs(asan("$CLANG"), "cmake", "ninja")]
fn each_link_that_ninja_fails_has_its_own_cause() {
    let scratch = project();
    scratch.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(two C)\n\
         add_compile_options(-fsanitize=address)\nadd_executable(app main.c)\n\
         add_library(part SHARED main.c)\n\
         target_link_options(part PRIVATE -fsanitize=address LINKER:-z,defs)\n",
    );
    scratch.build("CC=$CLANG cmake -G Ninja -B build");
    let findings = triage(&scratch, "ninja -C build -k 0");
    assert_eq!(causes(&findings), [("app", "runtime-not-linked"), ("libpart.so", "no-undefined")]);
}

#[apply(test!)]
fn links_whose_lines_are_mixed_are_told_apart() {
    let findings = findings_in(
        "clang a.o -o app\n\
         clang -fsanitize=address -shared -Wl,-z,defs b.o -o libb.so\n\
         b.o:b.c:function g: error: undefined reference to '__asan_init'\n\
         a.o:a.c:function f: error: undefined reference to '__asan_init'\n\
         clang: error: linker command failed with exit code 1\n\
         clang: error: linker command failed with exit code 1\n\
         make: *** [Makefile:2: app] Error 1\n\
         make: *** Waiting for unfinished jobs....\n\
         make: *** [Makefile:4: libb.so] Error 1\n",
    );
    assert_eq!(causes(&findings), [("app", "runtime-not-linked"), ("libb.so", "no-undefined")]);
}

#[apply(test!)]
fn a_link_with_no_last_line_ends_at_the_next_failure() {
    let findings = findings_in(
        "FAILED: a.exe\nlld-link: error: undefined symbol: __asan_init\n\
         FAILED: b.exe b.pdb\nlld-link: error: undefined symbol: __asan_init\n",
    );
    let cause = "runtime-not-linked";
    assert_eq!(causes(&findings), [("a.exe", cause), ("b.exe", cause)]);
}

#[apply(test!)]
fn xcodes_list_of_issues_is_no_second_link() {
    let findings = findings_in(
        "Ld /build/Debug/app normal arm64\n\
         Undefined symbols for architecture arm64:\n\
         \"___asan_init\", referenced from:\n_asan.module_ctor in a.o\n\
         ld: symbol(s) not found for architecture arm64\n\
         Undefined symbol: ___asan_init\n",
    );
    assert_eq!(causes(&findings), [("/build/Debug/app", "runtime-not-linked")]);
}

#[apply(test!)]
fn the_fix_asks_only_for_the_sanitizers_that_are_missing() {
    let symbols = [
        "__sanitizer_cov_trace_pc",
        "__sanitizer_print_stack_trace",
        "__tsan_init",
        "__ubsan_handle_add_overflow",
    ];
    let log = symbols.map(|symbol| format!("mold: error: undefined symbol: {symbol}\n")).concat();
    let fix = &findings_in(&log)[0]["fix"];
    assert!(fix.as_str().unwrap().starts_with("Add -fsanitize=undefined,thread to"), "{fix}");
}

/// Runs `broken`, which must give the one finding of `rule`, and then `mend`, in which
/// `$ADVICE` is the last command or flag that the finding advises.
fn assert_mended(files: &[(&str, &str)], broken: &str, rule: &str, mend: &str) {
    let scratch = project();
    files.iter().for_each(|(name, text)| drop(scratch.write(name, text)));
    scratch.write("broken.sh", format!("set -ex\n{broken}"));
    let findings = triage(&scratch, "sh broken.sh");
    let rules = Vec::from_iter(findings.iter().map(|it| &it["rule"]));
    assert_eq!(rules, [rule], "{}", scratch.read("build.log"));
    let fix = findings[0]["fix"].as_str().unwrap();
    let advice = fix.lines().rfind(|line| line.starts_with("  ")).unwrap_or_default();
    scratch.build(&mend.replace("$ADVICE", advice));
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), tsan("$CLANGXX"))]
fn a_definition_that_a_runtime_has_too(linker: &str) {
    let fuzzer = format!("$CLANG -fuse-ld={linker} main.c -fsanitize=fuzzer");
    assert_mended(&[], &fuzzer, "fuzzer-main-clashes", &format!("{fuzzer}-no-link"));

    let new = "#include <cstdlib>
        #if !GUARDED || !__has_feature(thread_sanitizer) && !__has_feature(memory_sanitizer)
        void *operator new(std::size_t size) { return malloc(size); }
        #endif
        int main() {}";
    let link = format!("$CLANGXX -fuse-ld={linker} -fsanitize=thread new.cpp");
    assert_mended(&[("new.cpp", new)], &link, "operator-new-clashes", &format!("{link} -DGUARDED"));
}

#[apply(test!)]
#[each(compiler = "g++", "$CLANGXX")]
#[needs(ubsan(compiler), asan(compiler))]
fn a_build_whose_only_sign_is_its_flag(compiler: &str) {
    let class = "struct Cell { virtual int size(); }; Cell *make();";
    let library =
        format!("{class} int Cell::size() {{ return 0; }} Cell *make() {{ return new Cell; }}");
    let program = format!("{class} int main() {{ return make()->size(); }}");
    let link =
        format!("{compiler} -c -fno-rtti cell.cpp; {compiler} -fsanitize=undefined app.cpp cell.o");
    let files = [("cell.cpp", &*library), ("app.cpp", &*program)];
    assert_mended(&files, &link, "vptr-check-needs-typeinfo", &format!("{link} $ADVICE"));

    let assembly = r#"void mix() { long a = 0, b = 0, c = 0, d = 0;
        __asm__ volatile("" :: "m"(a), "m"(b), "m"(c), "m"(d) : "rax", "rbx", "rcx", "rdx", "rsi",
            "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"); }"#;
    let compile = format!("{compiler} -fsanitize=address -c mix.cpp");
    assert_mended(
        &[("mix.cpp", assembly)],
        &compile,
        "assembly-out-of-registers",
        &format!("{compile} $ADVICE"),
    );
}

#[apply(test!)]
#[needs(tsan("g++"))]
fn gccs_warning_about_a_fence_is_an_error() {
    let fence =
        "#include <atomic>\nvoid wait() { std::atomic_thread_fence(std::memory_order_acquire); }";
    let compile = "g++ -O2 -Werror -fsanitize=thread -c fence.cpp";
    assert_mended(
        &[("fence.cpp", fence)],
        compile,
        "tsan-warning-is-an-error",
        &format!("{compile} $ADVICE"),
    );
}

#[apply(test!)]
#[needs(ubsan("$CLANG"))]
fn the_runtime_that_is_advised_for_ubsan_exists() {
    let host = "#include <dlfcn.h>\n#include <stdio.h>
        int main(void) { return !dlopen(\"./libadd.so\", RTLD_NOW) && puts(dlerror()); }";
    let files = [("host.c", host), ("add.c", "int add(int a, int b) { return a + b; }")];
    let run = "$CLANG -fsanitize=undefined -shared -fPIC add.c -o libadd.so; $CLANG host.c -o COMMAND; ./COMMAND";
    assert_mended(&files, run, "loader-lacks-ubsan", "PATH=$PWD:$LLVM_BIN:$PATH; $ADVICE");
}

#[apply(test!)]
#[needs(flags("$CLANG", "-fsanitize=fuzzer-no-link,address"), symbolizer("$CLANG"))]
fn libfuzzers_own_stack_and_an_interceptors_frame_lead_to_the_caller() {
    for (body, kind) in
        [("abort();", "fuzz-deadly-signal"), ("getcwd(malloc(1), 99);", "heap-buffer-overflow")]
    {
        let scratch = Scratch::new();
        let target = format!(
            "#include <stdlib.h>\n#include <unistd.h>\nint LLVMFuzzerTestOneInput(void *data, long size) {{ {body} return 0; }}"
        );
        scratch.write("target.c", target);
        scratch.build("$CLANG -g -w -fsanitize=fuzzer,address $PWD/target.c");
        let [finding] = &triage(&scratch, "./a.out -runs=9")[..] else {
            panic!("{}", scratch.read("build.log"))
        };
        let found = [&finding["kind"], &finding["verdict"], &finding["location"]["function"]];
        assert_eq!(found, [kind, "user-bug", "LLVMFuzzerTestOneInput"]);
    }
}

#[apply(test!)]
#[needs(ubsan("$CLANG"))]
fn checks_that_share_a_message_or_stand_on_adjacent_lines_stay_apart() {
    let scratch = Scratch::new();
    let program = "void take(int *_Nonnull it) {} int *_Nonnull same(int *it) { return it; }
        int main(int count, char **words) { int *none = 0; take(same(none)); count += 0x7fffffff; return 1 | 1 << count; }";
    scratch.write("a.c", program);
    for (flags, kinds) in [
        ("nullability-arg,nullability-return", ["nullability-arg", "nullability-return"]),
        ("undefined -fsanitize-minimal-runtime", ["add-overflow", "shift-out-of-bounds"]),
    ] {
        scratch.build(&format!("$CLANG -w -fsanitize={flags} a.c"));
        let findings = triage(&scratch, "./a.out");
        let mut found = Vec::from_iter(findings.iter().map(|it| it["kind"].as_str().unwrap()));
        found.sort_unstable();
        assert_eq!(found, kinds, "{}", scratch.read("build.log"));
    }
}
