/* Runs the bug that its argument names, or fails or passes without one. */
#include "planted.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    const char *what = argv[argc - 1];
    printf("starting %s\n", what);
    fflush(stdout);
    if (!strcmp(what, "freed")) freed();
    if (!strcmp(what, "overflows")) overflows();
    if (!strcmp(what, "leaks")) leaks();
    return !strcmp(what, "fails");
}
