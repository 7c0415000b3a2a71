#include <kx.h>
#include <stdio.h>

int main(void) {
    kx_t *t = kx_a1(5);
    printf("%d\n", kx_d4(t));
    kx_e5(t);
}
