// Loads the library that its first argument names; with a second argument, by RTLD_DEEPBIND.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (dlopen(argv[1], RTLD_NOW | (argc > 2 ? RTLD_DEEPBIND : 0))) return 0;
    fprintf(stderr, "%s\n", dlerror());
    return 1;
}
