// build: clang -licuuc
#include <unicode/ucnv.h>

void converter_forgotten(void) {
    UErrorCode error = U_ZERO_ERROR;
    ucnv_open("UTF-16", &error); // user-bug: needs ucnv_close
}
