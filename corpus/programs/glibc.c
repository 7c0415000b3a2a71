// Bugs that glibc itself stops, with no sanitizer. A handler prints the stack as crash reporters do.
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int size = 40;

static void print_stack(int number) {
    void *frames[32];
    backtrace_symbols_fd(frames, backtrace(frames, 32), STDERR_FILENO);
    _exit(128 + number);
}

__attribute__((constructor)) static void watch(void) {
    void *frame;
    backtrace(&frame, 1); // The first call allocates, which a handler must not.
    signal(SIGABRT, print_stack);
}

// Unlike memset, this is neither checked nor optimized away.
__attribute__((noipa)) static void fill(volatile char *bytes, int count) {
    while (count--) *bytes++ = 'x';
}

void double_free(void) {
    char *volatile text = malloc(size);
    free(text);
    free(text); // user-bug
}

void invalid_pointer(void) {
    char *volatile text = calloc(1, size);
    free(text + 16); // user-bug
}

void corrupted_top(void) {
    char *volatile text = malloc(4000);
    fill(text, 4000 + size); // user-bug, noticed only by the next call
    text = malloc(4000);
}

void fortified_copy(void) {
    static char name[8];
    memset(name, 'x', size); // user-bug
    puts(name);
}

void stack_smashed(void) {
    char name[24];
    fill(name, size - 8); // user-bug
}
