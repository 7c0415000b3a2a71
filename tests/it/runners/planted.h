/* One bug for each of ASan, UBSan and LSan. */
#include <limits.h>
#include <stdlib.h>

static volatile int sink, largest = INT_MAX;

static void freed(void) {
    int *block = (int *)malloc(sizeof(int));
    free(block);
    sink = *block;
}

/* UBSan goes on after this one, so its test passes. */
static void overflows(void) { sink = largest + 1; }

static void leaks(void) {
    for (int i = 0; i < 9; i++) sink = malloc(24) != NULL;
}
