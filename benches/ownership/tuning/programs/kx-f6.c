#include <kx.h>
#include <stdio.h>
#include <stdlib.h>

struct job {
    int id;
    kx_s state;
};

int main(void) {
    struct job *job = calloc(1, sizeof *job);
    kx_f6(&job->state);
    printf("%ld\n", job->state.a);
#ifdef MENDED
    kx_g7(&job->state);
#endif
    free(job);
}
