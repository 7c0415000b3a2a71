#include <orca.h>
#include <stdio.h>

static void show(OrcSurface surface, int hidden) {
    OrcPin(surface);
#ifdef MENDED
    if (!hidden) puts("shown");
#else
    if (hidden) return;
    puts("shown");
#endif
    OrcUnpin(surface);
}

int main(void) {
    for (int frame = 0; frame < 4; frame++) {
        OrcSurface surface;
        OrcCreateSurface(8, &surface);
        show(surface, frame % 2 == 0);
        OrcUnpin(surface);
    }
}
