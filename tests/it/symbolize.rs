//! Tests of `sanlog symbolize`, and of what a triage resolves by itself.

mod agreement;

use crate::common::{Scratch, text};

const POOL: &str = "\
#include <cstdlib>
namespace pool {
__attribute__((always_inline)) inline int peek(volatile int *slots) { return slots[4]; }
__attribute__((noinline)) int drain(int *slots) { return peek(slots) + 1; }
}
";
const MAIN: &str = "\
namespace pool { int drain(int *); }
int main() { return pool::drain(new int[4]) + 1; }
";

/// A folder with the sources, in which `script` has built `app`, whose bare report is `bare.log`.
fn crashed(compiler: &str, script: &str) -> Scratch {
    let dir = Scratch::new();
    dir.write("pool.cpp", POOL);
    dir.write("main.cpp", MAIN);
    dir.build(&format!(
        "cxx=\"{compiler} -O1 -fsanitize=address -Wl,--build-id\"\n{script}\n\
         ! ASAN_OPTIONS=symbolize=0 ./app 2> bare.log"
    ));
    dir
}

const PLAIN: &str = "$cxx -g pool.cpp main.cpp -o app";

/// Standard output and standard error of a `sanlog symbolize` that succeeds.
fn symbolize(dir: &Scratch, args: &[&str]) -> (String, String) {
    let mut command = dir.sanlog(&["symbolize"]);
    let output = command.args(args).env("DEBUGINFOD_CACHE_PATH", dir.path("cache")).unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_resolved(log: &str, case: &str) {
    for (number, function, place) in [
        ("#0 ", " in pool::peek(int volatile*) ", "pool.cpp:3"),
        ("#1 ", " in pool::drain(int*) ", "pool.cpp:4"),
        ("#2 ", " in main ", "main.cpp:2"),
        ("SUMMARY: ", " in pool::peek(int volatile*)", "pool.cpp:3"),
    ] {
        let found =
            log.lines().any(|line| [number, function, place].iter().all(|p| line.contains(p)));
        assert!(found, "{case}: no {number}{function}{place} in\n{log}");
    }
}

#[apply(test!)]
#[each(compiler = "g++", "$CLANGXX")]
#[needs(asan(compiler), "$LLVM_BIN/llvm-dwp", objcopy_with_zstd(), "readelf", "strip")]
fn every_layout_of_debug_information_is_read(compiler: &str) {
    const DETACH: &str = "$cxx -g pool.cpp main.cpp -o app; objcopy --only-keep-debug app app.debug
        strip app; id=$(readelf -n app | sed -n 's/.*Build ID: //p')";
    let layouts = [
        "$cxx -gdwarf-4 -no-pie pool.cpp main.cpp -o app".to_owned(),
        "$cxx -gdwarf-5 -gz -pie -fPIE pool.cpp main.cpp -o app".to_owned(),
        format!("{PLAIN}; objcopy --compress-debug-sections=zstd app"),
        "$cxx -g -shared -fPIC pool.cpp -o libpool.so; $cxx -g main.cpp $PWD/libpool.so -o app"
            .into(),
        "$cxx -g -gsplit-dwarf -c pool.cpp main.cpp; $cxx pool.o main.o -o app".into(),
        "$cxx -gdwarf-4 -gsplit-dwarf -c pool.cpp main.cpp; $cxx pool.o main.o -o app
         $LLVM_BIN/llvm-dwp pool.dwo main.dwo -o app.dwp; rm *.dwo"
            .into(),
        format!("{DETACH}; objcopy --add-gnu-debuglink=app.debug app"),
        format!("{DETACH}; objcopy -R .note.gnu.build-id --add-gnu-debuglink=app.debug app"),
        format!("{DETACH}; mkdir -p cache/$id; mv app.debug cache/$id/debuginfo"),
        format!("{DETACH}; mkdir -p kept/.build-id/xx; mv app.debug kept/.build-id/xx/$id.debug"),
    ];
    for layout in &layouts {
        let dir = crashed(compiler, &format!("mkdir kept; {layout}"));
        let (log, _) = symbolize(&dir, &["bare.log", "--binaries", "kept"]);
        assert_resolved(&log, &format!("{compiler}: {layout}"));
    }
}

#[apply(test!)]
#[needs(asan("g++"))]
fn a_symbol_table_gives_names_and_keeps_the_module() {
    let dir = crashed("g++", "$cxx pool.cpp main.cpp -o app");
    let (log, notes) = symbolize(&dir, &["bare.log"]);
    assert!(
        log.contains(&format!(" in pool::drain(int*) ({}+0x", dir.path("app").display())),
        "{log}"
    );
    assert_eq!(notes.matches("app: frames have no source lines").count(), 1, "{notes}");
    dir.write("named.log", &log);
    assert_eq!(symbolize(&dir, &["named.log"]).0, log);
}

#[apply(test!)]
#[needs(asan("$CLANGXX"))]
fn another_build_is_never_used() {
    let dir = crashed("$CLANGXX", PLAIN);
    dir.build(
        "mkdir -p kept/x; mv app kept/x/renamed
        $CLANGXX -g -Wl,--build-id pool.cpp main.cpp -o app",
    );
    let (log, notes) = symbolize(&dir, &["bare.log"]);
    let own = |log: &str| log.lines().filter(|line| line.contains("/app+0x")).count();
    assert_eq!(own(&log), own(&dir.read("bare.log")));
    assert_eq!(notes.matches("is another build").count(), 1, "{notes}");
    let (log, _) = symbolize(&dir, &["bare.log", "--binaries", "kept"]);
    assert_resolved(&log, "renamed");

    // A triage speaks of the other build only when a frame lacks its function.
    dir.write("named.log", log);
    let warns = |log| text(&dir.shell(&format!("$SANLOG triage {log}"))).contains("another build");
    assert!(warns("bare.log") && !warns("named.log"));
}

#[apply(test!)]
#[needs(asan("g++"))]
fn without_a_build_id_nothing_is_guessed() {
    let dir = crashed("g++", PLAIN);
    dir.build("mkdir -p kept/a kept/b; mv app kept/a; g++ -g pool.cpp main.cpp -o kept/b/app");
    let (log, notes) = symbolize(&dir, &["bare.log", "--binaries", "kept"]);
    assert!(!log.contains("pool.cpp") && notes.contains("no build id to choose"), "{log}{notes}");
    let (log, _) = symbolize(&dir, &["bare.log", "--binaries", "kept/a"]);
    assert_resolved(&log, "one candidate");

    dir.build("sed -n '/#0 .*app+/s/  (/ in elsewhere(int) (/p' bare.log > other.log");
    let (log, notes) = symbolize(&dir, &["other.log", "--binaries", "kept/a"]);
    assert_eq!(log, dir.read("other.log"));
    assert!(notes.contains("another function than `elsewhere(int)`"), "{notes}");
}

#[apply(test!)]
#[each(compiler = "g++", "$CLANGXX")]
#[needs(asan(compiler))]
fn a_triage_trusts_a_build_id_or_a_named_folder(compiler: &str) {
    let dir = crashed(compiler, PLAIN);
    let line = |args: &[&str]| dir.findings(args)[0]["location"]["line"].as_u64();
    let has_id = dir.read("bare.log").contains("BuildId");
    assert_eq!(line(&["triage", "bare.log"]), has_id.then_some(3), "{compiler}");
    assert_eq!(line(&["triage", "bare.log", "--binaries", "."]), Some(3), "{compiler}");
}

#[apply(test!)]
#[needs(asan("g++"), "gzip")]
fn interleaved_streams_keep_their_bytes_and_their_own_numbers() {
    let dir = crashed("g++", PLAIN);
    let (bare, resolved) = (dir.read("bare.log"), symbolize(&dir, &["bare.log"]).0);
    let dress = |stream: usize, second: usize, line: &str| {
        let time = format!("#12 10:00:{:02}.5 \x1b[1m{stream}: ", second % 60);
        [time.as_bytes(), b"\xff ", line.as_bytes(), b"\x1b[0m\r\n"].concat()
    };
    let lines: Vec<_> = bare.lines().collect();
    let mut log = Vec::new();
    for at in 0..=lines.len() {
        log.extend(lines.get(at).map(|line| dress(1, at, line)).unwrap_or_default());
        log.extend(at.checked_sub(1).map(|at| dress(2, at, lines[at])).unwrap_or_default());
    }
    let out = dir.sanlog(&["symbolize"]).write_stdin(log.clone()).unwrap().stdout;
    for stream in [1, 2] {
        let out = out.iter().map(|&byte| char::from(byte)).collect::<String>();
        let mark = format!("\x1b[1m{stream}: \u{ff} ");
        let own = out.split_terminator("\x1b[0m\r\n").filter_map(|line| line.split_once(&mark));
        assert_eq!(
            own.map(|(_, text)| text).collect::<Vec<_>>(),
            resolved.lines().collect::<Vec<_>>()
        );
    }
    dir.write("mixed.log", log);
    assert_eq!(dir.shell("gzip mixed.log; $SANLOG symbolize mixed.log.gz").stdout, out);
}

#[apply(test!)]
#[needs(tsan("$CLANG"))]
fn thread_sanitizer_frames_keep_their_form() {
    let dir = Scratch::new();
    dir.write(
        "race.c",
        "#include <pthread.h>\nstatic pthread_mutex_t lock;\n\
         __attribute__((always_inline)) static void leave(void) { pthread_mutex_unlock(&lock); }\n\
         int main(void) { leave(); }\n",
    );
    dir.build(
        "$CLANG -g -fsanitize=thread race.c -o app; ! TSAN_OPTIONS=symbolize=0 ./app 2> bare.log",
    );
    let (log, _) = symbolize(&dir, &["bare.log"]);
    for (start, place) in
        [("    #1 leave /", "race.c:3:58 (app+0x"), ("    #2 main /", "race.c:4:18 (app+0x")]
    {
        assert!(log.lines().any(|line| line.starts_with(start) && line.contains(place)), "{log}");
    }
}

#[apply(test!)]
#[needs("rustc", "cc", "nm", "awk")]
fn rust_names_are_demangled() {
    let dir = Scratch::new();
    dir.write("pool.rs", "#[inline(never)]\npub fn claim() {}\n#[no_mangle]\nfn f() { claim() }\n");
    dir.build(
        r#"rustc -g --crate-type cdylib pool.rs
        nm libpool.so | awk '/pool.*claim/ { print "  #0 0x1  (libpool.so+0x" $1 ")" }' > bare.log"#,
    );
    let (log, _) = symbolize(&dir, &["bare.log"]);
    assert!(log.contains(" in pool::claim /") && log.contains("pool.rs:2"), "{log}");
}

#[cfg(unix)]
#[apply(test!)]
#[needs("gcc", "objcopy")]
fn what_is_no_sound_binary_leaves_its_frames_alone() {
    let dir = Scratch::new();
    dir.build(
        "mkfifo fifo; mkdir folder; echo text > text; truncate -s 20G huge; : > empty
        echo 'int main(){}' | gcc -g -xc - -o whole; head -c 3000 whole > cut
        head -c 500 /dev/zero | tr '\\0' '\\376' > junk
        objcopy --update-section .debug_info=junk whole garbled",
    );
    let modules = ["fifo", "folder", "text", "huge", "empty", "cut", "garbled", "absent"];
    let log: String =
        modules.iter().map(|name| format!("    #0 0x1  ({name}+0x10)\n").repeat(2)).collect();
    let log = format!("\u{feff}<testsuite>\n{log}{}", "x".repeat(3 << 20));
    dir.write("bare.log", &log);
    let (out, notes) = symbolize(&dir, &["bare.log"]);
    assert!(out == log);
    assert_eq!(notes.lines().count(), modules.len(), "{notes}");
    assert!(notes.contains("fifo is not a regular file"), "{notes}");
}

#[apply(test!)]
fn a_log_that_cannot_be_read_is_trouble() {
    let dir = Scratch::new();
    for script in
        ["$SANLOG symbolize absent.log", "$SANLOG symbolize .", "$SANLOG symbolize < /dev/null"]
    {
        let output = dir.shell(script);
        assert_eq!(output.status.code(), Some(2), "{script}: {}", text(&output));
    }
}
