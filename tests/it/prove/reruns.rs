//! Which tests `run --prove` runs again, and what becomes of one that goes wrong.

use super::{ASAN, assert_says, findings, project, result, say, verdicts};
use crate::common::Scratch;

/// All the tests share a leak of the library's, and the last has one of its own too.
fn assert_few_ran_again(scratch: &Scratch, command: &str, tests: usize) {
    let result = result(scratch, "run", &format!("--prove -- {command}"));
    assert_eq!(verdicts(&result), ["user-bug", "vendor-leak"], "{result:#}");
    let [own, theirs] = [0, 1].map(|at| findings(&result)[at]["tests"].as_array().unwrap());
    assert_eq!((own.len(), theirs.len()), (1, tests));
    assert_says(&own[0], "forgets");
    assert_eq!(scratch.read("project/build/runs").len(), tests + 2);
    assert_says(&result["problems"], &format!("ran again 2 of the {tests} tests"));
}

#[apply(test!)]
#[needs("git", "ctest", asan("gcc"))]
fn few_of_200_ctest_tests_run_again() {
    let scratch = project(ASAN);
    let tests = "foreach(n RANGE 1 199)
          add_test(shares-${n} ../app count create)
        endforeach()
        add_test(forgets ../app count create out)";
    scratch.write("project/build/CTestTestfile.cmake", tests);
    assert_few_ran_again(&scratch, "ctest --test-dir build -j2", 200);
}

#[apply(test!)]
#[needs("git", "meson", "ninja", asan("gcc"))]
fn few_meson_tests_run_again() {
    let scratch = project(ASAN);
    let tests = "project('p')
        app = find_program('app')
        foreach n : range(5)
          test('shares-@0@'.format(n), app, args: ['count', 'create'])
        endforeach
        test('forgets', app, args: ['count', 'create', 'out'])";
    scratch.write("project/meson.build", tests);
    scratch.build("cd project; meson setup build");
    assert_few_ran_again(&scratch, "meson test -C build", 6);
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn a_leak_that_is_settled_runs_nothing_again() {
    let scratch = project(ASAN);
    assert_eq!(verdicts(&result(&scratch, "run", "--prove -- ./app count callback")), ["user-bug"]);
    assert_eq!(scratch.read("project/runs"), ".");
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn a_rerun_that_hangs_or_fails_leaves_the_leak_open() {
    let scratch = project(ASAN);
    for (step, why) in [("hang-again", "time limit of 1 s"), ("fail-again", "exit status: 3")] {
        say(&scratch, "rm -f runs");
        let result =
            result(&scratch, "run", &format!("--prove --prove-timeout 1 -- ./app frame {step}"));
        assert_eq!(verdicts(&result), ["needs-review"], "{result:#}");
        assert_says(&findings(&result)[0]["reason"], why);
    }
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn a_program_that_only_a_log_names_is_not_run() {
    let scratch = project(ASAN);
    say(&scratch, "LSAN_OPTIONS=fast_unwind_on_malloc=0 ./app count create 2>old.log");
    let result = result(&scratch, "run", "--prove -- cat old.log");
    assert!(!verdicts(&result).contains(&"vendor-leak"), "{result:#}");
    assert_eq!(scratch.read("project/runs"), ".");
}

/// It registers unwind tables with libgcc, as a JIT does.
const JIT: &str = r#"#include <kit.h>
#include <stdlib.h>
#include <unwind.h>
void __register_frame(void *tables);
const void *_Unwind_Find_FDE(void *address, void *bases);
int main(void) {
    void *bases[3];
    kit_new_frame();
    __register_frame((void *)_Unwind_Find_FDE((char *)main + 1, bases));
    _Unwind_Find_FDE((char *)main + 1, bases);
}
"#;

#[apply(test!)]
#[needs("git", asan("gcc"), succeeding("gcc -dumpversion | grep -x '1[0-2]'"))]
fn the_unwinders_deadlock_is_named_and_proving_goes_around_it() {
    let scratch = project(ASAN);
    scratch.write("project/app.c", JIT);
    scratch.build("cd project; gcc -g -fsanitize=address -I../opt/include $PWD/app.c $(realpath ../opt/lib/libkit.so) -o app");
    let said = say(&scratch, "sanlog run --accurate -- ./app; echo status $?");
    assert_says(&said, "hung in libgcc's unwinder");
    assert_says(&said, "status 2");
    assert_eq!(verdicts(&result(&scratch, "run", "--prove -- ./app")), ["vendor-leak"]);
}

#[apply(test!)]
#[needs("git", asan("gcc"))]
fn init_proves_and_a_forgotten_handle_then_fails() {
    let scratch = project(ASAN);
    assert_says(say(&scratch, "sanlog init -- ./app create frame out"), "sanlog-proven.toml");
    assert_says(say(&scratch, "sanlog run -- ./app create frame out; echo status $?"), "status 0");
    let result = result(&scratch, "run", "-- ./app create-forgotten frame out");
    let new = findings(&result).iter().filter(|it| it["baseline"] == "new");
    assert_eq!(
        Vec::from_iter(new.map(|it| &it["title"])),
        ["kit_create never released"],
        "{result:#}"
    );
}

#[apply(test!)]
#[each(sanitizer = "leak", "thread")]
#[needs(flags("gcc", &format!("-fsanitize={sanitizer}")))]
fn a_runtime_with_large_thread_variables_starts(sanitizer: &str) {
    let scratch = Scratch::new();
    scratch.write(
        "project/a.c",
        "#include <stdio.h>\nint main(int n, char **words) { puts(words[1]); }",
    );
    let said = say(
        &scratch,
        &format!(
            "gcc -fsanitize={sanitizer} a.c; sanlog run --require {sanitizer} -- ./a.out hello"
        ),
    );
    assert!(said.starts_with("hello\n"), "{said}");
    assert_says(said, "No sanitizer findings");
}

#[apply(test!)]
#[needs(asan("gcc"))]
fn what_a_finished_threads_variable_held_in_a_library_still_leaks() {
    let scratch = Scratch::new();
    let library = "#include <stdlib.h>\n__thread void *own;\nvoid *work(void *it) { own = malloc(8); return it; }";
    let program = "#include <pthread.h>\nvoid *work(void *);
        int main(void) { pthread_t it; pthread_create(&it, 0, work, 0); pthread_join(it, 0); }";
    scratch.write("project/work.c", library);
    scratch.write("project/app.c", program);
    scratch.build("cd project; gcc -g -shared -fPIC work.c -o libwork.so; gcc -fsanitize=address app.c $PWD/libwork.so -o app");
    assert_says(say(&scratch, "./app"), "detected memory leaks");
    assert_eq!(verdicts(&result(&scratch, "run", "-- ./app")), ["user-bug"]);
}
