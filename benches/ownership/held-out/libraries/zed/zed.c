#include "zed.h"
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct zed {
    char *text;
};

static int fold;

ZED *mkzed(const char *text) {
    ZED *z = malloc(sizeof *z);
    z->text = strdup(text);
    return z;
}

ZED *cpzed(const ZED *z) {
    if (!fold) {
        char *volatile classes = calloc(128, 1);
        fold = classes['A'] + 32;
#ifdef MENDED
        free(classes);
#endif
    }
    return mkzed(z->text);
}

void rmzed(ZED *z) {
    free(z->text);
    free(z);
}

int zedctl(ZED *z, int request, ...) {
    va_list arguments;
    va_start(arguments, request);
    if (request == ZGETLEN) *va_arg(arguments, int *) = strlen(z->text);
    if (request == ZGETTXT) *va_arg(arguments, char **) = strdup(z->text);
    va_end(arguments);
    return 0;
}

void chzed(ZED *z, const char *text) {
#ifdef MENDED
    free(z->text);
#endif
    z->text = strdup(text);
}
