#include <fontconfig/fontconfig.h>
#include <gd.h>

int main(void) {
    gdImagePtr image = gdImageCreateTrueColor(90, 40);
    int box[8];
    gdFTUseFontConfig(1);
    if (gdImageStringFT(image, box, 255, "Sans", 12, 0, 2, 20, "Hello")) return 1;
    gdImageDestroy(image);
    gdFontCacheShutdown();
#ifdef CLEARED
    FcFini();
#endif
}
