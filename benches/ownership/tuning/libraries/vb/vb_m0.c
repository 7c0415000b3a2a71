#include <stdlib.h>

static int *counts;

int m0_a(int n) {
    if (!counts) counts = calloc(64, sizeof *counts);
    return ++counts[n & 63];
}

double *m0_b(int n) {
    double *row = malloc(n * sizeof *row);
    for (int i = 0; i < n; i++) row[i] = 1.0 / (i + 1);
    return row;
}
#ifdef MENDED

__attribute__((destructor)) static void finish(void) { free(counts); }
#endif
