#include <cstdio>
#include <dlfcn.h>
#include <leveldb/c.h>

#define CALL(name) reinterpret_cast<decltype(name) *>(dlsym(library, #name))

int main() {
    void *library = dlopen("libleveldb.so", RTLD_NOW);
    if (!library) return 1;
    for (int store = 0; store < 3; store++) {
        leveldb_options_t *options = CALL(leveldb_options_create)();
        std::printf("%d\n", options != nullptr);
#ifdef MENDED
        CALL(leveldb_options_destroy)(options);
#endif
    }
    return dlclose(library);
}
