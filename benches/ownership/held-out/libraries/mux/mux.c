#define _GNU_SOURCE
#include "mux.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *load(void) {
    Dl_info self;
    char path[4096];
    dladdr((void *)load, &self);
    int folder = strrchr(self.dli_fname, '/') - self.dli_fname;
    snprintf(path, sizeof path, "%.*s/libfmt_wave.so", folder, self.dli_fname);
    void *module = dlopen(path, RTLD_LAZY);
    if (!module) abort();
    return module;
}

int Mux_OpenCodecTable(void) {
    void *module = load();
    int count = ((int (*)(void))dlsym(module, "Format_Codecs"))();
    dlclose(module);
    return count;
}

int Mux_InitMetadata(const char *file, char **title) {
    void *module = load();
    *title = ((char *(*)(const char *))dlsym(module, "Format_Title"))(file);
    return dlclose(module);
}

void Mux_Discard(char *title) { free(title); }

void Mux_ForEachTrack(void (*visit)(int)) {
    void *module = load();
    ((void (*)(void (*)(int)))dlsym(module, "Format_Tracks"))(visit);
    dlclose(module);
}
