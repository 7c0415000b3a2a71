#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    void *library = dlopen(LIBDIR "/libwren.so", RTLD_NOW);
    if (!library) return 1;
    int (*width)(void) = dlsym(library, "wren_width");
    printf("%d\n", width());
}
