//! The sentence and the picture of a bad access, against what real runtimes print.

use super::{logs, unwrapped};
use crate::common::Scratch;

const PROGRAM: &str = r#"
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

int table[5];

int main(int argc, char **argv) {
    char *volatile small = malloc(10);
    char *volatile large = malloc(4000);
    char local[12], text[64] = "";
    char *volatile escaped = local;
    volatile size_t thirty = 30;
    const char *bug = argv[1];
    if (!strcmp(bug, "end")) small[10] = 1;
    if (!strcmp(bug, "straddle")) return *(int *)(small + 8);
    if (!strcmp(bug, "before")) return large[-3];
    if (!strcmp(bug, "memcpy")) memcpy(small, text, thirty);
    if (!strcmp(bug, "freed")) return free(large), *(short *)(large + 2000);
    if (!strcmp(bug, "local")) escaped[13] = 1;
    if (!strcmp(bug, "global")) return table[argc + 3];
    if (!strcmp(bug, "poison")) {
        ASAN_POISON_MEMORY_REGION(small, 8);
        small[2] = 1;
    }
    return 0;
}
"#;

/// A bug, what is said of it, and its bytes with the access under them.
const CASES: [(&str, &str, [&str; 2]); 8] = [
    (
        "end",
        "Writes 1 byte just past the end of the 10-byte heap block. \
         Shadow byte 02 marks 2 of 8 bytes as valid, then fa marks the redzone around heap blocks.",
        ["......[==========].......", "                  ^"],
    ),
    (
        "straddle",
        "Reads 4 bytes at offset 8 of the 10-byte heap block, running 2 bytes past its end.",
        ["......[==========]........", "               ^^ ^^"],
    ),
    (
        "before",
        "Reads 1 byte, starting 3 bytes before the 4,000-byte heap block.",
        [".........[======~======]......", "      ^"],
    ),
    (
        "memcpy",
        "Writes 30 bytes; the first bad one is just past the end of the 10-byte heap block.",
        ["......[==========].......", "                  ^"],
    ),
    (
        "freed",
        "Reads 2 bytes at offset 2,000 of the 4,000-byte heap block. \
         Shadow byte fd marks freed heap memory.",
        ["......[xxxxxx~xxxxxxxxxxxxxx~xxxxxx]......", "                    ^^"],
    ),
    (
        "local",
        "Writes 1 byte, starting 1 byte past the end of the 12-byte local variable 'local'.",
        ["......[============]........", "                     ^"],
    ),
    (
        "global",
        "Reads 4 bytes just past the end of the 20-byte global variable 'table'.",
        ["[====================]..........", "                      ^^^^"],
    ),
    (
        "poison",
        "Shadow byte f7 marks memory that the program itself poisoned.",
        ["......[xxxxxxxx==]......", "         ^"],
    ),
];

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler))]
fn accesses_are_described_and_drawn_alike_under_both_compilers(compiler: &str) {
    let scratch = Scratch::new();
    scratch.write("bugs.c", PROGRAM);
    scratch.build(&format!("{compiler} -g -w -fsanitize=address bugs.c -o bugs"));
    for (bug, sentence, [bytes, carets]) in CASES {
        scratch.shell(&format!("ASAN_OPTIONS=symbolize=0 ./bugs {bug} 2> bug.log"));
        let output = scratch.rendered(&["triage", "bug.log", "--full"], "text");
        let context = format!("{bug} under {compiler}:\n{output}");
        assert!(unwrapped(&output).contains(sentence), "{context}");

        let lines: Vec<&str> = output.lines().collect();
        let picture = lines.windows(2).find(|pair| pair[1].ends_with('^'));
        let drawn = picture.and_then(|pair| pair[1].get(pair[0].find(bytes)?..));
        assert_eq!(drawn, Some(carets), "{context}");
    }
}

#[apply(test!)]
fn a_distant_block_is_not_taken_for_the_target() {
    let log = logs::use_after_free("drain", 14)
        .replace("0x504000000014", "0x50400000102e")
        .replace("4 bytes inside of", "4086 bytes after");
    let output = logs::with(&log).rendered(&["triage", "build.log", "--full"], "text");
    let doubt = "4,086 bytes past the end of the 40-byte heap block. That is merely the nearest";
    assert!(unwrapped(&output).contains(doubt) && !output.contains('^'), "{output}");
}
