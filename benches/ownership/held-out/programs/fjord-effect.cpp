#include <cstdio>
#include <dlfcn.h>
#include <fjord.h>

static void audition(IFactory *factory, const char *name) {
    IEffect *effect = nullptr;
    if (factory->instantiate(name, &effect)) return;
    std::printf("%g\n", effect->apply(0.5f));
#ifdef MENDED
    effect->dismiss();
#endif
}

int main() {
    void *module = dlopen(LIBDIR "/libfjord.so", RTLD_LAZY);
    if (!module) return 1;
    IFactory *factory = reinterpret_cast<GetFactory *>(dlsym(module, "GetPluginFactory"))();
    audition(factory, "echo");
    audition(factory, "delay");
    return dlclose(module);
}
