#include <marl.h>
#include <stdio.h>

int main(void) {
    for (int quality = 1; quality < 4; quality++) {
        marl_codec *codec = marl_create(quality);
        printf("%d\n", marl_quality(codec));
        marl_destroy(codec);
    }
}
