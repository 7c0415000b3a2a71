// build: clang -fopenmp
#include <stdlib.h>

void region_leaks(void) {
#pragma omp parallel for num_threads(2)
    for (int row = 0; row < 8; row++) {
        volatile char *scratch = malloc(40); // user-bug: on the runtime's threads too
        scratch[0] = row;
    }
}
