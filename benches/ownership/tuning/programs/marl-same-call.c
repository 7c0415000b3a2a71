#include <marl.h>
#include <stdio.h>

static void encode(int quality) {
    marl_codec *codec = marl_create(quality);
    printf("%d\n", marl_quality(codec));
#ifdef MENDED
    marl_destroy(codec);
#endif
}

int main(void) { encode(9); }
