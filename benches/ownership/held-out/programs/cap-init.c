#include <stdio.h>
#include <sys/capability.h>

static void print_empty_set(void) {
    cap_t set = cap_init();
    char *text = cap_to_text(set, NULL);
    puts(text);
    cap_free(text);
#ifdef MENDED
    cap_free(set);
#endif
}

int main(void) {
    print_empty_set();
    print_empty_set();
}
