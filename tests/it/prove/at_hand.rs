//! What the repository, packages, exports and headers show without a rerun.

use super::{ASAN, assert_says, findings, project, result, say, verdicts};
use crate::common::Scratch;

/// Builds `app` from `body`, with the library in `folder`.
fn rebuild(scratch: &Scratch, body: &str, folder: &str) {
    let program = format!(
        "#include <kit.h>\nint main(void) {{\n    for (int n = 9; n--;) {{ {body} }}\n}}\n"
    );
    scratch.write("project/app.c", program);
    scratch.build(&format!(
        "cd project; {ASAN} -g -I../opt/include $PWD/app.c $(realpath {folder}/libkit.so) -o app"
    ));
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn declarations_and_imports_decide_whatever_the_names() {
    let scratch = project(ASAN);
    rebuild(&scratch, "kit_new_frame();", "../opt/lib");
    let theirs = result(&scratch, "run", "--accurate -- ./app");
    assert_eq!(verdicts(&theirs), ["vendor-leak"]);
    assert_says(
        &findings(&theirs)[0]["facts"],
        "No tracked file of yours defines or builds libkit.so",
    );

    rebuild(&scratch, "kit_global_init();", "../opt/lib");
    let own = result(&scratch, "run", "--accurate -- ./app");
    assert_eq!(verdicts(&own), ["user-bug"]);
    assert_says(&findings(&own)[0]["reason"], "never calls kit_away");
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn the_projects_own_library_stays_its_own_wherever_it_lies() {
    for setup in [
        "cp ../opt/kit.c .; git add kit.c",
        "echo 'add_library(kit ${generated})' > CMakeLists.txt; git add CMakeLists.txt",
        "touch ../opt/CMakeCache.txt",
    ] {
        let scratch = project(ASAN);
        say(&scratch, setup);
        let result = result(&scratch, "run", "--prove -- ./app frame");
        assert_eq!(verdicts(&result), ["user-bug"], "{setup}: {result:#}");
    }
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn a_package_names_the_vendor_and_changes_no_fingerprint() {
    let scratch = project(ASAN);
    let finding = || findings(&result(&scratch, "run", "--prove -- ./app frame"))[0].clone();
    let before = finding();
    let record = r#"{"name": "toolbox", "version": "2.5", "files": ["lib/libkit.so"]}"#;
    scratch.write("opt/conda-meta/toolbox-2.5-0.json", record);
    let after = finding();
    assert_eq!([&after["vendor"]["name"], &after["vendor"]["version"]], ["toolbox", "2.5"]);
    assert_eq!(after["fingerprint"], before["fingerprint"]);

    scratch.write("site-packages/kit_py-1.2.dist-info/RECORD", "kit/libkit.so,sha256=x,1\n");
    scratch.write("site-packages/kit_py-1.2.dist-info/METADATA", "Name: kit-py\nVersion: 1.2\n");
    scratch.build("mkdir site-packages/kit; cp opt/lib/libkit.so site-packages/kit");
    rebuild(&scratch, "kit_new_frame();", "../site-packages/kit");
    assert_eq!(finding()["vendor"]["package"], "kit-py");
}

#[apply(test!)]
#[needs("dpkg-query", asan("gcc"), package("gcc", "fontconfig"))]
fn debians_package_gives_the_version() {
    let scratch = Scratch::new();
    scratch
        .write("project/a.c", "#include <fontconfig/fontconfig.h>\nint main(void) { FcInit(); }");
    say(&scratch, "gcc -g -fsanitize=address a.c -lfontconfig");
    let version = say(&scratch, "dpkg-query --show --showformat '${Version}' libfontconfig1");
    assert_eq!(
        findings(&result(&scratch, "run", "--accurate -- ./a.out"))[0]["vendor"]["version"],
        version
    );
}
