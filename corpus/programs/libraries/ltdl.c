// build: clang -lltdl
#include <ltdl.h>

// vendor-leak: pixman's constructor builds tables that nothing frees once it is unloaded.
void constructor_then_unloaded(void) {
    lt_dlinit();
    lt_dlclose(lt_dlopen("libpixman-1.so.0"));
    lt_dlexit();
}
