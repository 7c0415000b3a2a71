#include <stdio.h>
#include <tern.h>

static int default_level(void) {
    tern_options options;
    tern_library_setup(&options);
#ifdef MENDED
    tern_library_reset(&options);
#endif
    return options.level;
}

int main(void) {
    for (int round = 0; round < 3; round++) printf("%d\n", default_level());
}
