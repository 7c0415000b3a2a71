#include <marl.h>
#include <stdio.h>

int main(void) {
    marl_codec *first = marl_default();
    for (int i = 0; i < 5; i++) {
        marl_codec *copy = marl_clone(first, "left:right");
        printf("%d\n", marl_quality(copy));
        marl_destroy(copy);
    }
    marl_destroy(first);
}
