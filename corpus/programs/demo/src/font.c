#include "receipt.h"
#include <fontconfig/fontconfig.h>
#include <stddef.h>

// Releases all that it is given. fontconfig leaks as it reads its own configuration.
int font_exists(const char *family) {
    FcInit();
    FcPattern *wanted = FcNameParse((const FcChar8 *)family);
    FcResult result;
    FcPattern *found = FcFontMatch(NULL, wanted, &result);
    FcPatternDestroy(wanted);
    if (found) FcPatternDestroy(found);
    return result == FcResultMatch;
}
