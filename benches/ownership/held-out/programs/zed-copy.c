#include <stdio.h>
#include <zed.h>

int main(void) {
    ZED *z = mkzed("alpha"), *copy = cpzed(z);
    int length;
    zedctl(copy, ZGETLEN, &length);
    printf("%d\n", length);
    rmzed(copy);
    rmzed(z);
}
