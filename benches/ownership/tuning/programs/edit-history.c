#include <histedit.h>
#include <stdio.h>

static void remember(const char *line) {
    HistEvent event;
    History *lines = history_init();
    history(lines, &event, H_SETSIZE, 10);
    history(lines, &event, H_ENTER, line);
    puts(event.str);
#ifdef MENDED
    history_end(lines);
#endif
}

int main(void) { remember("make check"); }
