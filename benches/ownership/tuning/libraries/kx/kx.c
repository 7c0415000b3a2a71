#include "kx.h"
#include <pthread.h>
#include <stdlib.h>

struct kx_t {
    int value;
    int *cells;
};

static int seed;

__attribute__((noipa)) static int *cells(int count) {
    int *made = malloc(count * sizeof *made);
    for (int i = 0; i < count; i++) made[i] = 3 * i + 1;
    return made;
}

static kx_t *make(int n) {
    kx_t *t = malloc(sizeof *t);
    t->value = n;
    t->cells = cells(8);
    return t;
}

kx_t *kx_a1(int n) {
    if (!seed) {
        int *table = cells(100);
        seed = table[42];
#ifdef MENDED
        free(table);
#endif
    }
    return make(n + seed);
}

kx_t *kx_b2(int n) {
    int *scratch = cells(12);
    kx_t *t = make(scratch[n % 12]);
#ifdef MENDED
    free(scratch);
#endif
    return t;
}

int kx_c3(int n, kx_t **t) {
    *t = make(n);
    return 0;
}

int kx_d4(const kx_t *t) { return t->value + t->cells[1]; }

void kx_e5(kx_t *t) {
    free(t->cells);
    free(t);
}

void kx_f6(kx_s *s) {
    s->a = 20;
    s->b = cells(20);
}

void kx_g7(kx_s *s) { free(s->b); }

static void *work(void *n) {
    int *scratch = cells(50);
    seed = scratch[*(int *)n % 50];
#ifdef MENDED
    free(scratch);
#endif
    return NULL;
}

void kx_h8(int n) {
    pthread_t worker;
    pthread_create(&worker, NULL, work, &n);
    pthread_join(worker, NULL);
}

int kx_j9(int n) {
    int *scratch = cells(30), picked = scratch[n % 30];
#ifdef MENDED
    free(scratch);
#endif
    return picked;
}

const struct kx_v *kx_k0(void) {
    static const struct kx_v table = {make, kx_d4, kx_e5, kx_b2};
    return &table;
}
