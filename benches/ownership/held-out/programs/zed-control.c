#include <stdio.h>
#include <stdlib.h>
#include <zed.h>

static void print(ZED *z) {
    char *text;
    zedctl(z, ZGETTXT, &text);
    puts(text);
#ifdef MENDED
    free(text);
#endif
}

int main(void) {
    ZED *z = mkzed("alpha");
    print(z);
    print(z);
    rmzed(z);
}
