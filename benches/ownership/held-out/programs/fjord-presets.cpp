#include <cstdio>
#include <dlfcn.h>
#include <fjord.h>

int main() {
    for (int scan = 0; scan < 2; scan++) {
        void *module = dlopen(LIBDIR "/libfjord.so", RTLD_LAZY);
        if (!module) return 1;
        IFactory *factory = reinterpret_cast<GetFactory *>(dlsym(module, "GetPluginFactory"))();
        std::printf("%d\n", factory->createPresets());
        dlclose(module);
    }
}
