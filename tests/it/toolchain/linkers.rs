//! What linkers say of runtimes and instrumented objects, other than that their symbols are missing.

use super::{assert_flags_mend, assert_mended};

/// The flags that link all of clang's static runtime `name`, found by the name that Debian gives it.
fn whole_runtime(name: &str) -> String {
    let path = format!("$($CLANG -print-file-name=libclang_rt.{name}-x86_64.a)");
    format!("-Wl,--whole-archive {path} -Wl,--no-whole-archive")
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
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), shared_asan(), ubsan("$CLANGXX"))]
fn a_runtime_that_lacks_a_library(linker: &str) {
    let link = format!("$CLANG -fuse-ld={linker} main.c {}", whole_runtime("asan"));
    assert_flags_mend(&[], &link, "runtime-needs-a-library");

    let link = format!(
        "$CLANG -fuse-ld={linker} -fsanitize=undefined,vptr -fsanitize-link-c++-runtime main.c"
    );
    assert_flags_mend(&[], &link, "runtime-needs-a-library");
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), tsan("$CLANG"), shared_asan())]
fn a_static_runtime_in_a_shared_library(linker: &str) {
    let link = format!("$CLANG -fuse-ld={linker} -fsanitize=thread -shared -fPIC main.c");
    let broken = format!("{link} {}", whole_runtime("tsan"));
    assert_mended(&[], &broken, "runtime-in-shared-library", &link);
}

/// lld stops after twenty errors. With one thread, none of those names a symbol in `__tsan`.
#[apply(test!)]
#[needs(links("$CLANG", "lld"), tsan("$CLANG"))]
fn a_static_runtime_whose_symbols_have_plain_names() {
    let link = "$CLANG -fuse-ld=lld -Wl,--threads=1 -fsanitize=thread -shared -fPIC main.c";
    let broken = format!("{link} {}", whole_runtime("tsan"));
    assert_mended(&[], &broken, "runtime-in-shared-library", link);
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("gcc -B$LLVM_BIN/", linker), asan("gcc"))]
fn an_object_that_needs_pic_only_when_instrumented(linker: &str) {
    let files =
        [("fill.c", "void fill(char *); int row(void) { char it[9]; fill(it); return *it; }")];
    let link = format!("gcc -B$LLVM_BIN/ -fuse-ld={linker} -shared -fPIE fill.c");
    let both = format!("{link}; {link} -fsanitize=address");
    assert_flags_mend(&files, &both, "instrumented-object-not-pic");
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), asan("$CLANG"))]
fn a_program_that_is_too_large_only_when_instrumented(linker: &str) {
    let large = "char cells[0x7ff80000], rest[9];
        int main(int count, char **words) { return cells[count] + rest[count]; }";
    let link = format!("$CLANG -fuse-ld={linker} large.c");
    let both = format!("{link}; {link} -fsanitize=address");
    assert_flags_mend(&[("large.c", large)], &both, "instrumented-program-too-large");
}

#[apply(test!)]
#[each(linker = "bfd", "gold", "lld", "mold")]
#[needs(links("$CLANG", linker), asan("$CLANG"), flags("$CLANG", "-fsanitize=fuzzer-no-link"))]
fn links_that_are_given_the_wrong_thing(linker: &str) {
    let link = format!("$CLANG -fuse-ld={linker} main.c");
    let mended = format!("{link} -fsanitize=address");
    let rule = if linker == "lld" { "flag-given-to-linker" } else { "flag-taken-for-filter" };
    assert_mended(&[], &format!("{link} -Wl,-fsanitize=address"), rule, &mended);

    let foreign = "$CLANG -m32 -c main.c -o asan_rtl.cpp.o; ar rc libasan.a asan_rtl.cpp.o";
    let broken = format!("{foreign}; {link} -Wl,--whole-archive libasan.a -Wl,--no-whole-archive");
    assert_mended(&[], &broken, "runtime-of-another-architecture", &mended);

    let target =
        "#if NAMED\nextern \"C\"\n#endif\nint LLVMFuzzerTestOneInput(char *, long) { return 0; }";
    let link = format!("$CLANGXX -fuse-ld={linker} -fsanitize=fuzzer target.cpp");
    assert_mended(
        &[("target.cpp", target)],
        &link,
        "fuzz-target-missing",
        &format!("{link} -DNAMED"),
    );
}

#[apply(test!)]
#[each(linker = "bfd", "lld")]
#[needs(links("$CLANG", linker), shared_asan(), clang_since(19, "for lld's check of exports"))]
fn scripts_that_hide_or_discard_what_the_runtime_needs(linker: &str) {
    let files = [
        (
            "user.c",
            "extern int (*pick)(char **); int main(int count, char **words) { return pick(words); }",
        ),
        ("local.map", "{ local: *; };"),
        (
            "discard.ld",
            "SECTIONS { /DISCARD/ : { *(.text.asan.module_ctor) } } INSERT BEFORE .text;",
        ),
    ];
    let clang = format!("$CLANG -fuse-ld={linker} -fsanitize=address");
    let link = format!("{clang} -shared -fPIC main.c -o libmain.so; {clang} user.c libmain.so");
    for flag in ["--version-script=local.map", "--exclude-libs,ALL"] {
        let broken = format!("{link} -Wl,{flag}");
        assert_mended(
            &files,
            &broken,
            "runtime-hidden-by-link",
            &format!("{broken} -shared-libsan"),
        );
    }
    assert_mended(
        &files,
        &format!("{link} -Wl,-T,discard.ld"),
        "sanitizer-section-discarded",
        &link,
    );
}

#[apply(test!)]
#[needs(links("$CLANG", "lld"), ubsan("$CLANGXX"))]
fn cfi_beside_an_object_without_it() {
    let class = "struct Cell { virtual int size() { return 0; } };";
    let (app, cell) = (
        format!("{class} Cell *make(); int main() {{ return make()->size(); }}"),
        format!("{class} Cell *make() {{ return new Cell; }}"),
    );
    let build = |flags| {
        let clang = "$CLANGXX -flto=thin -fvisibility=hidden";
        format!("{clang} -c cell.cpp {flags}; {clang} -fuse-ld=lld -fsanitize=cfi app.cpp cell.o")
    };
    let files = [("app.cpp", &*app), ("cell.cpp", &*cell)];
    assert_mended(&files, &build(""), "cfi-with-unsplit-objects", &build("$ADVICE"));
}
