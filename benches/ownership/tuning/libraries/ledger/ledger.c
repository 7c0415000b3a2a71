#include "ledger.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int precision;

void ledger_global_init(void) {
    char *settings = strdup("precision=2");
    sscanf(settings, "precision=%d", &precision);
#ifdef MENDED
    free(settings);
#endif
}

int ledger_precision(void) { return precision; }
