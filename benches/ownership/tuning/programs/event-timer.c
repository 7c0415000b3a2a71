#include <event2/event.h>
#include <stdio.h>
#include <stdlib.h>

static void on_timer(evutil_socket_t fd, short what, void *data) {
    char *note = malloc(32);
    snprintf(note, 32, "%s %d %d", (char *)data, fd, what);
    puts(note);
#ifdef MENDED
    free(note);
#endif
}

int main(void) {
    struct event_base *base = event_base_new();
    struct timeval soon = {0, 1000};
    event_base_once(base, -1, EV_TIMEOUT, on_timer, "tick", &soon);
    event_base_dispatch(base);
    event_base_free(base);
}
