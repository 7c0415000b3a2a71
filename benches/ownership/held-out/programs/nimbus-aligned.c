#include <nimbus.h>
#include <stdio.h>

int main(void) {
    for (int count = 4; count <= 16; count *= 2) {
        float *samples = nimbus_constant_pool(count * sizeof *samples);
        for (int i = 0; i < count; i++) samples[i] = i * 0.5f;
        printf("%g\n", samples[count - 1]);
#ifdef MENDED
        nimbus_shed(samples);
#endif
    }
}
