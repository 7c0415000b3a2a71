#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    void *library = dlopen(LIBDIR "/libwren.so", RTLD_LAZY);
    if (!library) return 1;
    puts("wren is available");
    return dlclose(library);
}
