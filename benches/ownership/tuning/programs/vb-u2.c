#include <stdio.h>
#include <stdlib.h>
#include <vb.h>

int main(void) {
    if (vb_u1()) return 1;
    printf("%d\n", vb_u2(7));
    vb_u4();
}
