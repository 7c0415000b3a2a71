#include <stdio.h>
#include <zed.h>

int main(void) {
    ZED *z = mkzed("alpha");
    for (int round = 0; round < 3; round++) {
        ZED *copy = cpzed(z);
        int length;
        zedctl(copy, ZGETLEN, &length);
        printf("%d\n", length);
#ifdef MENDED
        rmzed(copy);
#endif
    }
    rmzed(z);
}
