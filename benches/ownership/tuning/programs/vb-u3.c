#include <stdio.h>
#include <stdlib.h>
#include <vb.h>

static void print_last(int n) {
    double *row = vb_u3(n);
    printf("%g\n", row[n - 1]);
#ifdef MENDED
    free(row);
#endif
}

int main(void) {
    if (vb_u1()) return 1;
    print_last(10);
    vb_u4();
}
