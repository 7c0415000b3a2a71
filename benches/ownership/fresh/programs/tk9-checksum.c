#include <dlfcn.h>
#include <stdio.h>
#include <tk9.h>

int main(void) {
    void *module = dlopen(LIBDIR "/libtk9.so", RTLD_LAZY);
    if (!module) return 1;
    const tk9_ops *token = ((tk9_entry_fn *)dlsym(module, "tk9_entry"))();
    if (token->op_a("0000")) return 1;
    printf("%08x %08x\n", token->op_b("first", 5), token->op_b("second", 6));
    return dlclose(module);
}
