#include <stdio.h>
#include <tern.h>

static int start(void) {
#ifdef MENDED
    tern_state *state = tern_global_init();
    if (!state) return 1;
    tern_global_done(state);
#else
    if (!tern_global_init()) return 1;
#endif
    return 0;
}

int main(void) {
    if (start()) return 1;
    puts("started");
}
