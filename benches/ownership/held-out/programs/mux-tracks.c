#include <mux.h>
#include <stdio.h>
#include <stdlib.h>

static char *last_label;

static void remember(int track) {
#ifdef MENDED
    free(last_label);
#endif
    last_label = malloc(24);
    snprintf(last_label, 24, "track %d", track);
}

int main(void) {
    Mux_ForEachTrack(remember);
    puts(last_label);
    free(last_label);
}
