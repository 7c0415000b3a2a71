// The main function of most programs here: it runs the scenario that its argument names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

// A pointer left behind on the stack would hide a leak.
static void scrub_stack(void) {
    volatile char junk[32768];
    for (unsigned i = 0; i < sizeof junk; i++) junk[i] = 0;
}

int main(int argc, char **argv) {
    void (*scenario)(void) = argc == 2 ? (void (*)(void))dlsym(RTLD_DEFAULT, argv[1]) : NULL;
    if (!scenario) {
        fprintf(stderr, "usage: %s SCENARIO\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IONBF, 0);
    scenario();
    scrub_stack();
    return 0;
}
