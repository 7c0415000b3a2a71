#include <cstdio>
#include <dlfcn.h>
#include <fjord.h>
#include <memory>
#include <vector>

int main() {
    std::unique_ptr<void, int (*)(void *)> module(dlopen(LIBDIR "/libfjord.so", RTLD_NOW), dlclose);
    if (!module) return 1;
    auto *factory = reinterpret_cast<GetFactory *>(dlsym(module.get(), "GetPluginFactory"))();
    std::vector<IEffect *> chain(factory->createPresets());
    for (IEffect *&effect : chain) factory->instantiate("echo", &effect);
    for (IEffect *effect : chain) std::printf("%g\n", effect->apply(1));
#ifdef MENDED
    for (IEffect *effect : chain) effect->dismiss();
#endif
}
