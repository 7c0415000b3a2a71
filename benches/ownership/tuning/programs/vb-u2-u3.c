#include <stdio.h>
#include <stdlib.h>
#include <vb.h>

int main(void) {
    if (vb_u1()) return 1;
    for (int n = 2; n < 5; n++) {
        double *row = vb_u3(n);
        printf("%g %d\n", row[1], vb_u2(n));
#ifdef MENDED
        free(row);
#endif
    }
    vb_u4();
}
