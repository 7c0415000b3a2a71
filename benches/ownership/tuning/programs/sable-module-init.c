#include <dlfcn.h>
#include <sable.h>
#include <stdio.h>

int main(void) {
    void *library = dlopen(LIBDIR "/libsable.so", RTLD_NOW);
    if (!library) return 1;
    sable_describe_fn *init = dlsym(library, "sable_module_init");
    char *state = init(0);
    printf("loaded %s\n", state);
#ifdef MENDED
    ((sable_release_fn *)dlsym(library, "sable_release"))(state);
#endif
    return dlclose(library);
}
