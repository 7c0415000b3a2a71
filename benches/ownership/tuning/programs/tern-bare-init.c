#include <stdio.h>
#include <tern.h>

int main(void) {
#ifdef MENDED
    tern_global_done(tern_global_init());
#else
    tern_global_init();
#endif
    puts("ready");
}
