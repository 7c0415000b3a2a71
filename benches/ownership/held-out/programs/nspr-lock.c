#include <dlfcn.h>
#include <nspr.h>

#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

int main(void) {
    void *library = dlopen("libnspr4.so", RTLD_NOW);
    if (!library) return 1;
    PRLock *lock = CALL(PR_NewLock)();
    CALL(PR_DestroyLock)(lock);
    CALL(PR_Cleanup)();
    return dlclose(library);
}
