#include <stdio.h>
#include <zed.h>

int main(void) {
    ZED *z = mkzed("alpha");
    int length;
    chzed(z, "beta");
    chzed(z, "gamma");
    zedctl(z, ZGETLEN, &length);
    printf("%d\n", length);
    rmzed(z);
}
