#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    void *plugin = dlopen(LIBDIR "/libtally.so", RTLD_NOW);
    if (!plugin) return 1;
    int (*add)(int, int) = dlsym(plugin, "tally_add");
    printf("%d\n", add(2, 40));
    return dlclose(plugin);
}
