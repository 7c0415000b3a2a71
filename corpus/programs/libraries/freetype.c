// build: clang $(pkg-config --cflags --libs freetype2)
#include <ft2build.h>
#include FT_FREETYPE_H

void library_forgotten(void) {
    FT_Library library;
    FT_Init_FreeType(&library); // user-bug: needs FT_Done_FreeType, though it is named Init
}
