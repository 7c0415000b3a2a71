#include <stdio.h>
#include <stdlib.h>

static char *cache[8];

char *sable_describe(int key) {
    char *text = malloc(48);
    snprintf(text, 48, "entry number %d", key);
    return text;
}

char *sable_module_init(int flags) {
    char *state = calloc(1, 80);
    snprintf(state, 80, "sable with flags %d", flags);
    return state;
}

void sable_release(char *text) { free(text); }

const char *sable_lookup(int key) {
    if (!cache[key & 7]) cache[key & 7] = sable_describe(key);
    return cache[key & 7];
}

int sable_dictionary_create(int size) {
    for (int key = 0; key < size; key++) sable_lookup(key);
    return size;
}
#ifdef MENDED

__attribute__((destructor)) static void empty_cache(void) {
    for (int key = 0; key < 8; key++) free(cache[key]);
}
#endif
