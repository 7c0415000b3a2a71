#include "f3.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NUNIT 8
#define NWIN 64

struct unit { int n, held; float *z; };

/* A unit's place is a word offset from `base`, as Fortran code would index it, or 0. */
static float base[1];
static intptr_t units[NUNIT];
static int next_unit;
static float window[NWIN];
static int have_window;

static float *work(int n) { return calloc(n, sizeof(float)); }

int f3sb(F3BLK *b, int n) {
    b->n = n;
    b->pos = 0;
    b->z = work(n);
    return b->z ? 0 : -1;
}

float f3st(F3BLK *b, float x) {
    float sum = 0;
    b->z[b->pos++ % b->n] = x;
    for (int i = 0; i < b->n; i++) sum += b->z[i];
    return sum / b->n;
}

void f3xb(F3BLK *b) {
    free(b->z);
    b->z = NULL;
}

/* Four words before the vector hold its bounds. */
float *f3vec(int lo, int hi) {
    float *v = work(hi + 5);
    if (!v) return NULL;
    v[0] = lo;
    v[1] = hi;
    return v + 4;
}

void f3vx(float *v) { free(v - 4); }

int f3ua(int n) {
    for (int tries = 0; tries < NUNIT; tries++) {
        int u = next_unit++ % NUNIT;
        if (units[u]) continue;
        struct unit *p = calloc(1, sizeof *p);
        if (!p) break;
        p->n = n;
        p->z = work(n);
        units[u] = ((intptr_t)p - (intptr_t)base) / 4;
        return u + 10;
    }
    return -1;
}

static struct unit *unit(int u) {
    if (u < 10 || u >= 10 + NUNIT || !units[u - 10]) return NULL;
    return (struct unit *)((intptr_t)base + 4 * units[u - 10]);
}

int f3uw(int u, float x) {
    struct unit *p = unit(u);
    if (!p || p->held == p->n) return -1;
    p->z[p->held++] = x;
    return p->held;
}

int f3ud(int u) {
    struct unit *p = unit(u);
    if (!p) return -1;
    free(p->z);
    free(p);
    units[u - 10] = 0;
    return 0;
}

static int ascending(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

int f3md(const float *x, int n, float *m) {
    float *w = work(n);
    if (!w) return -1;
    qsort(memcpy(w, x, n * sizeof *w), n, sizeof *w, ascending);
    if (n % 2) {
        *m = w[n / 2];
#ifdef MENDED
        free(w);
#endif
        return 0;
    }
    *m = (w[n / 2 - 1] + w[n / 2]) / 2;
    free(w);
    return 0;
}

int f3wn(float *x, int n) {
    if (!have_window) {
        F3BLK smoother;
        if (f3sb(&smoother, 8) < 0) return -1;
        for (int i = 0; i < NWIN; i++) window[i] = f3st(&smoother, i < NWIN - 8);
#ifdef MENDED
        f3xb(&smoother);
#endif
        have_window = 1;
    }
    for (int i = 0; i < n; i++) x[i] *= window[i * NWIN / n];
    return 0;
}
