#include <orca.h>
#include <stdio.h>

static int supports(uint32_t major) {
    OrcRuntime runtime;
    if (OrcEnsureLoadedOnce(major, 0, 0, 0, "viewer", "none", &runtime) != ORC_OK) return 0;
#ifdef MENDED
    OrcLeave(runtime);
#endif
    return 1;
}

int main(void) {
    for (uint32_t major = 1; major < 3; major++) printf("%d\n", supports(major));
}
