//! `sanlog init`, with a real library that leaks.

use super::{STEPS, init, run, steps};
use crate::common::{Scratch, text};

const FONTS: &str = "#include <fontconfig/fontconfig.h>
int main(void) {
    FcInit();
    for (int n = 9; n--;) {
        FcPattern *pattern = FcPatternCreate();
        FcPatternDestroy(pattern);
    }
}
";

#[apply(test!)]
#[each(compiler = "gcc", "$CLANG")]
#[needs(asan(compiler), symbolizer(compiler), package(compiler, "fontconfig"))]
fn a_vendors_leak_is_silenced_and_a_forgotten_handle_is_not(compiler: &str) {
    let scratch = Scratch::new();
    let build = |source: &str| {
        scratch.write("fonts.c", source);
        scratch
            .build(&format!("{compiler} -g -fsanitize=address $PWD/fonts.c -lfontconfig -o fonts"));
    };
    build(FONTS);
    scratch.write("lsan.supp", "# Not sanlog's.\n");
    let said = init(&scratch, "./fonts");
    assert!(said.contains("git add sanlog.toml sanlog-baseline.json sanlog-lsan.supp\n"), "{said}");
    assert!(said.contains("\n  sanlog run -- ./fonts\nIt passes today"), "{said}");
    assert_eq!(scratch.read("lsan.supp"), "# Not sanlog's.\n");
    assert!(run(&scratch, "run -- ./fonts").assert_status(0, "").findings().is_empty());

    build(&FONTS.replace("FcPatternDestroy(pattern);", ""));
    let ended = run(&scratch, "run -- ./fonts");
    assert_eq!(ended.assert_status(1, "forgotten").findings()[0]["verdict"], "user-bug");
}

/// With the default unwinder, the library's leak and the program's have the same frames.
#[apply(test!)]
#[needs(asan("gcc"), package("gcc", "fontconfig"))]
fn a_forgotten_handle_is_new_beside_a_known_leak_of_the_same_library() {
    let scratch = Scratch::new();
    let mut flags = "--report baseline=known";
    for (source, status) in [
        (FONTS, None),
        (FONTS, Some(0)),
        (&FONTS.replace("FcPatternDestroy(pattern);", ""), Some(1)),
    ] {
        scratch.write("fonts.c", source);
        scratch.build("gcc -g -fsanitize=address $PWD/fonts.c -lfontconfig -o fonts");
        let ended = run(&scratch, &format!("run --excuse {flags} -- ./fonts"));
        ended.assert_status(status.unwrap_or(ended.status), source);
        flags = "--baseline known";
    }
}

#[apply(test!)]
#[needs(asan("gcc"), ubsan("gcc"))]
fn it_writes_what_was_checked_and_overwrites_nothing() {
    let scratch = steps("gcc");
    scratch.build("gcc -w steps.c -o generate");
    let command = "sh -c './generate 0 && ./steps u'";
    init(&scratch, command);
    let settings = scratch.read("sanlog.toml");
    for line in [
        r#"require = ["address", "leak", "undefined"]"#,
        r#"exempt = ["generate"]"#,
        "excuse = true",
    ] {
        assert!(settings.lines().any(|it| it == line), "{settings}");
    }
    run(&scratch, &format!("run -- {command}")).assert_status(0, "");
    scratch.build("gcc -g -w -fsanitize=undefined $PWD/steps.c -o steps");
    run(&scratch, &format!("run -- {command}")).assert_status(1, "the build has lost a flag");

    let again = scratch.sanlog(&["init", "--", "touch", "ran"]).output().unwrap();
    assert!(text(&again).contains("sanlog.toml exists"), "{}", text(&again));
    assert_eq!((again.status.code(), scratch.read("sanlog.toml")), (Some(2), settings));
    assert!(!scratch.path("ran").exists());
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn it_says_what_it_cannot_make_green() {
    let scratch = Scratch::new();
    scratch.write("steps.c", STEPS);
    scratch.build("gcc -w steps.c -o plain; gcc -g -w -fsanitize=address steps.c -o steps");
    let output = scratch.sanlog(&["init", "--", "./plain", "l"]).output().unwrap();
    assert!(text(&output).contains("nothing to gate on"), "{}", text(&output));
    assert_eq!((output.status.code(), scratch.path("sanlog.toml").exists()), (Some(2), false));
    let said = init(&scratch, "./steps l3");
    assert!(said.contains("is not excused") && said.contains("It fails until"), "{said}");
}
