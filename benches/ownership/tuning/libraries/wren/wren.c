#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int width;

__attribute__((constructor)) static void wren_object_create(void) {
    char *defaults = strdup("width=72");
    sscanf(defaults, "width=%d", &width);
#ifdef MENDED
    free(defaults);
#endif
}

int wren_width(void) { return width; }
