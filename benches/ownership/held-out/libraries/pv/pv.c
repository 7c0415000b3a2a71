#include "pv.h"
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FACTORS = 21, SIZE = 22 };

/* The addresses are scrambled, as glibc's are in its exit handlers. */
static uintptr_t grids[8];
static int last_grid;

__attribute__((noipa)) static double *work(int n) { return calloc(n, sizeof(double)); }

void dpvfac_(const int *job, long pt[64], const int *n, int *info) {
    *info = 0;
    if (*job < 0) {
        free((void *)pt[FACTORS]);
        return;
    }
    pt[FACTORS] = (long)work(*n * *n);
    pt[SIZE] = *n;
}

void dpvsol_(long pt[64], double *x, int *info) {
    double *y = work(pt[SIZE]), *factors = (double *)pt[FACTORS];
    for (int i = 0; i < pt[SIZE]; i++) y[i] = x[i] / (factors[i] + 2);
    memcpy(x, y, pt[SIZE] * sizeof *x);
#ifdef MENDED
    free(y);
#endif
    *info = 0;
}

double dpvnrm_(const int *n, const double *x) {
    double *sizes = work(*n), largest = 0;
    for (int i = 0; i < *n; i++) sizes[i] = x[i] < 0 ? -x[i] : x[i];
    for (int i = 0; i < *n; i++) largest = sizes[i] > largest ? sizes[i] : largest;
#ifdef MENDED
    free(sizes);
#endif
    return largest;
}

void dpvgin_(int *grid) {
    *grid = ++last_grid;
    grids[*grid & 7] = ~(uintptr_t)work(12);
}

void dpvgex_(const int *grid) { free((void *)~grids[*grid & 7]); }

struct part {
    const double *x;
    int n;
    double sum;
};

static __thread double *scratch;

static void *add(void *data) {
    struct part *part = data;
    if (!scratch) scratch = work(64);
    for (int i = 0; i < part->n; i++) scratch[0] += part->x[i];
    part->sum = scratch[0];
#ifdef MENDED
    free(scratch);
#endif
    return NULL;
}

void dpvsum_(const int *n, const double *x, double *sum) {
    struct part parts[] = {{x, *n / 2, 0}, {x + *n / 2, *n - *n / 2, 0}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, add, &parts[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    *sum = parts[0].sum + parts[1].sum;
}
