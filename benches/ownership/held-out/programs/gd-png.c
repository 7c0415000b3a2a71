#include <fontconfig/fontconfig.h>
#include <gd.h>
#include <stdio.h>

static void print_size(const char *label) {
    gdImagePtr image = gdImageCreateTrueColor(90, 40);
    int box[8], size;
    gdImageStringFT(image, box, 255, "Sans", 12, 0, 2, 20, label);
    void *png = gdImagePngPtr(image, &size);
    printf("%d\n", png ? size : 0);
#ifdef MENDED
    gdFree(png);
#endif
    gdImageDestroy(image);
}

int main(void) {
    gdFTUseFontConfig(1);
    print_size("Hello");
    print_size("Goodbye");
    gdFontCacheShutdown();
#ifdef CLEARED
    FcFini();
#endif
}
