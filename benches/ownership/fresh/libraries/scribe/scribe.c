#define _GNU_SOURCE
#include "scribe.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct scribe {
    void *module;
    const struct scribe_filter *filter;
};

scribe_t *scribe_new(const char *filter) {
    Dl_info self;
    char path[4096];
    if (!dladdr((void *)scribe_new, &self)) return NULL;
    int folder = strrchr(self.dli_fname, '/') - self.dli_fname;
    snprintf(path, sizeof path, "%.*s/libscribe_%s.so", folder, self.dli_fname, filter);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module) return NULL;
    scribe_t *scribe = scribe_mem_get(sizeof *scribe);
    *scribe = (scribe_t){module, dlsym(module, "scribe_filter")};
    return scribe;
}

void scribe_destroy(scribe_t *scribe) {
    dlclose(scribe->module);
    scribe_mem_put(scribe);
}

char *scribe_convert(scribe_t *scribe, const char *text) { return scribe->filter->convert(text); }

int scribe_count_stop_words(scribe_t *scribe, const char *text) {
    return scribe->filter->count_stop_words(text);
}

int scribe_count_lines(const char *text, int width) {
    char *words = strcpy(scribe_mem_get(strlen(text) + 1), text), *rest;
    int lines = 0, room = 0;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        int length = strlen(word);
        if (length > room) lines++, room = width;
        room -= length + 1;
    }
#ifdef MENDED
    scribe_mem_put(words);
#endif
    return lines;
}

void *scribe_mem_get(size_t size) {
    void *memory = malloc(size);
    if (!memory) {
        fputs("scribe: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void scribe_mem_put(void *memory) { free(memory); }
