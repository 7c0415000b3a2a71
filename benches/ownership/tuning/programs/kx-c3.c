#include <kx.h>
#include <stdio.h>

static int probe(int n) {
    kx_t *t;
    kx_c3(n, &t);
    int value = kx_d4(t);
#ifdef MENDED
    kx_e5(t);
#endif
    return value;
}

int main(void) {
    kx_t *t = kx_b2(1);
    printf("%d\n", kx_d4(t) + probe(2));
    kx_e5(t);
}
