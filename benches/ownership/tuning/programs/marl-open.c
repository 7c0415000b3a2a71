#include <marl.h>
#include <stdio.h>

int main(void) {
    marl_codec *codec = marl_open();
    printf("%d\n", marl_quality(codec));
    marl_destroy(codec);
}
