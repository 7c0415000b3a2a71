// build: gcc -lpopt
#include <popt.h>

void context_forgotten(void) {
    const char *arguments[] = {"tool", NULL};
    struct poptOption options[] = {POPT_TABLEEND};
    poptGetContext("tool", 1, arguments, options, 0); // user-bug: needs poptFreeContext
}
