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

int main(void) { printf("%d\n", default_level()); }
