#include "tern.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

struct tern_state {
    int references, level;
    tern_state *parent;
};

tern_state *tern_global_init(void) {
    tern_state *state = calloc(1, sizeof *state);
    state->references = 1;
    state->level = 3;
    return state;
}

int tern_init_once(int flags, tern_state **state) {
    *state = tern_global_init();
    (*state)->level = flags;
    return 0;
}

void tern_global_done(tern_state *state) {
    if (!state || --state->references) return;
    tern_global_done(state->parent);
    free(state);
}

int tern_level(const tern_state *state) { return state->level; }

tern_state *tern_peek_default(tern_state *state) {
    if (!state->parent) state->parent = tern_global_init();
    state->parent->references++;
    return state->parent;
}

char *tern_get_version(void) {
    char *text = malloc(24);
    snprintf(text, 24, "tern %d.%d", 2, 7);
    return text;
}

/* The caller gets an address inside the block, past its size. */
void *tern_static_table(size_t size) {
    size_t *block = calloc(1, size + 2 * sizeof *block);
    block[0] = size;
    return block + 2;
}

void tern_forget(void *block) { free(block); }

void tern_static_table_reset(void *table) { free((size_t *)table - 2); }

void tern_library_setup(tern_options *options) {
    options->level = 1;
    options->reserved = calloc(16, sizeof(int));
}

void tern_library_reset(tern_options *options) { free(options->reserved); }

void tern_run_once(void (*function)(void)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, function);
}

/* The slots are in mapped memory, which LeakSanitizer does not search. */
static void **slots;
static int used;

int tern_runtime_init(void) {
    if (!slots) slots = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    slots[++used] = calloc(1, 200);
    return used;
}

void tern_runtime_stop(int ticket) { free(slots[ticket]); }
