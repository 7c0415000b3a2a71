#include <dlfcn.h>
#include <stdio.h>
#include <wand/MagickWand.h>

#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

int main(void) {
    const char *names[] = {"coral", "teal", "gold"};
    void *library = dlopen("libMagickWand-6.Q16.so", RTLD_NOW);
    if (!library) return 1;
    CALL(MagickWandGenesis)();
    PixelWand *color = CALL(NewPixelWand)();
    for (int at = 0; at < 3; at++) {
        CALL(PixelSetColor)(color, names[at]);
        char *text = CALL(PixelGetColorAsString)(color);
        puts(text);
#ifdef MENDED
        CALL(MagickRelinquishMemory)(text);
#endif
    }
    CALL(DestroyPixelWand)(color);
    CALL(MagickWandTerminus)();
    return dlclose(library);
}
