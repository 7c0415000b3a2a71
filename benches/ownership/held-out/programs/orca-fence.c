#include <orca.h>
#include <stdio.h>

int main(void) {
    for (int frame = 0; frame < 3; frame++) {
        OrcFence fence;
        OrcSignal(&fence);
        printf("%llx\n", (unsigned long long)fence);
#ifdef MENDED
        OrcRetire(fence);
#endif
    }
}
