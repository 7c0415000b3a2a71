#include <quill.h>
#include <stdio.h>

static int count_digits(const char *text) {
    quill_scanner scanner;
    int digits = 0;
    quill_scanner_open(&scanner, text);
    for (int letter; (letter = quill_scanner_next(&scanner)) >= 0;)
        digits += letter >= '0' && letter <= '9';
#ifdef MENDED
    quill_scanner_close(&scanner);
#endif
    return digits;
}

int main(void) { printf("%d %d\n", count_digits("room 101"), count_digits("floor 3")); }
