#include <dlfcn.h>
#include <stdio.h>
#include <wand/MagickWand.h>

#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

int main(void) {
    void *library = dlopen("libMagickWand-6.Q16.so", RTLD_NOW);
    if (!library) return 1;
    CALL(MagickWandGenesis)();
    PixelWand *color = CALL(NewPixelWand)();
    CALL(PixelSetColor)(color, "coral");
    printf("%g\n", CALL(PixelGetRed)(color));
    CALL(DestroyPixelWand)(color);
    CALL(MagickWandTerminus)();
    return dlclose(library);
}
