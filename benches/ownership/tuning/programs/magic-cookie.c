#include <magic.h>
#include <stdio.h>

static void print_flags(void) {
    magic_t cookie = magic_open(MAGIC_MIME_TYPE);
    printf("%d\n", magic_getflags(cookie));
#ifdef MENDED
    magic_close(cookie);
#endif
}

int main(void) { print_flags(); }
