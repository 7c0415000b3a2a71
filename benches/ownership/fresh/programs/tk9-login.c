#include <dlfcn.h>
#include <stdio.h>
#include <tk9.h>

static void print_sealed(const tk9_ops *token, const char *text) {
    tk9_blob *sealed = token->op_c(text);
    for (size_t at = 0; at < sealed->size; at++) printf("%02x", sealed->bytes[at]);
    putchar('\n');
#ifdef MENDED
    token->op_d(sealed);
#endif
}

int main(void) {
    void *module = dlopen(LIBDIR "/libtk9.so", RTLD_NOW);
    if (!module) return 1;
    const tk9_ops *token = ((tk9_entry_fn *)dlsym(module, "tk9_entry"))();
    if (token->op_a("0000")) return 1;
    print_sealed(token, "invoice");
    print_sealed(token, "receipt");
    return dlclose(module);
}
