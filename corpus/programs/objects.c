// AddressSanitizer's reports that name variables and threads. The marked lines are the bugs.
#define _GNU_SOURCE
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int twelve = 12;

void overrun_among_variables(void) {
    int totals[4] = {0};
    char label[10] = "total";
    double weights[3] = {0};
    memset(label, '-', twelve); // user-bug
    printf("%p %p\n", (void *)totals, (void *)weights);
}

void overlap_on_stack(void) {
    char line[32] = "left and right";
    int widths[2] = {0};
    memcpy(line + 4, line, twelve); // user-bug
    printf("%p\n", (void *)widths);
}

void overrun_of_literal(void) {
    const char *greeting = "good morning";
    putchar(greeting[twelve + 1]); // user-bug
}

static char *message;

static void in_thread(void *(*work)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}

static void *produce(void *nothing) {
    message = calloc(24, 1);
    return nothing;
}

static void *discard(void *nothing) {
    free(message);
    return nothing;
}

static void *consume(void *nothing) {
    pthread_setname_np(pthread_self(), "reader (2 of 2)");
    putchar(message[3]); // user-bug
    return nothing;
}

static void *supervise(void *nothing) {
    in_thread(consume);
    return nothing;
}

void use_after_free_across_threads(void) {
    in_thread(produce);
    in_thread(discard);
    in_thread(supervise);
}

static void recycle(char *slot) { ASAN_POISON_MEMORY_REGION(slot, 32); }

void use_after_recycling(void) {
    char *pool = calloc(2, 32);
    recycle(pool + 32);
    putchar(pool[40]); // user-bug
}
