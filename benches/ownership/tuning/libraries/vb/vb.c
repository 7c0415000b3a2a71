#define _GNU_SOURCE
#include "vb.h"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static void *backend;

int vb_u1(void) {
    Dl_info self;
    char path[4096];
    dladdr(&backend, &self);
    int folder = strrchr(self.dli_fname, '/') - self.dli_fname;
    snprintf(path, sizeof path, "%.*s/libvb_m0.so", folder, self.dli_fname);
    backend = dlopen(path, RTLD_NOW);
    return !backend;
}

int vb_u2(int n) { return ((int (*)(int))dlsym(backend, "m0_a"))(n); }

double *vb_u3(int n) { return ((double *(*)(int))dlsym(backend, "m0_b"))(n); }

void vb_u4(void) { dlclose(backend); }
