#include <stdio.h>
#include <tern.h>
#include <stdlib.h>

static void global_init(void) {
    char *banner = malloc(64);
    snprintf(banner, 64, "starting with %d workers", 4);
    fprintf(stdout, "[%s]\n", banner);
#ifdef MENDED
    free(banner);
#endif
}

int main(void) { tern_run_once(global_init); }
