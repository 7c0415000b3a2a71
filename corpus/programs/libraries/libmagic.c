// build: gcc -lmagic
#include <magic.h>

void closed_twice(void) {
    magic_t magic = magic_open(MAGIC_NONE);
    magic_close(magic);
    magic_close(magic); // user-bug
}
