#include "kit.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct kit_item {
    int references;
    char *name;
};

static void *volatile lost;
static uintptr_t tickets[4];
static char *volatile label;

static void lose(size_t size) {
    lost = malloc(size);
    lost = NULL;
}

static kit_item *make(void) {
    kit_item *item = malloc(sizeof *item);
    *item = (kit_item){1, strdup("item")};
    return item;
}

/* It is exported, as a large library's inner functions often are. */
__attribute__((noinline)) void kit_build_index(void) { lose(100); }

__attribute__((constructor)) static void start(void) {
    if (getenv("KIT_CONSTRUCTOR")) lose(300);
}

kit_item *kit_global_init(void) { return make(); }

int kit_fetch(kit_item **item) {
    *item = make();
    return 0;
}

kit_item *kit_create(void) {
    static int is_built;
    if (!is_built++) kit_build_index();
    return make();
}

kit_item *kit_hold(kit_item *item) {
    ++item->references;
    return item;
}

void kit_away(kit_item *item) {
    if (--item->references) return;
    free(item->name);
    free(item);
}

void kit_fill(kit_buffer *buffer) { *buffer = (kit_buffer){4, strdup("text")}; }
void kit_empty(kit_buffer *buffer) { free(buffer->text); }
void *kit_room(unsigned long size) { return (char *)malloc(size + 16) + 16; }
void kit_unroom(void *room) { free((char *)room - 16); }

int kit_ticket(void) {
    tickets[0] = ~(uintptr_t)malloc(50);
    return 0;
}

void kit_redeem(int ticket) { free((void *)~tickets[ticket]); }
void kit_new_frame(void) { lose(200); }

static void *work(void *nothing) {
    lose(400);
    return nothing;
}

void kit_spawn(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
}

void kit_each(void (*visit)(void)) { visit(); }
const char *kit_label(void) { return label = strdup("label"); }

const kit_table *kit_functions(void) {
    static const kit_table table = {make, kit_new_frame};
    return &table;
}
