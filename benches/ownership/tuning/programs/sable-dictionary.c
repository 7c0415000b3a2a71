#include <dlfcn.h>
#include <sable.h>
#include <stdio.h>

int main(void) {
    void *library = dlopen(LIBDIR "/libsable.so", RTLD_NOW);
    if (!library) return 1;
    int (*create)(int) = dlsym(library, "sable_dictionary_create");
    printf("%d entries\n", create(5));
    return dlclose(library);
}
