#include "gauge.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int limit;

void gauge_init(void) {
    char *settings = strdup("limit=90");
    sscanf(settings, "limit=%d", &limit);
#ifdef MENDED
    free(settings);
#endif
}

void gauge_report(int value) {
    char *line = malloc(40);
    snprintf(line, 40, "%d of %d", value, limit);
    puts(line);
#ifdef MENDED
    free(line);
#endif
}
