#include <dlfcn.h>
#include <sable.h>
#include <stdio.h>

int main(void) {
    void *library = dlopen(LIBDIR "/libsable.so", RTLD_NOW);
    if (!library) return 1;
    sable_lookup_fn *lookup = dlsym(library, "sable_lookup");
    puts(lookup(1));
    puts(lookup(2));
    return dlclose(library);
}
