#include <quill.h>
#include <stdio.h>

static void print_title(int chapter) {
    char *title = quill_malloc(40);
    snprintf(title, 40, "Chapter %d", chapter);
    puts(title);
#ifdef MENDED
    quill_free(title);
#endif
}

int main(void) {
    print_title(1);
    print_title(2);
}
