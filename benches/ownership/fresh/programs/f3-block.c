#include <f3.h>
#include <stdio.h>
#include <stdlib.h>

struct channel {
    int number;
    F3BLK mean;
};

int main(void) {
    struct channel *channels = calloc(2, sizeof *channels);
    for (int at = 0; at < 2; at++) {
        channels[at].number = at + 1;
        if (f3sb(&channels[at].mean, 16) < 0) abort();
        printf("%d: %g\n", channels[at].number, f3st(&channels[at].mean, 4));
    }
#ifdef MENDED
    for (int at = 0; at < 2; at++) f3xb(&channels[at].mean);
#endif
    free(channels);
}
