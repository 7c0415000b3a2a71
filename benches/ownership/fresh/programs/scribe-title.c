#include <scribe.h>
#include <stdio.h>

static char *title_of(const char *text) {
    scribe_t *english = scribe_new("english");
    if (!english) return NULL;
    char *title = scribe_convert(english, text);
    scribe_destroy(english);
    return title;
}

int main(void) {
    const char *chapters[] = {"first light", "low tide"};
    for (int at = 0; at < 2; at++) {
        char *title = title_of(chapters[at]);
        if (!title) return 1;
        puts(title);
#ifdef MENDED
        scribe_mem_put(title);
#endif
    }
}
