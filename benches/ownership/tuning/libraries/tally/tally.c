#include <stdlib.h>

static int *totals;

int tally_add(int column, int amount) {
    if (!totals) totals = calloc(32, sizeof *totals);
    return totals[column & 31] += amount;
}
#ifdef MENDED

__attribute__((destructor)) static void finish(void) { free(totals); }
#endif
