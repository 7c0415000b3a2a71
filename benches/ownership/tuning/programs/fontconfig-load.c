#include <fontconfig/fontconfig.h>
#include <stdio.h>

static void count_fonts(void) {
    FcConfig *config = FcInitLoadConfigAndFonts();
    printf("%d fonts\n", FcConfigGetFonts(config, FcSetSystem)->nfont);
#ifdef MENDED
    FcConfigDestroy(config);
#endif
}

int main(void) { count_fonts(); }
