#include "fjord.h"
#include <map>
#include <string>
#include <vector>

namespace {
std::map<std::string, float> *presets;

struct Echo final : IEffect {
    float apply(float sample) override { return line[0] += sample; }
    void dismiss() override { delete this; }
    std::vector<float> line = std::vector<float>(48);
};

struct Factory final : IFactory {
    int instantiate(const char *, IEffect **effect) override {
        *effect = new Echo;
        return 0;
    }
    int createPresets() override {
        if (!presets) presets = new std::map<std::string, float>{{"hall", 0.8f}, {"room", 0.3f}};
        return presets->size();
    }
#ifdef MENDED
    ~Factory() { delete presets; }
#endif
} factory;
}

extern "C" IFactory *GetPluginFactory() { return &factory; }
