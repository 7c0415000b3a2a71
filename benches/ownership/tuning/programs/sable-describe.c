#include <dlfcn.h>
#include <sable.h>
#include <stdio.h>

static void print_entry(void *library, int key) {
    sable_describe_fn *describe = dlsym(library, "sable_describe");
    char *text = describe(key);
    puts(text);
#ifdef MENDED
    ((sable_release_fn *)dlsym(library, "sable_release"))(text);
#endif
}

int main(void) {
    void *library = dlopen(LIBDIR "/libsable.so", RTLD_NOW);
    if (!library) return 1;
    print_entry(library, 4);
    return dlclose(library);
}
