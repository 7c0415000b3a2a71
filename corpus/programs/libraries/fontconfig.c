// build: -lfontconfig
#include <fontconfig/fontconfig.h>

void config_forgotten(void) {
    FcInitLoadConfig(); // user-bug: needs FcConfigDestroy, though FcInit calls the same function
}
