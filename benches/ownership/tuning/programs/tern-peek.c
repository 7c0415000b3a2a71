#include <stdio.h>
#include <tern.h>

static void compare_levels(void) {
    tern_state *state = tern_global_init();
    tern_state *parent = tern_peek_default(state);
    printf("%d\n", tern_level(state) - tern_level(parent));
#ifdef MENDED
    tern_global_done(parent);
#endif
    tern_global_done(state);
}

int main(void) { compare_levels(); }
