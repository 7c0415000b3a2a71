//! A stand-in for a vendor's library, and programs that use it. Each leak has a size of its own.

use crate::common::Scratch;

const LIBRARY: &str = r#"
#include <stdlib.h>
void *acme_take(size_t size) { return calloc(1, size); }
static void **volatile last;

void acme_global_init(void) { last = acme_take(1111); last = 0; }
void acme_audio_global_init(void) { last = acme_take(1222); last = 0; }
void acme_hooks_global_init(void *data) { last = acme_take(1333); *last = data; last = 0; }
void *acme_create_widget(void) { return acme_take(2111); }
"#;

pub(crate) const HEADER: &str = r#"
#include <stdlib.h>
void acme_global_init(void), acme_audio_global_init(void), acme_hooks_global_init(void *), *acme_create_widget(void);
static void *volatile sink;

/* A stale pointer on the stack would keep a leak alive. */
__attribute__((noinline, no_sanitize_address)) static void scrub(void) {
    volatile char bytes[16384];
    for (int i = 0; i < 16384; i++) bytes[i] = 0;
    sink = 0;
}
"#;

/// Writes the header and builds `vendor/acme/lib/libacme.so`, which has no frame pointers and no debug
/// information.
pub(crate) fn install(scratch: &Scratch) {
    scratch.write("vendor/acme/acme.c", LIBRARY);
    scratch.write("vendor/acme/include/acme.h", HEADER);
    scratch.build(
        "cd vendor/acme && mkdir lib
         gcc -shared -fPIC -fomit-frame-pointer -Wl,-soname,libacme.so.1 acme.c -o lib/libacme.so.1
         ln -s libacme.so.1 lib/libacme.so",
    );
}

/// Builds `./app` from `source` and any `extra` arguments.
pub(super) fn build(scratch: &Scratch, compiler: &str, source: &str, extra: &str) {
    scratch.write("project/app.c", format!("#include <acme.h>\n{source}"));
    scratch.build(&format!(
        "{compiler} -g -fsanitize=address -Ivendor/acme/include project/app.c {extra} -o app \
         -Lvendor/acme/lib -lacme -Wl,-rpath,$PWD/vendor/acme/lib"
    ));
}
