#include <f3.h>
#include <stdio.h>

static float smoothed(const float *samples, int n) {
    F3BLK block;
    float last = 0;
    f3sb(&block, 4);
    for (int at = 0; at < n; at++) last = f3st(&block, samples[at]);
#ifdef MENDED
    f3xb(&block);
#endif
    return last;
}

int main(void) {
    const float tracks[2][5] = {{3, 1, 4, 1, 5}, {9, 2, 6, 5, 3}};
    for (int track = 0; track < 2; track++) {
        float median;
        f3md(tracks[track], 5, &median);
        printf("%g %g\n", median, smoothed(tracks[track], 5));
    }
}
