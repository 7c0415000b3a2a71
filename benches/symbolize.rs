//! Compares `sanlog symbolize` with llvm-symbolizer and asan_symbolize.py on GoogleTest.
//!
//! It needs clang, GCC, LLVM's tools, hyperfine and GoogleTest's sources in /usr/src/googletest.

#[path = "../tests/it/common/clang.rs"]
mod clang;

use std::fs;
use std::path::Path;
use std::process::Command;

const FRAMES: usize = 5000;
const FRAMES_PER_STACK: usize = 10;

fn main() {
    for compiler in [&clang::installed().cxx(), "g++"] {
        let name = Path::new(compiler).file_name().unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&folder).unwrap();
        println!("GoogleTest, {compiler} -O2 -g, {FRAMES} frames");
        prepare(&folder, compiler);
        let llvm = "$LLVM_BIN/llvm-symbolizer --obj=app < offsets";
        let sanlog = concat!(env!("CARGO_BIN_EXE_sanlog"), " symbolize bare.log");
        compare(&shell(&folder, sanlog), &shell(&folder, llvm));
        let script = "ASAN_SYMBOLIZER_PATH=$LLVM_BIN/llvm-symbolizer \
            $(command -v asan_symbolize-$CLANG_VERSION || echo asan_symbolize) -d < bare.log";
        for (name, command) in
            [("sanlog", sanlog), ("llvm-symbolizer", llvm), ("asan_symbolize.py", script)]
        {
            println!("  {name:18} {:5.0} ms of CPU", cpu_seconds(&folder, command) * 1e3);
        }
    }
}

/// Builds the program, and a log of calls that are spread evenly over its code.
fn prepare(folder: &Path, compiler: &str) {
    let build =
        format!("{compiler} -O2 -g -I$G -I$G/include $G/src/gtest-all.cc $G/src/gtest_main.cc");
    shell(folder, &format!("G=/usr/src/googletest/googletest; [ -e app ] || {build} -o app"));
    let code = shell(folder, "objdump -d -j .text app");
    let calls = code.lines().filter(|line| line.contains("\tcall"));
    let calls: Vec<_> = calls.filter_map(|line| line.trim().split(':').next()).collect();
    assert!(calls.len() >= FRAMES, "only {} calls", calls.len());

    let (mut offsets, mut log) = (String::new(), String::new());
    for frame in 0..FRAMES {
        let (offset, number) = (calls[frame * calls.len() / FRAMES], frame % FRAMES_PER_STACK);
        offsets += &format!("0x{offset}\n");
        log += &format!("    #{number} 0x{:x}  ({}/app+0x{offset})\n", frame + 1, folder.display());
    }
    fs::write(folder.join("offsets"), offsets).unwrap();
    fs::write(folder.join("bare.log"), log).unwrap();
}

/// A frame agrees when the function, file and line of all its inlined calls do.
fn compare(ours: &str, theirs: &str) {
    let ours: Vec<Vec<_>> = ours.lines().map(|line| line.trim().splitn(3, ' ').collect()).collect();
    let (mut same, mut same_but_mangled) = (0, 0);
    for (ours, theirs) in ours.chunk_by(|a, b| a[1] == b[1]).zip(theirs.split("\n\n")) {
        let theirs: Vec<_> = theirs.lines().collect();
        let agree = |excuse_mangled: bool| {
            ours.len() * 2 == theirs.len()
                && ours.iter().zip(theirs.chunks(2)).all(|(ours, theirs)| {
                    // A report shows neither a line 0 nor a column in it.
                    let place = theirs[1].split(":0").next().unwrap();
                    let text = ours[2].strip_prefix(&format!("in {} ", theirs[0]));
                    text.is_some_and(|text| text == place || place == "??" && text.starts_with('('))
                        || excuse_mangled && theirs[0].starts_with("_Z") && ours[2].ends_with(place)
                })
        };
        if agree(false) {
            same += 1;
        } else if agree(true) {
            same_but_mangled += 1;
        } else {
            println!("  differs: {ours:?}\n     llvm: {theirs:?}");
        }
    }
    println!("  {same} identical, {same_but_mangled} more but for names that LLVM leaves mangled");
}

/// The mean of user and system time, children included.
fn cpu_seconds(folder: &Path, command: &str) -> f64 {
    shell(folder, &format!("hyperfine -w1 -r5 --export-json times.json '{command}'"));
    let json = fs::read_to_string(folder.join("times.json")).unwrap();
    let result = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["results"][0];
    result["user"].as_f64().unwrap() + result["system"].as_f64().unwrap()
}

fn shell(folder: &Path, script: &str) -> String {
    let mut sh = Command::new("sh");
    sh.args(["-c", script]).envs(clang::installed().variables());
    let output = sh.current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
