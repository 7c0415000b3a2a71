#include <dlfcn.h>
#include <stdio.h>
#include <tk9.h>

int main(void) {
    const char *notes[] = {"north gate", "cellar", "roof hatch"};
    void *module = dlopen(LIBDIR "/libtk9.so", RTLD_NOW);
    if (!module) return 1;
    const tk9_ops *token = ((tk9_entry_fn *)dlsym(module, "tk9_entry"))();
    for (int at = 0; at < 3; at++) {
        tk9_blob *sealed = token->op_c(notes[at]);
        printf("%zu bytes\n", sealed->size);
#ifdef MENDED
        token->op_d(sealed);
#endif
    }
    return dlclose(module);
}
