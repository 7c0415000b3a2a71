#include <pv.h>
#include <stdio.h>

static int is_regular(int n) {
    long pt[64] = {0};
    int info;
    dpvfac_(&(int){1}, pt, &n, &info);
#ifdef MENDED
    dpvfac_(&(int){-1}, pt, &n, &info);
#endif
    return info == 0;
}

int main(void) {
    for (int n = 2; n < 5; n++) printf("%d\n", is_regular(n));
}
