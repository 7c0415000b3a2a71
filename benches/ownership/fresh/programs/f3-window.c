#include <f3.h>
#include <stdio.h>

int main(void) {
    for (int frame = 1; frame <= 3; frame++) {
        float samples[16];
        for (int at = 0; at < 16; at++) samples[at] = frame;
        if (f3wn(samples, 16) < 0) return 1;
        printf("%g\n", samples[0]);
    }
}
