#include <fontconfig/fontconfig.h>
#include <stdio.h>

int main(void) {
    FcResult result;
    FcPattern *wanted = FcNameParse((const FcChar8 *)"Sans");
    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcPattern *found = FcFontMatch(NULL, wanted, &result);
    puts(found ? "found" : "none");
    FcPatternDestroy(found);
    FcPatternDestroy(wanted);
#ifdef CLEARED
    FcFini();
#endif
}
