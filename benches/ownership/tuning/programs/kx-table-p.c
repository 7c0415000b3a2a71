#include <kx.h>
#include <stdio.h>

int main(void) {
    const struct kx_v *api = kx_k0();
    for (int i = 0; i < 2; i++) {
        kx_t *t = api->p(i);
        printf("%d\n", api->q(t));
#ifdef MENDED
        api->r(t);
#endif
    }
}
