#include "nimbus.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct NimbusLoop {
    int events;
};

struct event {
    char name[24];
    int number;
};

NimbusLoop *nimbus_default_singleton(void) { return calloc(1, sizeof(NimbusLoop)); }

void nimbus_part(NimbusLoop *loop) { free(loop); }

void nimbus_spin(NimbusLoop *loop, void (*tick)(NimbusLoop *, int)) {
    for (int number = 0; number < 3; number++) tick(loop, number);
}

void *nimbus_constant_pool(size_t size) {
    char *block = malloc(size + 72);
    void **aligned = (void **)(((uintptr_t)block + 71) & ~(uintptr_t)63);
    aligned[-1] = block;
    return aligned;
}

void nimbus_shed(void *memory) { free(((void **)memory)[-1]); }

const char *nimbus_dup_locale(const char *language) {
    static char locale[32];
    char *code = strndup(language, 2);
    snprintf(locale, sizeof locale, "%s.UTF-8", code);
#ifdef MENDED
    free(code);
#endif
    return locale;
}

__attribute__((noipa)) static struct event *event_alloc(NimbusLoop *loop, const char *name) {
    struct event *event = malloc(sizeof *event);
    snprintf(event->name, sizeof event->name, "%s", name);
    event->number = ++loop->events;
    return event;
}

void nimbus_new_event(NimbusLoop *loop, const char *name) {
#ifdef MENDED
    free(event_alloc(loop, name));
#else
    event_alloc(loop, name);
#endif
}
