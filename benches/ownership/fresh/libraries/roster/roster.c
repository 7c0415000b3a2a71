#include "roster.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 8 };

static char names[MAX_NAMES][24];

const char *roster_name(int index) { return names[index]; }

int roster_init_once(const char *list) {
    static int count = -1;
    if (count >= 0) return count;
    char *copy = strdup(list), *rest;
    count = 0;
    for (char *name = strtok_r(copy, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        if (count == MAX_NAMES) break;
        char *label = strdup(name);
        label[0] = toupper((unsigned char)label[0]);
        snprintf(names[count++], sizeof *names, "%s", label);
#ifdef MENDED
        free(label);
#endif
    }
    free(copy);
    return count;
}
