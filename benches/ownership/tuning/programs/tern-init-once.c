#include <stdio.h>
#include <tern.h>

static void initialize(void) {
    tern_state *state;
    if (tern_init_once(2, &state)) return;
    printf("level %d\n", tern_level(state));
#ifdef MENDED
    tern_global_done(state);
#endif
}

int main(void) { initialize(); }
