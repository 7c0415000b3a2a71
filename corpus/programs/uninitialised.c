// Reads of memory that was never written, for MemorySanitizer and Valgrind.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void heap_branch(void) {
    int *flags = malloc(4 * sizeof *flags);
    if (flags[2]) puts("set"); // user-bug
    free(flags);
}

void stack_to_system_call(void) {
    int ends[2];
    char packet[4];
    pipe(ends);
    write(ends[1], packet, sizeof packet); // user-bug
}
