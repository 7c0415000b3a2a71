#include <stdio.h>
#include <tern.h>

int main(void) {
#ifdef MENDED
    char *version = tern_get_version();
    printf("using %s\n", version);
    tern_forget(version);
#else
    printf("using %s\n", tern_get_version());
#endif
}
