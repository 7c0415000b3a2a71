#include <orca.h>
#include <stdio.h>

int main(void) {
    OrcSurface surface;
    OrcCreateSurface(32, &surface);
    for (int frame = 0; frame < 5; frame++) {
        uint32_t shown;
        if (OrcAllocateAndPresent(surface, &shown) == ORC_OK) printf("%u\n", shown);
    }
    OrcUnpin(surface);
}
