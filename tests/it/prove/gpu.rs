//! The shadow gap, with a stand-in for CUDA's driver that maps memory in it.

use super::{assert_says, say};
use crate::common::Scratch;

const DRIVER: &str = r#"#include <sys/mman.h>
int cuInit(unsigned flags) {
    int how = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    return mmap((void *)0x10000000000, 4096, PROT_READ, how, -1, 0) == MAP_FAILED ? 2 : 0;
}"#;

#[apply(test!)]
#[needs(asan("gcc"))]
fn a_program_that_loads_cuda_gets_the_gap_opened_unless_the_user_decides() {
    let scratch = Scratch::new();
    scratch.write("project/driver.c", DRIVER);
    scratch
        .write("project/solver.c", "int cuInit(unsigned); int solve(void) { return cuInit(0); }");
    scratch.write("project/app.c", "int puts(const char *), solve(void);\nint main(void) { puts(solve() ? \"failed\" : \"solved\"); }");
    scratch.build(
        "cd project; gcc -shared -fPIC driver.c -Wl,-soname,libcuda.so.1 -o libcuda.so.1
        gcc -shared -fPIC solver.c libcuda.so.1 -Wl,-rpath,$PWD -o libsolver.so
        gcc -fsanitize=address app.c $PWD/libsolver.so -o app",
    );
    assert_says(say(&scratch, "./app"), "failed");
    let said = say(&scratch, "sanlog run -- ./app");
    assert_says(&said, "solved");
    assert_says(&said, "sanlog set protect_shadow_gap=0");
    let said = say(&scratch, "ASAN_OPTIONS=protect_shadow_gap=1 sanlog run -- ./app");
    assert!(said.contains("failed") && !said.contains("sanlog set"), "{said}");
}
