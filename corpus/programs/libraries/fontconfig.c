// build: gcc -lfontconfig
#include <fontconfig/fontconfig.h>

void config_forgotten(void) {
    FcInitLoadConfig(); // user-bug: needs FcConfigDestroy, though FcInit calls the same function
}

void config_and_fonts_forgotten(void) {
    FcInitLoadConfigAndFonts(); // user-bug: needs FcConfigDestroy
}
