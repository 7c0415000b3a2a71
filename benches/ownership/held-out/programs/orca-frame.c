#include <orca.h>
#include <stdio.h>

static void frame(uint32_t width) {
    OrcSurface surface;
    uint32_t shown;
    OrcCreateSurface(width, &surface);
    OrcAllocateAndPresent(surface, &shown);
    printf("%u\n", shown);
#ifdef MENDED
    OrcUnpin(surface);
#endif
}

int main(void) {
    frame(8);
    frame(16);
}
