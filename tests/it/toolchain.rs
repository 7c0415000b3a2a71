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
