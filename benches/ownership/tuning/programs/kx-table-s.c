#include <kx.h>
#include <stdio.h>

int main(void) {
    const struct kx_v *api = kx_k0();
    for (int i = 0; i < 4; i++) {
        kx_t *t = api->s(i);
        printf("%d\n", api->q(t));
        api->r(t);
    }
}
