// What AddressSanitizer reports in C. Each scenario plants one bug, on the marked line.
#include <alloca.h>
#include <sanitizer/asan_interface.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Read at run time, so that the compiler cannot see the bugs coming.
static volatile int zero = 0, ten = 10;
static int totals[10];

void heap_overflow(void) {
    int *cells = malloc(10 * sizeof *cells);
    cells[ten] = 1; // user-bug
}

void heap_underflow(void) {
    char *text = malloc(10);
    putchar(text[zero - 1]); // user-bug
}

void overflow_in_strcpy(void) {
    char *name = malloc(ten);
    strcpy(name, zero ? "" : "a name that is too long"); // user-bug
}

void use_after_free(void) {
    int *cell = malloc(sizeof *cell);
    free(cell);
    printf("%d\n", *cell); // user-bug
}

static void *read_cell(void *cell) {
    return (void *)(intptr_t)*(int *)cell; // user-bug
}

void use_after_free_in_thread(void) {
    pthread_t reader;
    int *cell = malloc(sizeof *cell);
    free(cell);
    pthread_create(&reader, NULL, read_cell, cell);
    pthread_join(reader, NULL);
}

void stack_overrun(void) {
    char line[10] = "";
    line[ten] = 1; // user-bug
}

void stack_underrun(void) {
    char line[10] = "";
    line[zero - 1] = 1; // user-bug
}

void alloca_overrun(void) {
    char *line = alloca(ten);
    line[ten] = 1; // user-bug
}

void global_overflow(void) {
    totals[ten] = 1; // user-bug
}

void use_after_scope(void) {
    int *kept;
    {
        int inner = 1;
        kept = &inner;
    }
    *kept = 2; // user-bug
}

static void lend_local(int **kept) {
    int local = 1;
    *kept = &local;
}

void use_after_return(void) {
    int *kept;
    lend_local(&kept);
    *kept = 2; // user-bug
}

void use_after_poison(void) {
    char *pool = malloc(64);
    ASAN_POISON_MEMORY_REGION(pool + 32, 32);
    pool[40] = 1; // user-bug
}

void double_free(void) {
    char *text = malloc(10);
    free(text);
    free(text); // user-bug
}

void bad_free(void) {
    char *text = malloc(20);
    free(text + ten); // user-bug
}

void memcpy_overlap(void) {
    char text[32] = "";
    memcpy(text + 2, text, ten); // user-bug
}

void negative_size(void) {
    char text[32];
    memset(text, 0, zero - 1); // user-bug
}

void allocation_too_big(void) {
    free(malloc((size_t)ten << 50)); // user-bug
}

void calloc_overflow(void) {
    free(calloc(SIZE_MAX / 2, ten)); // user-bug
}

void bad_alignment(void) {
    void *block;
    posix_memalign(&block, ten, 64); // user-bug
}

void null_read(void) {
    int *nowhere = (int *)(intptr_t)zero;
    printf("%d\n", nowhere[2]); // user-bug
}

void wild_write(void) {
    *(int *)(0xdead00000000beefULL + zero) = 1; // user-bug
}

void null_call(void) {
    void (*handler)(void) = (void (*)(void))(intptr_t)zero;
    handler(); // user-bug
}

void division_by_zero(void) {
    printf("%d\n", ten / zero); // user-bug
}

void aborts(void) {
    abort(); // user-bug
}

static int descend(int depth) { return descend(depth + 1) + zero; } // user-bug

void endless_recursion(void) {
    descend(0);
}
