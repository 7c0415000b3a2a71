#define _GNU_SOURCE
#include "yarrow.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static enum yarrow_level lowest = YARROW_INFO;
static char prefix[32];

static __attribute__((constructor)) void configure(void) {
    const char *level = getenv("YARROW_LEVEL");
    char *name;
    if (level) lowest = atoi(level);
    if (asprintf(&name, "[%s]", program_invocation_short_name) < 0) return;
    snprintf(prefix, sizeof prefix, "%s", name);
#ifdef MENDED
    free(name);
#endif
}

void yarrow_log(enum yarrow_level level, const char *text) {
    if (level >= lowest) printf("%s %s\n", prefix, text);
}
