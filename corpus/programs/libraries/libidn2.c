// build: clang -lidn2
#include <idn2.h>

void result_forgotten(void) {
    char *ascii;
    idn2_to_ascii_8z("example.org", &ascii, 0); // user-bug: needs idn2_free
}
